"""The work that waits for a decision: platform submissions first, then chunks that came by plain links."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.accounts.models import User
from annotator.crowd import decisions
from annotator.crowd.budget import require_payable
from annotator.crowd.models import GONE, Submission
from annotator.crowd.platforms.base import Status
from annotator.results.truth.flags import Flag, review_flags
from annotator.studies.models import Study
from annotator.work import people
from annotator.work.handout import PAID
from annotator.work.models import Annotator, Assignment, Ticket

WORTH_PAYING_MS = 60_000  # of work on a clip that was never submitted
MAX_AT_ONCE = 400
NEVER_REVIEWED = ("open", "includes", "created_at", "touched_at", "submitted_at")  # and slow to read
Review, State = Assignment.Review, Assignment.State


@dataclass
class Item:
    """What one decision is about: a submission with its chunks, or a single chunk."""

    annotator: Annotator
    assignments: list[Assignment]
    submission: Submission | None = None
    skipped: int = 0
    flags: list[Flag] = field(default_factory=list)

    @property
    def key(self) -> str:
        return self.submission.key if self.submission else f"a{self.assignments[0].pk}"

    @property
    def decision(self) -> str:
        return self.submission.decision if self.submission else self.assignments[0].review

    @property
    def active_ms(self) -> int:
        deleted_ms = self.submission.deleted_active_ms if self.submission else 0
        return deleted_ms + sum(assignment.active_ms for assignment in self.assignments)

    @property
    def clips_done(self) -> int:
        kept = sum(each.state == State.SUBMITTED and each.purpose in PAID for each in self.assignments)
        return kept + (self.submission.deleted_clips if self.submission else 0)

    @property
    def version(self) -> list[object]:
        """The facts that the reviewer saw. A decision is refused if they have changed since."""
        return [self.decision, self.clips_done, bool(self.submission and self.submission.is_gone)]

    @property
    def can_be_undone(self) -> bool:
        return not (self.submission and decisions.obstacle_to_undoing(self.submission))

    @property
    def share_cents(self) -> int:
        """What someone who left has earned: by chunks or by time, whichever is more."""
        if not self.submission:
            return 0
        recruitment = self.submission.recruitment
        share = max(self.clips_done / recruitment.clips, self.active_ms / (recruitment.minutes * 60_000))
        return round(recruitment.reward_cents * (1 if self.submission.finished_at else min(1, share)))

    @property
    def is_routine(self) -> bool:
        """Whether it can be approved without being looked at: it was handed in, and nothing is flagged."""
        return not self.flags and (not self.submission or self.submission.status == Status.SUBMITTED)


def submissions_of(study: Study) -> QuerySet[Submission]:
    return Submission.objects.filter(recruitment__study=study).order_by("pk")


def unpaid_work(study: Study) -> QuerySet[Assignment]:
    """The chunks that came by plain links.

    Recorders' and imported marks have no chunk, and are not reviewed.
    """
    unpaid = Ticket.objects.filter(annotator__study=study, submission=None)
    # By ids, so that the database need not walk through all the work that came from platforms.
    loose = Assignment.objects.filter(Q(ticket=None) | Q(ticket__in=unpaid)).values("pk")
    return Assignment.objects.filter(
        pk__in=loose, video__study=study, state=State.SUBMITTED, purpose__in=PAID, chunk__isnull=False
    ).order_by("pk")


def waiting_submissions(study: Study) -> QuerySet[Submission]:
    work = Assignment.objects.filter(
        Q(state=State.SUBMITTED) | Q(active_ms__gte=WORTH_PAYING_MS), ticket=OuterRef("ticket")
    )
    handed_in = Q(status__in=[Status.SUBMITTED, Status.UNKNOWN]) | Q(finished_at__isnull=False)
    worked = Q(Exists(work)) | Q(deleted_clips__gt=0) | Q(deleted_active_ms__gte=WORTH_PAYING_MS)
    return submissions_of(study).filter(handed_in | Q(worked, status__in=GONE), decision=Review.PENDING)


def waiting_unpaid_work(study: Study) -> QuerySet[Assignment]:
    return unpaid_work(study).filter(review=Review.PENDING)


def waiting_count(study: Study) -> int:
    return waiting_submissions(study).count() + waiting_unpaid_work(study).count()


def waiting(study: Study, limit: int) -> list[Item]:
    submissions = _with_people(waiting_submissions(study))[:limit]
    return _flagged(study, _items(submissions, waiting_unpaid_work(study)[: limit - len(submissions)]))


def lately_decided(study: Study, limit: int) -> list[Item]:
    submissions = submissions_of(study).exclude(decision=Review.PENDING).order_by("-decided_at")
    clips = unpaid_work(study).exclude(review=Review.PENDING).reverse()
    return _flagged(study, _items(_with_people(submissions)[:limit], clips[:limit]))


def items_named(study: Study, keys: Iterable[str]) -> list[Item]:
    ids = defaultdict(list)
    for key in keys:
        if key[1:].isdecimal() and len(key) < 18:
            ids[key[0]].append(int(key[1:]))
    submissions = _with_people(submissions_of(study).filter(pk__in=ids["s"]))
    return _flagged(study, _items(submissions, unpaid_work(study).filter(pk__in=ids["a"])))


def neighbour(study: Study, key: str, backward: bool = False) -> str | None:
    """The key of the next waiting item. After the last comes the first."""
    lanes = {"s": waiting_submissions(study), "a": waiting_unpaid_work(study)}
    if backward:
        lanes = {letter: rows.reverse() for letter, rows in lanes.items()}
    letter, pk = key[0], int(key[1:])
    other = "a" if letter == "s" else "s"
    onward = lanes[letter].filter(pk__lt=pk) if backward else lanes[letter].filter(pk__gt=pk)
    for prefix, rows in ((letter, onward), (other, lanes[other]), (letter, lanes[letter].exclude(pk=pk))):
        if found := rows.values_list("pk", flat=True).first():
            return f"{prefix}{found}"
    return None


def routine_waiting(study: Study) -> list[Item]:
    """The first items that can be approved without a look, skipping any flagged ones."""
    limit = MAX_AT_ONCE
    while True:
        items = waiting(study, limit)
        routine = [item for item in items if item.is_routine]
        if routine or len(items) < limit:
            return routine[:MAX_AT_ONCE]
        limit *= 2


def approve_routine(items: Iterable[Item], user: User) -> int:
    """Approve the listed items, except any that were flagged or decided since the list was shown.

    Each submission has its own transaction, so that annotators can go on saving meanwhile.
    """
    routine = [item for item in items if item.is_routine and item.decision == Review.PENDING]
    if cents := cost_cents(routine):  # check the total first, so as not to stop halfway
        require_payable(routine[0].annotator.study, cents)
    for item in routine:
        if item.submission:
            decisions.approve(item.submission, user)
    people.review([item.assignments[0] for item in routine if not item.submission], Review.APPROVED)
    return len(routine)


def cost_cents(items: Iterable[Item]) -> int:
    return sum(item.submission.recruitment.place_cents for item in items if item.submission)


def _with_people(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    return submissions.select_related("ticket__annotator", "recruitment")


def _items(submissions: Iterable[Submission], clips: QuerySet[Assignment]) -> list[Item]:
    by_ticket: dict[int | None, Item] = {
        each.ticket_id: Item(each.ticket.annotator, [], each) for each in submissions
    }
    for assignment in Assignment.objects.filter(ticket__in=by_ticket).defer(*NEVER_REVIEWED).order_by("pk"):
        item = by_ticket[assignment.ticket_id]
        item.skipped += assignment.state == State.SKIPPED
        if assignment.state == State.SUBMITTED or assignment.begun:
            item.assignments.append(assignment)
    return [
        *by_ticket.values(),
        *(Item(clip.annotator, [clip]) for clip in clips.select_related("annotator", "video")),
    ]


def _flagged(study: Study, items: list[Item]) -> list[Item]:
    for item, raised in zip(items, review_flags(study, [item.assignments for item in items]), strict=True):
        item.flags = [*map(Flag, _circumstances(item)), *raised]
    return items


def _circumstances(item: Item) -> Iterable[str]:
    if item.annotator.excluded:
        yield "This person is excluded."
    if item.annotator.failed_test:
        yield "Did not pass the entry test."
    if not (submission := item.submission):
        return
    so_far = f"{item.clips_done} of {submission.recruitment.clips} chunks"
    if submission.is_gone:
        left = "Ran out of time" if submission.status == Status.TIMED_OUT else "Gave the place back"
        yield f"{left}, but finished." if submission.finished_at else f"{left} after {so_far}."
    elif not submission.finished_at and submission.status != Status.WORKING:
        yield f"Handed in without finishing, after {so_far}."
    elif submission.finished_at and item.skipped and item.clips_done < submission.recruitment.clips:
        yield f"Skipped {item.skipped}, and so finished after {so_far}."
