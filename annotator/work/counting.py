"""Which work counts. Every page, figure and export asks here, so they cannot disagree."""

from django.db.models import Case, Q, QuerySet, Value, When

from annotator.work.models import Annotator, Assignment, Purpose
from engine.marks import Role

ROLE = Case(
    When(Q(review=Assignment.Review.REJECTED) | Q(annotator__excluded=True), then=Value(Role.REJECTED.value)),
    When(~Q(purpose=Purpose.LABEL), then=Value(Role.PRACTICE.value)),
    When(annotator__role=Annotator.Role.RECORDER, then=Value(Role.RECORDER.value)),
    default=Value(Role.CROWD.value),
)
"""An assignment's role in the results, as a database expression. Only the crowd votes."""


def in_role(assignments: QuerySet[Assignment], *roles: Role) -> QuerySet[Assignment]:
    return assignments.alias(role=ROLE).filter(role__in=roles)


def submitted(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return assignments.filter(state=Assignment.State.SUBMITTED)


def accepted(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Work of any kind that was not rejected, by people who are not excluded."""
    return in_role(assignments, Role.CROWD, Role.RECORDER, Role.PRACTICE)


def counted(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Work that has a say in the consensus, or will have once it is submitted."""
    return in_role(assignments, Role.CROWD)


def voting(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Work that has a say in the consensus now."""
    return counted(submitted(assignments))
