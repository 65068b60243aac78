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
    """One such job runs at a time, so a recruitment's calls never overtake each other.

    It is filed under no study: it runs every minute, and tells of trouble on the recruitment itself.
    """
    SYNC.request(None, delay_s=delay_s, recruitment_id=recruitment.pk)
