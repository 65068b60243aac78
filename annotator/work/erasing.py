"""Forgetting who someone was.

Linger's own records point to a person by id, so clearing their row is enough for those. But people also
type names: into answers, reasons and file names. There the pseudonym takes the name's place.
"""

import re
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from django.conf import settings
from django.db import transaction

from annotator.studies import events
from annotator.studies.locking import lock_study
from annotator.studies.models import Study, Video
from annotator.studies.videos.describing import MAX_DETAIL
from annotator.studies.videos.library import free_name, tidy_name
from annotator.work import people
from annotator.work.models import Annotator, Problem

IDENTITY_ERASED = events.Event[Annotator]()

SHORTEST_NAME, SHORTEST_NUMBER = 3, 6  # a shorter one, such as "A" or "101", means other things in a text
FILE_NAME = re.compile(r"[^\n]*\.[a-zA-Z][a-zA-Z0-9]{1,5}")

Reword = Callable[[str], str]


@transaction.atomic
def erase_identity(annotator: Annotator) -> None:
    """Erase who the person is, and revoke their links. Their marks stay, under the pseudonym."""
    study = annotator.study
    lock_study(study.pk)
    IDENTITY_ERASED.announce(annotator)  # first, as a listener may refuse
    people.revoke(study, annotator.tickets.all())
    annotator.tickets.update(network="")
    # People sign their reports in ways that we cannot recognise.
    Problem.objects.filter(assignment__annotator=annotator).delete()
    if annotator.recorder:
        study.videos.filter(recorder=annotator.recorder).update(recorder=annotator.name)
    forget_names(annotator, _names_of(annotator))
    annotator.identity = annotator.recorder = annotator.next_recorder = ""
    annotator.user = None
    annotator.save(update_fields=["identity", "recorder", "next_recorder", "user"])
    events.STUDY_CHANGED.announce(study)  # the consensus repeats people's answers


def forget_names(annotator: Annotator, names: set[str]) -> None:
    """Replace these names with the person's pseudonym, in all text that was typed into the study."""
    if distinctive := set(filter(_is_distinctive, names)):
        others = annotator.study.annotators.exclude(pk=annotator.pk)
        taken = {name for other in others for name in _names_of(other)}
        _reword_all(annotator.study, replacing(distinctive, annotator.name, taken))


def _names_of(annotator: Annotator) -> set[str]:
    return {annotator.recorder, annotator.identity, annotator.identity.partition(":")[2]}


def _is_distinctive(name: str) -> bool:
    return len("".join(_words(name))) >= (SHORTEST_NUMBER if name.isdigit() else SHORTEST_NAME)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)


def replacing(names: set[str], pseudonym: str, others: set[str]) -> Reword:
    """A function that replaces names.

    It finds "Ann Berg" in ann_berg.mp4, but not "Ann" in "Anna" or in another person's "Ann Lund".
    """
    longer = {other for other in others - names if any(name.lower() in other.lower() for name in names)}
    ordered = sorted(names | longer, key=len, reverse=True)
    spellings = "|".join("({})".format(r"[\W_]{0,2}".join(map(re.escape, _words(name)))) for name in ordered)
    pattern = re.compile(rf"(?<![^\W_])(?:{spellings})(?![^\W_])", re.IGNORECASE)

    def reword(text: str) -> str:
        def replacement(found: re.Match[str]) -> str:
            name = ordered[(found.lastindex or 1) - 1]
            is_common_word = name.isalpha() and found[0].islower() and found[0] != name  # "a mark" for Mark
            is_theirs = name in names and (not is_common_word or FILE_NAME.fullmatch(text))
            return pseudonym if is_theirs else found[0]

        return pattern.sub(replacement, text)

    return reword


def _reword_video(video: Video, reword: Reword) -> None:
    name = reword(video.name)
    changes = {
        "name": name if name == video.name else free_name(video.study, tidy_name(name)),
        "scenario": reword(video.scenario)[:MAX_DETAIL],
        "columns": {column: reword(text)[:MAX_DETAIL] for column, text in video.columns.items()},
    }
    if any(getattr(video, field) != value for field, value in changes.items()):
        Video.objects.filter(pk=video.pk).update(**changes)


def _reword_all(study: Study, reword: Reword) -> None:
    for video in study.videos.all():
        _reword_video(video, reword)
    questions = (
        question for label in study.scheme for question in (*label.questions, *label.former_questions)
    )
    choices = {choice for question in questions for choice in question["choices"]}
    for model, (to_study, *fields) in resolve_name(f"{settings.PIPELINE}:TYPED_TEXT").items():
        rows = model.objects.filter(**{to_study: study.pk})
        for field in fields:
            room = rows.model._meta.get_field(field).max_length  # the pseudonym may be longer than the name
            for pk, value in rows.values_list("pk", field).iterator():
                if (reworded := _reworded(value, reword, choices)) != value:
                    rows.filter(pk=pk).update(**{field: reworded[:room]})


def _reworded(value: Any, reword: Reword, choices: set[str]) -> Any:
    """Reword a text, a list of texts or a list of marks.

    Answers that were picked from the choices are left alone.
    """
    if isinstance(value, list):
        return [_reworded(each, reword, choices) for each in value]
    if isinstance(value, dict) and value.get("answers"):
        answers = {key: text if text in choices else reword(text) for key, text in value["answers"].items()}
        return value | {"answers": answers}
    return reword(value) if isinstance(value, str) else value
