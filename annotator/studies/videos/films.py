"""Keeping a video's films in step with its recipes.

A film that reveals too much is withdrawn at once. One that hides more than it needs to is shown until
the job in `preparing` has replaced it.
"""

from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from annotator.storage.prepared import RowUpdate, prepared, prepared_update
from annotator.studies import events
from annotator.studies.models import Audience, Chunk, Film, Video
from annotator.studies.videos.files import discard
from annotator.studies.videos.jobs import WITHDRAW, request_preparing
from annotator.studies.videos.recipes import FilmOrder, orders, recipe_for
from engine.intervals import Interval


def film_for(video: Video, stretch: Interval, audience: Audience) -> Film | None:
    """Of the films that this audience may see, the one that hides least."""
    return next(
        (film for film in _films_of(video.pk, *stretch, audience) if _may_be_shown(film, video)), None
    )


@prepared
def _films_of(video_id: int, start_ms: int, end_ms: int, audience: int) -> QuerySet[Film]:
    return Film.objects.filter(video=video_id, start_ms=start_ms, end_ms=end_ms, audience__gte=audience)


def lacking(video: Video, chunks: list[Interval] | None = None) -> list[FilmOrder]:
    return _unmade(orders(video, chunks), video.films.all())


def _unmade(wanted: Iterable[FilmOrder], films: Iterable[Film]) -> list[FilmOrder]:
    made = set(map(_order_of, films))
    return [order for order in wanted if order not in made]


def _order_of(film: Film) -> FilmOrder:
    return FilmOrder(film.interval, film.recipe, Audience(film.audience))


def lacks_proxy(video: Video) -> bool:
    return not video.proxy_key or video.blacked_out != video.private_stretches


def refresh(video: Video, awaited: bool = False) -> None:
    """Call this under the study's lock after changing a ready video's recipes, chunks or examples."""
    wanted, made = orders(video), list(video.films.all())
    stretches = {order.stretch for order in wanted}
    shown = [film for film in made if film.interval in stretches and _may_be_shown(film, video)]
    stale = set(made).difference(shown)
    proxy_was_shown = any(film.key == video.proxy_key for film in stale)
    _remove(video, stale)
    if proxy_was_shown or video.private - video.black:
        _withdraw_proxy(video)
    _flag_chunks(video, shown)
    if _unmade(wanted, shown) or video.black != video.private:
        request_preparing(video, awaited)
    events.RECIPE_CHANGED.announce(video)


def remove_replaced(video: Video) -> None:
    """Remove films that hide more than is needed, once their replacements are ready."""
    wanted, made = set(orders(video)), list(video.films.all())
    waiting = {order.stretch for order in _unmade(wanted, made)}
    unwanted = (film for film in made if _order_of(film) not in wanted)
    _remove(video, [film for film in unwanted if film.interval not in waiting])


def _remove(video: Video, films: Collection[Film]) -> None:
    """Delete films and their files, so that their addresses stop working. The proxy's file is kept."""
    if films:
        keys = {key for film in films for key in (film.key, film.waveform_key, *film.sheets)}
        discard(*keys - {video.proxy_key})
        Film.objects.filter(pk__in=[film.pk for film in films]).delete()


def _may_be_shown(film: Film, video: Video) -> bool:
    allowed = recipe_for(video, film.interval, Audience(film.audience))
    return allowed is not None and not film.recipe.reveals_more_than(allowed)


def _withdraw_proxy(video: Video) -> None:
    """Stop serving the proxy. Its file is kept until the next proxy has been made from it."""
    if video.proxy_key:
        WITHDRAW.request(None, proxy_key=video.proxy_key)  # a short job: the long one may have to queue
        video.withdrawn_key, video.proxy_key = video.proxy_key, ""
        video.save(update_fields=["proxy_key", "withdrawn_key"])
        request_preparing(video)


def _flag_chunks(video: Video, shown: list[Film]) -> None:
    """Record on each chunk whether its film is ready, so that handing out need not query the films."""
    filmed = {film.interval for film in shown if film.audience == Audience.CROWD}
    wrong = [chunk for chunk in video.chunks.all() if chunk.withdrawn == (chunk.interval in filmed)]
    for withdrawn in {chunk.withdrawn for chunk in wrong}:
        _flag(tuple(chunk.pk for chunk in wrong if chunk.withdrawn == withdrawn), not withdrawn)


@prepared_update
def _flag(chunk_ids: tuple[int, ...], withdrawn: bool) -> RowUpdate:
    return Chunk.objects.filter(pk__in=chunk_ids), {"withdrawn": withdrawn}
