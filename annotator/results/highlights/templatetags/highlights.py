from typing import Any

from django import template

from annotator.results.highlights.api import HighlightsSerializer
from annotator.results.highlights.jobs import latest_job
from annotator.results.highlights.models import Highlights
from annotator.studies.models import Study, Video

register = template.Library()


@register.inclusion_tag("highlights/panel.html", takes_context=True)
def highlights_panel(context: template.Context, study: Study, video: Video) -> dict[str, Any]:
    film = Highlights.objects.filter(video=video).first()
    return {
        "request": context["request"],
        "study": study,
        "video": video,
        "film": film,
        "url": film and HighlightsSerializer().get_url(film),
        "job": film and not film.key and latest_job(video),
        "bases": Highlights.Basis.choices,
    }
