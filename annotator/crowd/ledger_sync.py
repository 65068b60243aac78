"""Sending the ledger's entries to the platform, and finding out what became of them.

Nobody is paid twice. A decision is sent only after asking the platform whether it has one already. A bonus
leaves the state `due` before it is sent, and returns to it only if it cannot have been paid.
"""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.crowd.ledger import open_entries
from annotator.crowd.models import Entry, Recruitment, Submission
from annotator.crowd.platforms.base import Ground, RefusedError, Status, UnavailableError, UnclearError
from annotator.crowd.submissions import record_report

OVERDUE_AFTER = timedelta(days=1)
MOST_UNANSWERED = 3  # in a row; then the platform is taken to be down
Kind = Entry.Kind
State = Entry.State


def send_entries(recruitment: Recruitment) -> None:
    """Send the due entries.

    One that gets no response moves to the back for the next run, so it blocks no others.
    """
    if not recruitment.terms.has_api:
        return
    entries = open_entries(recruitment).select_related("submission__ticket__annotator")
    for entry in entries.filter(kind__in=Entry.BONUSES, state__in=Entry.IN_FLIGHT):
        with suppress(UnavailableError):
            _reconcile(recruitment, entry)
    unanswered = 0
    for entry in _ready(entries).order_by("failures", "pk"):
        failures = entry.failures
        try:
            (_send_bonus if entry.kind in Entry.BONUSES else _send_decision)(recruitment, entry)
            unanswered = 0
        except RefusedError as error:
            entry.move(State.FAILED, str(error))
        except UnavailableError as error:
            entry.move(State(entry.state), keeps_trying(error), failures=failures + 1)
            if (unanswered := unanswered + 1) == MOST_UNANSWERED:
                return


def note_outage(recruitment: Recruitment, error: UnavailableError) -> None:
    """Record that nothing could be sent, because the platform could not be reached."""
    _ready(open_entries(recruitment)).update(note=keeps_trying(error), failures=F("failures") + 1)


def keeps_trying(error: UnavailableError) -> str:
    return f"{error} Linger keeps trying."


def _ready(entries: QuerySet[Entry]) -> QuerySet[Entry]:
    due = entries.filter(state__in=[State.DUE, State.SENDING], due_at__lte=timezone.now())
    return due.exclude(kind__in=Entry.BONUSES, state=State.SENDING)


def _send_decision(recruitment: Recruitment, entry: Entry) -> None:
    """Send an approval or a rejection. The entry is closed only once the platform's records show it."""
    title, submission = recruitment.terms.title, entry.submission
    is_known = _look_up(recruitment, submission)
    entry.refresh_from_db(fields=["state"])
    if entry.state in Entry.CLOSED:
        return
    if submission.status == Status.WORKING and entry.kind != Kind.RETURN:
        entry.move(State.DUE, f"Waits until {title} has the submission.")
        return
    if entry.kind == Kind.RETURN and submission.platforms_decision:
        entry.move(State.CANCELLED, f"Not needed: it had been {submission.status} by then.")
        return
    if submission.is_gone and entry.kind != Kind.REWARD:
        entry.move(State.CANCELLED, "Not needed: they had left by then.")
        return
    if submission.is_gone:
        raise RefusedError(f"Their place on {title} ended before this could be sent.")
    if submission.platforms_decision:
        raise RefusedError(f"{title} had already {submission.status} this submission.")
    if not is_known:
        raise RefusedError(f"{title} has no record of this submission. Look for it on its site.")
    if not entry.move(State.SENDING, sent_at=timezone.now()):
        return
    try:
        _deliver(recruitment, entry)
    except UnavailableError:
        # Ask whether it arrived after all. If so the entry is closed; if not, it can still be undone.
        _look_up(recruitment, submission)
        if entry.move(State.DUE):
            raise
        return
    if entry.kind == Kind.RETURN:
        entry.move(State.DONE)
    elif _look_up(recruitment, submission) and not submission.platforms_decision:
        raise UnavailableError(f"{title} accepted this, but does not show it yet.")


