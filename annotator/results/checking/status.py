"""The state of checking, in words and charts, for its page and for the methods paragraph."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from annotator.results.checking.jobs import is_updating
from annotator.results.checking.models import Milestone
from annotator.results.detection.queries import choice_of
from annotator.studies.models import Study
from annotator.work.counting import answered
from annotator.work.models import SpotCheck
from engine.agreement.wording import duration_text, in_words
from engine.marks import Role
from engine.report.markup import Html
from engine.report.plots import Scale, line_plot

MOST_LABELS_NAMED = 12


def describe(study: Study) -> dict[str, Any]:
    """What checking/checking.html needs."""
    milestones = list(study.milestones.defer("labels"))
    if not milestones or not (now := milestones[-1]).total_ms:
        return {}
    parts = {"person": now.by_person_ms, "checked": now.checked_ms, "model": now.remainder_ms}
    model = choice_of(study).model
    learned = study.scheme.present(model.label_keys.values()) if model else set()
    return {
        "now": now,
        "parts": {
            maker: {"ms": time_ms, "share": time_ms / now.total_ms, "before_ms": before_ms}
            for (maker, time_ms), before_ms in zip(
                parts.items(), accumulate(parts.values(), initial=0), strict=False
            )
        },
        "rows": [(label, now.labels.get(label.key), label.key in learned) for label in study.scheme.active],
        "chart": _chart([milestone for milestone in milestones if milestone.overall]),
    }


def _chart(milestones: Sequence[Milestone]) -> Html | None:
    at = {
        milestone.spent_ms / 60_000: (milestone.overall or {}, milestone.final or {})
        for milestone in milestones
    }
    if len(at) < 2:
        return None
    series = {
        name: {minutes: 100 * sides[side]["value"] for minutes, sides in at.items()}
        for side, name in enumerate(("Unchecked video", "The final layer"))
    }
    ranges = {minutes: (100 * overall["low"], 100 * overall["high"]) for minutes, (overall, _) in at.items()}
    ticks = {tick: f"{tick:g}" for tick in Scale.around(at).ticks}
    return line_plot(series, ticks, ("Minutes spent checking", "Right, in % of the time"), ranges=ranges)


def sentences(study: Study) -> Iterator[str]:
    """The sentences for the methods paragraph. Figures are left out while they are being updated."""
    checks = answered(SpotCheck.objects.filter(video__study=study))
    if not checks.exists():
        return
    people = checks.exclude(user=None, coder=None).values("user", "coder").distinct().count()
    who = "One person" if people == 1 else f"{people} people" if people else "People"
    tasks = {
        Role.STARTER: "marked {} drawn at random, to train a first model",
        Role.CHECKED: "accepted or changed a model’s marks in the {} of which it was least sure",
        Role.BLIND: "marked {} drawn at random with no suggestion, on which no model was trained",
    }
    done = [
        text.format(_stretches(count))
        for role, text in tasks.items()
        if (count := checks.filter(role=role).count())
    ]
    yield f"{who} {'; '.join(done)}."
    yield "None of this work counted toward agreement or annotators’ weights."
    now = study.milestones.last()
    if not (now and now.model_title and now.total_ms) or is_updating(study):
        return
    by_person, checked, by_model = (
        f"{time_ms / now.total_ms:.1%}" for time_ms in (now.by_person_ms, now.checked_ms, now.remainder_ms)
    )
    yield (
        f"In the final layer, people made the marks in {by_person} of the time, people checked the model’s "
        f"marks in {checked}, and the model ({now.model_title}) alone made them in {by_model}."
    )
    if now.overall:
        several = len(now.labels) > 1
        yield (
            f"From {_stretches(now.overall['stretches'])} of the blind sample "
            f"({duration_text(now.overall['seen_ms'] / 1000)}), the model alone was estimated to be right"
            f"{' on all labels at once' * several} in {_bounded(now.overall)} of its time."
        )
        named = [
            f"{_bounded(now.labels[each.key])} for “{each.name}”"
            for each in study.scheme
            if each.key in now.labels
        ]
        if 1 < len(named) <= MOST_LABELS_NAMED:
            yield f"By label, that accuracy was {in_words(named)}."
    elif now.remainder_ms:
        yield "The accuracy of the model’s part has not been estimated."


def _stretches(number: int) -> str:
    return f"{number:,} stretch{'es' * (number != 1)}"


def _bounded(accuracy: Mapping[str, float]) -> str:
    return f"{accuracy['value']:.1%} (95% interval {accuracy['low']:.1%} to {accuracy['high']:.1%})"
