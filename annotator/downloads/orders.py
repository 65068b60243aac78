"""The files that a member can ask for."""

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from django.http import QueryDict

from annotator.dashboard.report import report_file
from annotator.downloads.models import Download
from annotator.results.exchange.export_files import plan_export
from annotator.results.exchange.exports import CONTENTS
from annotator.results.exchange.serializers import ExportQuerySerializer
from annotator.results.files import PlannedFile, file_name
from annotator.results.summaries.selection import SummaryQuerySerializer
from annotator.results.summaries.tables import TABLES, plan_table
from annotator.studies.models import Member
from annotator.web.errors import GoneError
from engine.progress import Progress

MOST_VIDEOS_OF_A_SMALL_REPORT = 100
EXPORTS = (*CONTENTS, "videos")


def _plan_report(member: Member, query: QueryDict) -> PlannedFile:
    study = member.study
    is_small = study.videos.count() <= MOST_VIDEOS_OF_A_SMALL_REPORT
    name = file_name(study.name, "report.html")
    return PlannedFile(name, "Report", is_small, lambda progress: report_file(study).encode())


class Planner(NamedTuple):
    plan: Callable[[Member, QueryDict], PlannedFile]
    options: list[str]


PLANNERS = {
    **{what: Planner(partial(plan_export, what), [*ExportQuerySerializer().fields]) for what in EXPORTS},
    **{what: Planner(partial(plan_table, what), [*SummaryQuerySerializer().fields]) for what in TABLES},
    "report": Planner(_plan_report, []),
}


class Order(NamedTuple):
    """A request for a file, in the form in which a `Download` stores it."""

    member: Member
    what: str
    query: list[str]
    for_spreadsheets: bool

    @classmethod
    def of(cls, member: Member, what: str, query: QueryDict, for_spreadsheets: bool) -> "Order":
        """Only the options count, so two addresses for one file give equal orders."""
        options = PLANNERS[what].options
        terms = [f"{name}={value}" for name in options for value in query.getlist(name) if value]
        return cls(member, what, terms, for_spreadsheets)

    @classmethod
    def stored_in(cls, download: Download) -> "Order":
        return cls(download.member, download.what, download.query, download.for_spreadsheets)

    def plan(self) -> PlannedFile:
        """Raises an error if the member may not have the file, or an option is wrong."""
        query = QueryDict(mutable=True)
        for name, _, value in (term.partition("=") for term in self.query):
            query.appendlist(name, value)
        file = PLANNERS[self.what].plan(self.member, query)
        if self.for_spreadsheets and file.name.endswith(".csv"):
            return file._replace(write=partial(_with_encoding_marked, file.write))
        return file


def export_named(what: str) -> str:
    if what not in EXPORTS:
        raise GoneError(f"Choose from: {', '.join(EXPORTS)}.")
    return what


def _with_encoding_marked(write: Callable[[Progress], bytes], progress: Progress) -> bytes:
    data = write(progress)
    return data if data.isascii() else BOM_UTF8 + data  # or Excel garbles accents
