"""Which work counts. Every page, figure and export asks here, so they cannot disagree."""

from django.db.models import Case, Q, QuerySet, Value, When
from django.db.models.lookups import In

from annotator.studies.models import Study
from annotator.work.models import Annotator, Assignment, Purpose, SpotCheck
from engine.marks import Role

ROLE = Case(
    When(Q(review=Assignment.Review.REJECTED) | Q(annotator__excluded=True), then=Value(Role.REJECTED.value)),
    When(~Q(purpose=Purpose.LABEL), then=Value(Role.PRACTICE.value)),
    When(annotator__role=Annotator.Role.RECORDER, then=Value(Role.RECORDER.value)),
    default=Value(Role.CROWD.value),
)
"""An assignment's role in the results, as a database expression. Only the crowd votes."""


def has_role(*roles: Role) -> Q:
    return Q(In(ROLE, roles))


def in_role(assignments: QuerySet[Assignment], *roles: Role) -> QuerySet[Assignment]:
    return assignments.filter(has_role(*roles))


def submitted(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Submitted work.

    Filtering on that state directly would make SQLite use its index, and read nearly every row.
    """
    return assignments.exclude(state__in=sorted({*Assignment.State} - {Assignment.State.SUBMITTED}))


def accepted(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Work of any kind that was not rejected, by people who are not excluded."""
    return in_role(assignments, Role.CROWD, Role.RECORDER, Role.PRACTICE)


def counted(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Work that has a say in the consensus, or will have once it is submitted."""
    return in_role(assignments, Role.CROWD)


def voting(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Work that has a say in the consensus now."""
    return counted(submitted(assignments))


def answered(checks: QuerySet[SpotCheck]) -> QuerySet[SpotCheck]:
    """The checks that are part of the truth."""
    return checks.filter(version__gt=0).exclude(coder__excluded=True)


def shown_suggestions(study: Study) -> set[tuple[int, int]]:
    """The (coder id, video id) pairs where the coder is not independent, having seen the model's marks."""
    shown = SpotCheck.objects.filter(video__study=study, role=Role.CHECKED).order_by()
    coder_of = dict(study.annotators.exclude(user=None).values_list("user", "pk"))
    rows = shown.values_list("coder", "user", "video").distinct()
    return {(coder_id or coder_of.get(user_id, 0), video_id) for coder_id, user_id, video_id in rows}
