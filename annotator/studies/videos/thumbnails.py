"""The small pictures in lists. Each is cut from the members' film, so it hides whatever that film hides."""

from hashlib import sha256
from io import BytesIO

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response
from django.utils.http import quote_etag
from django.views.decorators.http import require_safe

from annotator.storage import media
from annotator.studies.access import member
from annotator.studies.models import Audience, Film, Study, Video
from annotator.studies.videos.films import film_for
from annotator.web.errors import GoneError

NO_PICTURE = "This video has no picture at the moment."
JPEG_QUALITY = 85


class MomentForm(forms.Form):
    at_ms = forms.IntegerField(min_value=0)


@member
@require_safe
def thumbnail(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    """A browser must ask before it reuses one, so a picture that became private is not shown again."""
    video, form = get_object_or_404(study.videos, pk=video_id), MomentForm(request.GET)
    film = film_for(video, video.interval, Audience.MEMBERS)
    if film is None or not film.sheets:
        raise GoneError(NO_PICTURE)
    at_ms = min(form.cleaned_data["at_ms"], film.end_ms - 1) if form.is_valid() else _public_middle_ms(video)
    tile = at_ms // film.thumbnails["every_ms"]
    etag = quote_etag(sha256(f"{film.sheets} {tile}".encode()).hexdigest())
    response = get_conditional_response(request, etag) or HttpResponse(_jpeg(film, tile), "image/jpeg")
    response["ETag"] = etag
    return response


def _public_middle_ms(video: Video) -> int:
    """The middle of the longest stretch that is not private, as private time is black."""
    longest = max(video.public, key=lambda stretch: stretch.length_ms, default=video.interval)
    return (longest.start_ms + longest.end_ms) // 2


def _jpeg(film: Film, tile: int) -> bytes:
    from PIL import Image  # a server that shows no list need not hold it in memory

    columns, rows, width, height = (film.thumbnails[key] for key in ("columns", "rows", "width", "height"))
    sheet, on_sheet = divmod(min(tile, len(film.sheets) * columns * rows - 1), columns * rows)
    left, top = on_sheet % columns * width, on_sheet // columns * height
    jpeg = BytesIO()
    try:
        with media.fetched(film.sheets[sheet]) as path, Image.open(path) as image:
            image.crop((left, top, left + width, top + height)).save(jpeg, "JPEG", quality=JPEG_QUALITY)
    except FileNotFoundError as error:  # the film was withdrawn a moment ago
        raise GoneError(NO_PICTURE) from error
    return jpeg.getvalue()
