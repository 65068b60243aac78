from typing import TYPE_CHECKING

from annotator.crowd.models import Recruitment
from annotator.jobs.queue import JobKind, Unloaded

if TYPE_CHECKING:
    from annotator.crowd import sync
else:
    sync = Unloaded("annotator.crowd.sync")

POLL = JobKind(sync.poll, "Looking for recruitments to check")
SYNC = JobKind(sync.sync, "Checking a recruitment")


def request_sync(recruitment: Recruitment, delay_s: float = 0) -> None:
    """Ask for a sync.

    Only one runs at a time for a recruitment, so its calls to the platform stay in order. The job belongs to
    no study, as it runs every minute and would clutter the study's list. It reports its errors on the
    recruitment instead.
    """
    SYNC.request(None, delay_s=delay_s, recruitment_id=recruitment.pk)
