"""What annotators are told before they begin."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from annotator.storage import media
from annotator.studies.design.examples import shown_examples
from annotator.studies.models import Audience, Study
from annotator.studies.models.study import Example
from annotator.studies.videos.recipes import may_hear
from engine.scheme import Kind, LabelSpec


def briefing(
    study: Study,
    audience: Audience,
    examples: list[tuple[str, Example]] | None = None,
    labels: Sequence[LabelSpec] | None = None,
) -> dict[str, Any]:
    """The context of work/briefing.html.

    Work in progress is shown with the labels that it was handed out with.
    """
    if examples is None:
        examples = [
            (media.signed_url(film.key), each) for each, film in shown_examples(study, audience).items()
        ]
    labels = study.scheme.specs if labels is None else labels
    kinds = [label.kind for label in labels]
    one_state = labels[0] if kinds == [Kind.STATE] else None
    return {
        "study": study,
        "heading": f"Mark each stretch of “{one_state.name}”" if one_state else "Mark what happens, and when",
        "instructions": markdown(study.instructions),
        "consent": markdown(study.consent),
        "examples": examples,
        "hears": may_hear(study, audience),
        "labels": labels,
        "one_state": one_state,
        "has_states": Kind.STATE in kinds,
        "has_points": Kind.POINT in kinds,
        "has_groups": any(label.group for label in labels),
        "has_questions": any(label.questions for label in labels),
    }


@lru_cache(maxsize=64)
def markdown(text: str) -> SafeString:
    """Render Markdown. HTML in it is escaped, links open in a new tab, and pictures are not loaded."""
    from markdown_it import MarkdownIt  # only annotators' pages pay for the import

    parser = MarkdownIt("js-default").disable("image")
    return mark_safe(parser.render(text).replace("<a href=", '<a target="_blank" rel="noreferrer" href='))
