"""Besides a person's identity, their submissions' ids say who they are."""

from annotator.crowd.models import Submission, digest_of, participant_id
from annotator.work.erasing import forget_names
from annotator.work.models import Annotator


def forget_id(annotator: Annotator) -> None:
    """Call this while `annotator.identity` is still set."""
    if not participant_id(annotator):
        return
    submissions = Submission.objects.filter(ticket__annotator=annotator).exclude(remote_id="")
    forget_names(annotator, {each.remote_id for each in submissions})
    for each in submissions:
        each.remote_id, each.erased_digest = "", digest_of(each.attempt)
        each.save(update_fields=["remote_id", "erased_digest"])
