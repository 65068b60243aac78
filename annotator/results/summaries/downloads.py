"""The tables of `linger summary`, for a study. They take in every mark that has been submitted."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cache

from django.http import HttpResponseBase, QueryDict
from django.utils.text import slugify

from annotator.results.checking.final import require_complete
from annotator.results.downloads import Download, are_few
from annotator.results.summaries.selection import Selection
from annotator.results.truth import merging, queries
from annotator.studies.models import Study
from annotator.studies.videos.columns import video_infos
from engine import summaries
from engine.errors import InputError
from engine.formats.safe_csv import table_bytes
from engine.marks import VideoInfo

FEW_ROWS, MOST_ROWS = 20_000, 200_000


def summary_table(selection: Selection) -> summaries.HeaderAndRows:
    budgets: list[summaries.TimeBudget] = []
    _require_room(selection.binned_rows)
    for ballots in _in_batches(selection):
        budgets += selection.budgets(ballots, selection.bin_ms)
        _require_room(len(budgets))
    return summaries.budget_table(budgets, _infos(selection), bool(selection.bin_ms))


def transitions_table(selection: Selection) -> summaries.HeaderAndRows:
    if selection.bin_ms:
        raise InputError("Transitions are counted over whole videos. Leave out the time bin.")
    found: list[summaries.Transitions] = []
    for ballots in _in_batches(selection) if selection.groups else ():
        found += selection.transitions(ballots)
        _require_room(sum(len(of_person.labels) ** 2 for of_person in found))
    return summaries.transition_table(found, _infos(selection))


TABLES = {"summary": summary_table, "transitions": transitions_table}


def csv_file(study: Study, what: str, query: QueryDict, for_spreadsheets: bool = False) -> HttpResponseBase:
    selection, stem = Selection.of(study, query), slugify(study.name, allow_unicode=True)[:80]
    order = {"what": what, "query": query.urlencode(), "for_spreadsheets": for_spreadsheets}
    is_small = selection.binned_rows <= FEW_ROWS and are_few(selection.filter.videos)
    return Download(f"{stem or 'study'}-{what}.csv", _csv_bytes, study, order).answer(is_small)


def _csv_bytes(study: Study, what: str, query: str, for_spreadsheets: bool) -> bytes:
    data = table_bytes(*TABLES[what](Selection.of(study, QueryDict(query))))
    return BOM_UTF8 + data if for_spreadsheets and not data.isascii() else data  # or Excel garbles accents


def _in_batches(selection: Selection) -> Iterator[summaries.Ballots]:
    """Yield ballots a few videos at a time, to save memory.

    The truth is read only once, as that may refit the weights.
    """
    if selection.final:
        require_complete(selection.study)
    videos = selection.filter.videos
    truth = cache(lambda: queries.current_truth(videos))
    for batch in merging.batches(selection.study, videos):
        yield selection.ballots(batch, lambda batch: {v.pk: truth().get(v.pk, {}) for v in batch})


def _infos(selection: Selection) -> dict[str, VideoInfo]:
    return {info.name: info for info in video_infos(selection.study, selection.filter.videos)}


def _require_room(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"That would give over {MOST_ROWS:,} rows. Take longer bins, one label or fewer videos."
        )
