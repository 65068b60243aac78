"""Where a study's coders differ. It reads only their own marks, so no correction changes it."""

from collections.abc import Collection, Mapping, Sequence

from django.db.models import Count, QuerySet

from annotator.results.truth.viewings import rule_of, submitted_viewings
from annotator.studies.models import Study, Video
from annotator.work.counting import voting
from annotator.work.models import Assignment
from engine.labels.groups import one_at_a_time
from engine.labels.votes import Votes, collect_votes


def work_of(study: Study, people: Sequence[str] = ()) -> QuerySet[Assignment]:
    """The work that counts, of everyone or of the people with these pseudonyms."""
    work = voting(Assignment.objects.filter(annotator__study=study))
    return work.filter(annotator__name__in=people) if people else work


def shared_videos(study: Study, work: QuerySet[Assignment], most_people: int) -> QuerySet[Video]:
    """The videos on which at least two people did some of this work."""
    counts = work.order_by().values("video").annotate(people=Count("annotator", distinct=True))
    shared = counts.filter(people__range=(2, most_people)).values("video")
    return study.videos.filter(pk__in=shared, duration_ms__gt=0)


def votes_of(
    study: Study, videos: Sequence[Video], work: QuerySet[Assignment], keys: Collection[str]
) -> dict[Video, dict[str, Votes]]:
    """The votes on these labels.

    The other labels of their groups are read too, as their marks can cut into these.
    """
    groups = [group for group in rule_of(study).groups if not set(group).isdisjoint(keys)]
    needed = set(keys).union(*groups)
    viewings = one_at_a_time(
        (viewing for viewing in submitted_viewings(videos, work) if viewing.label in needed), groups
    )
    chosen = (viewing for viewing in viewings if viewing.label in keys)
    votes = collect_votes(chosen, {video.name: video.duration_ms for video in videos})
    return {video: votes.get(video.name, {}) for video in videos}


def titles_of(study: Study, pseudonyms: Sequence[str], for_owner: bool) -> Mapping[str, str]:
    """What a page calls people. Only owners see names, and a platform's id would tell them nothing."""
    known = study.annotators.filter(name__in=pseudonyms).values_list("name", "identity") if for_owner else ()
    return {name: name for name in pseudonyms} | {
        name: title for name, title in known if title and ":" not in title
    }
