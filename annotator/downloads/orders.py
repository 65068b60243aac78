"""The files that a member can ask for."""

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.http import QueryDict
from rest_framework.serializers import Serializer

from annotator.dashboard.report import report_file
from annotator.downloads.models import Download
from annotator.results.exchange.export_files import plan_export
from annotator.results.exchange.exports import CONTENTS
from annotator.results.exchange.serializers import ExportQuerySerializer
from annotator.results.files import PlannedFile, file_name
from annotator.results.summaries.selection import SummaryQuerySerializer
from annotator.results.summaries.tables import TABLES, plan_table
from annotator.studies.models import Member
from annotator.web.api import validated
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
    options: type[Serializer[Any]]


PLANNERS = {
    **{what: Planner(partial(plan_export, what), ExportQuerySerializer) for what in EXPORTS},
    **{what: Planner(partial(plan_table, what), SummaryQuerySerializer) for what in TABLES},
    "report": Planner(_plan_report, Serializer),
}


class Order(NamedTuple):
    """A request for a file, in the form in which a `Download` stores it."""

    member: Member
    what: str
    query: list[str]
    for_spreadsheets: bool

    @classmethod
    def of(cls, member: Member, what: str, query: QueryDict, for_spreadsheets: bool) -> "Order":
        """Spell each option in one way, so that two addresses for the same file share one job."""
        options = dict(validated(PLANNERS[what].options, query))
        if options.get("label"):
            options["label"] = member.study.scheme.pick(options["label"]).key  # it may be given by name
        terms = [
            f"{name}={value}"
            for name, given in options.items()
            for value in (given if isinstance(given, list) else [given])
            if value
        ]
        return cls(member, what, sorted(terms), for_spreadsheets)

    @classmethod
    def stored_in(cls, download: Download) -> "Order":
        return cls(download.member, download.what, download.query, download.for_spreadsheets)

    def plan(self) -> PlannedFile:
        """Raises an error if the member may not have the file, or an option is wrong."""
        file = PLANNERS[self.what].plan(self.member, self._options())
        if self.for_spreadsheets and file.name.endswith(".csv"):
            return file._replace(write=partial(_with_encoding_marked, file.write))
        return file

    def choices(self) -> list[str]:
        """Which video, label, person and time bin were asked for. Files with one title differ in these."""
        study, options = self.member.study, self._options()
        video = study.videos.filter(pk=options.get("video_id", 0)).first()
        label = study.scheme.get(options.get("label", ""))
        choices = [
            video.name if video else None,
            label.name if label else None,
            options.get("annotator"),
            *(term.replace("=", ": ", 1) for term in options.getlist("where")),
            f"bins of {options['bin']} s" if "bin" in options else None,
        ]
        return [choice for choice in choices if choice]

    def _options(self) -> QueryDict:
        options = QueryDict(mutable=True)
        for name, _, value in (term.partition("=") for term in self.query):
            options.appendlist(name, value)
        return options


def export_named(what: str) -> str:
    if what not in EXPORTS:
        raise GoneError(f"Choose from: {', '.join(EXPORTS)}.")
    return what


def _with_encoding_marked(write: Callable[[Progress], bytes], progress: Progress) -> bytes:
    """Excel garbles accented letters unless the file begins with a byte order mark."""
    data = write(progress)
    return data if data.isascii() else BOM_UTF8 + data