def _deliver(recruitment: Recruitment, entry: Entry) -> None:
    platform, participation = recruitment.platform, entry.submission.participation
    if entry.kind == Kind.RETURN:
        platform.ask_to_return(participation, entry.message)
    elif entry.kind == Kind.REWARD:
        platform.approve(participation)
    else:
        platform.reject(participation, Ground(entry.ground), entry.message)


def _send_bonus(recruitment: Recruitment, entry: Entry) -> None:
    title, submission = recruitment.terms.title, entry.submission
    if submission.entries.filter(kind__in=Entry.BONUSES, state__in=Entry.IN_FLIGHT).exists():
        # Otherwise we could not tell which of the two had arrived.
        entry.move(State.DUE, "Waits for an earlier bonus to this person.")
        return
    if entry.kind == Kind.SHARE and _look_up(recruitment, submission) and not submission.is_gone:
        raise RefusedError(f"{title} now has this submission as {submission.status}. Cancel this pay.")
    if submission.status == Status.WORKING:
        entry.move(State.DUE, f"Waits until {title} has the submission.")
        return
    if not submission.can_be_paid:
        raise RefusedError(f"{title} cannot pay someone who never handed in their work.")
    arrived = Counter(recruitment.platform.bonuses_cents(submission.participation))
    alike = arrived[entry.cents]
    if entry.alike_before is None and _may_repeat(entry, arrived):
        note = f"{recruitment.terms.title} shows a bonus to this person that the ledger lacks. Was it this?"
        entry.move(State.FAILED, note, alike_before=alike)
    elif entry.alike_before is not None and alike > entry.alike_before:
        entry.move(State.DONE, "The first try arrived after all, so no second was sent.")
    else:
        _pay_bonus(recruitment, entry, alike)


def _may_repeat(entry: Entry, arrived: Counter[int]) -> bool:
    """Whether this bonus may have been paid already: on the platform's site, or since a restored backup."""
    paid = entry.submission.entries.filter(kind__in=Entry.BONUSES, state=State.DONE)
    unknown = arrived - Counter(paid.values_list("cents", flat=True))
    return bool(unknown) if entry.kind == Kind.SHARE else entry.cents in unknown


def _pay_bonus(recruitment: Recruitment, entry: Entry, alike: int) -> None:
    before_first_try = entry.alike_before
    if not entry.move(State.SENDING, alike_before=alike, sent_at=timezone.now()):
        return
    participation = entry.submission.participation
    try:
        recruitment.platform.send_bonus(
            recruitment.offer, participation, entry.cents, entry.message, entry.key
        )
    except UnavailableError:
        entry.move(State.DUE, alike_before=before_first_try)
        raise
    except RefusedError as error:
        entry.move(State.FAILED, str(error), alike_before=before_first_try)
        return
    except UnclearError as error:
        entry.move(State.UNCLEAR, str(error))
    else:
        entry.move(State.SENT)
    _reconcile(recruitment, entry)


def _reconcile(recruitment: Recruitment, entry: Entry) -> None:
    try:
        alike = recruitment.platform.bonuses_cents(entry.submission.participation).count(entry.cents)
    except RefusedError as error:  # only the look-up was refused, so the payment is still unknown
        entry.move(State.UNCLEAR, str(error))
        return
    if alike > (entry.alike_before or 0):
        entry.move(State.DONE)
    elif entry.state == State.SENDING:
        entry.move(State.UNCLEAR, "Linger was stopped while it sent this.")
    elif entry.state == State.SENT and entry.has_waited(OVERDUE_AFTER):
        entry.move(State.UNCLEAR, f"{recruitment.terms.title} accepted this, but does not show it as paid.")


def _look_up(recruitment: Recruitment, submission: Submission) -> bool:
    report = recruitment.platform.report(recruitment.offer, submission.participation)
    if report:
        record_report(submission, report)
    return report is not None
