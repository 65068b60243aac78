"""The coders' disagreements, for the Correct page and for the list of videos that leads to it."""

from collections.abc import Collection, Mapping
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.results.truth import disputes
from annotator.results.truth.models import Correction
from annotator.results.truth.queries import stored_marks
from annotator.results.truth.viewings import rule_of
from annotator.studies.access import owner
from annotator.studies.models import Study, Video
from annotator.work.marks import in_order
from annotator.work.spans import time_by_label, to_labelled_spans
from engine.agreement.reconciling import find_disputes
from engine.intervals import Intervals
from engine.labels.labelling import Labelling
from engine.labels.votes import labellings_by_person

MOST_CODERS = 6
"""On one video. More are a crowd, whose differences the vote settles."""
PAGE_SIZE = 10


@owner
def reconcile(request: HttpRequest, study: Study) -> HttpResponse:
    work, groups = disputes.work_of(study), rule_of(study).groups
    videos = disputes.shared_videos(study, work, MOST_CODERS)
    page = Paginator(videos, PAGE_SIZE).get_page(request.GET.get("page"))
    stored = dict(Correction.objects.filter(video__in=list(page)).values_list("pk", "settled"))
    rows = []
    for video, votes in disputes.votes_of(study, list(page), work, study.scheme.keys).items():
        found, settled = find_disputes(votes, groups), time_by_label(stored.get(video.pk, []))
        left = sum(
            bool(Intervals([dispute.stretch]) - settled.get(dispute.labels[0], Intervals()))
            for dispute in found
        )
        rows.append({"video": video, "disputes": len(found), "left": left})
    context = {"study": study, "page": page, "rows": rows, "most_coders": MOST_CODERS}
    return render(request, "truth/reconcile.html", context)


def describe_coders(study: Study, video: Video, keys: Collection[str]) -> dict[str, Any]:
    """For the editor, on the labels with these keys: each coder's marks, and where they differ."""
    work = disputes.work_of(study).filter(video=video)
    if not disputes.shared_videos(study, work, MOST_CODERS).exists():
        return {"coders": [], "disputes": []}
    votes = disputes.votes_of(study, [video], work, keys)[video]
    labellings = labellings_by_person(votes)
    titles = disputes.titles_of(study, list(labellings), for_owner=True)
    people = sorted(labellings, key=lambda name: titles[name].casefold())
    return {
        "coders": [{"name": titles[name], **_marks_and_time(labellings[name])} for name in people],
        "disputes": [
            {"label": labels[0], **stretch._asdict(), "coders": sorted(map(people.index, annotators))}
            for labels, stretch, annotators in find_disputes(votes, rule_of(study).groups)
        ],
    }


def _marks_and_time(labellings: Mapping[str, Labelling]) -> dict[str, Any]:
    marks = [mark for key, labelling in labellings.items() for mark in stored_marks(key, labelling)]
    seen = to_labelled_spans({key: labelling.seen for key, labelling in labellings.items()})
    return {"marks": in_order(marks), "seen": seen}
