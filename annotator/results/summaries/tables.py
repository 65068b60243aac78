"""The tables of `linger summary`, for a study. They take in every mark that has been submitted."""

from collections.abc import Iterator
from functools import cache

from django.http import QueryDict

from annotator.results.checking.final import require_complete
from annotator.results.files import PlannedFile, are_few, file_name
from annotator.results.summaries.selection import Selection
from annotator.results.truth import merging, queries
from annotator.studies.models import Member
from annotator.studies.videos.columns import video_infos
from engine import summaries
from engine.errors import InputError
from engine.formats.safe_csv import table_bytes
from engine.marks import VideoInfo
from engine.progress import Progress, counted

FEW_ROWS, MOST_ROWS = 20_000, 200_000


def summary_table(selection: Selection, progress: Progress) -> summaries.HeaderAndRows:
    budgets: list[summaries.TimeBudget] = []
    _require_room(selection.binned_rows)
    for all_events in _in_batches(selection, progress):
        budgets += selection.budgets(all_events, selection.bin_ms)
        _require_room(len(budgets))
    return summaries.budget_table(budgets, _infos(selection), bool(selection.bin_ms))


def transitions_table(selection: Selection, progress: Progress) -> summaries.HeaderAndRows:
    if selection.bin_ms:
        raise InputError("Transitions are counted over whole videos. Leave out the time bin.")
    found: list[summaries.Transitions] = []
    for all_events in _in_batches(selection, progress) if selection.groups else ():
        found += selection.transitions(all_events)
        _require_room(sum(len(of_person.labels) ** 2 for of_person in found))
    return summaries.transition_table(found, _infos(selection))


TABLES = {"summary": summary_table, "transitions": transitions_table}


def plan_table(what: str, member: Member, query: QueryDict) -> PlannedFile:
    selection = Selection.of(member.study, query)
    details = {
        "each person": selection.each,
        "one person": selection.annotator,
        "in time bins": selection.bin_ms,
        "some videos": selection.filter.chosen,
    }
    return PlannedFile(
        name=file_name(member.study.name, f"{what}.csv"),
        title=", ".join([f"{what.capitalize()} as CSV", *filter(details.get, details)]),
        is_small=selection.binned_rows <= FEW_ROWS and are_few(selection.filter.videos),
        write=lambda progress: table_bytes(*TABLES[what](selection, progress)),
    )


def _in_batches(selection: Selection, progress: Progress) -> Iterator[summaries.AllEvents]:
    """Yield the events a few videos at a time, to save memory.

    The truth is read only once, as that may refit the weights.
    """
    if selection.final:
        require_complete(selection.study)
    videos = selection.filter.videos
    truth = cache(lambda: queries.current_truth(videos))
    for batch in counted(list(merging.batches(selection.study, videos)), progress):
        yield selection.events(batch, lambda batch: {v.pk: truth().get(v.pk, {}) for v in batch})


def _infos(selection: Selection) -> dict[str, VideoInfo]:
    return {info.name: info for info in video_infos(selection.study, selection.filter.videos)}


def _require_room(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"That would give over {MOST_ROWS:,} rows. Take longer bins, one label or fewer videos."
        )
