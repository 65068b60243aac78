"""Amazon Mechanical Turk's requester API, through boto3. Amazon closed the service on 30 September 2026."""

import logging
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

from annotator.crowd.money import decimal_text, divided_up, to_cents
from annotator.crowd.platforms.base import (
    TIMEOUT_S,
    Farewell,
    Ground,
    Offer,
    OfferState,
    Participation,
    Phase,
    Quote,
    RefusedError,
    Report,
    Setting,
    Status,
    Terms,
    UnavailableError,
    UnclearError,
    credential,
    id_in,
    refusal_text,
    split_commas,
)

VARIABLES = ("MTURK_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
WORKER_SITES = {
    "https://mturk-requester.us-east-1.amazonaws.com": "https://www.mturk.com",
    "https://mturk-requester-sandbox.us-east-1.amazonaws.com": "https://workersandbox.mturk.com",
}
QUESTION = (
    '<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/'
    '2006-07-14/ExternalQuestion.xsd"><ExternalURL>{url}</ExternalURL>'
    "<FrameHeight>768</FrameHeight></ExternalQuestion>"
)
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
LIFETIME = timedelta(days=7)
APPROVES_ITSELF_AFTER = timedelta(days=7)
FEE_PERCENT = 20
LARGE_HIT_PLACES = 10  # from here the fee doubles, and a smaller HIT can never grow to it
LOWER_BOUND_TYPES = {"approval_rate": "000000000000000000L0", "approvals": "00000000000000000040"}
LOCALE_TYPE = "00000000000000000071"
STATUSES = {"Submitted": Status.SUBMITTED, "Approved": Status.APPROVED, "Rejected": Status.REJECTED}
PASSING_ERRORS = ("ThrottlingException", "ServiceFault", "ServiceUnavailable")

logger = logging.getLogger(__name__)


class MTurk:
    terms = Terms(
        title="Mechanical Turk",
        summary="This is for a service that has the same API as Mechanical Turk.",
        warning="Amazon closed Mechanical Turk on 30 September 2026. Use Prolific or a link.",
        variables=VARIABLES,
        currencies=("USD",),
        rejection_frees_place=False,
        pays_leavers=False,
        large_from_places=LARGE_HIT_PLACES,
        minimum_reward_cents=1,
        settings=(
            Setting("approval_rate", "Lowest approval rate, in percent", kind="number", default=95, most=100),
            Setting("approvals", "Fewest approved HITs", kind="number", default=100, most=100_000),
            Setting("countries", "Living in", "Two-letter codes, such as: US, CA. Empty means anywhere."),
        ),
    )

    def quote(self, offer: Offer) -> Quote:
        self.terms.require_growth(offer.places, offer.most_places)
        fee_cents = _fee_cents(offer.reward_cents, FEE_PERCENT * (1 + (offer.places >= LARGE_HIT_PLACES)))
        return Quote(fee_cents, to_cents(_call("get_account_balance")["AvailableBalance"]))

    def bonus_fee_cents(self, offer: Offer, bonus_cents: int) -> int:
        return _fee_cents(bonus_cents, FEE_PERCENT)

    def draft(self, offer: Offer) -> str:
        """A HIT is live as soon as it exists, so only its exclusions can be prepared."""
        for worker_id in offer.excluded:
            self.set_excluded(offer, worker_id, True)
        return ""

    def drafted_fee_cents(self, offer: Offer) -> int:
        return offer.fee_cents

    def find(self, offer: Offer) -> str:
        """Search by our annotation, because MTurk's request token prevents a second HIT for only 24 hours."""
        ours = (hit for hit in _pages("list_hits", "HITs") if hit.get("RequesterAnnotation") == offer.key)
        return next((hit["HITId"] for hit in ours), "")

    def publish(self, offer: Offer) -> str:
        if offer.remote_id:
            _expire(offer, datetime.now(UTC) + LIFETIME)
            return offer.remote_id
        return self.find(offer) or _call("create_hit", retry=False, **_hit(offer))["HIT"]["HITId"]

    def pause(self, offer: Offer) -> None:
        _expire(offer, datetime(2015, 1, 1, tzinfo=UTC))

    stop = pause

    def set_places(self, offer: Offer) -> None:
        if (more := offer.places - self.offer_state(offer).places) > 0:
            _call(
                "create_additional_assignments_for_hit",
                retry=False,
                HITId=offer.remote_id,
                NumberOfAdditionalAssignments=more,
                UniqueRequestToken=f"{offer.key}-{offer.places}",
            )

    def offer_state(self, offer: Offer) -> OfferState:
        hit = _call("get_hit", HITId=offer.remote_id)["HIT"]
        expired = hit["Expiration"] <= datetime.now(UTC)
        return OfferState(Phase.PAUSED if expired else Phase.OPEN, hit["MaxAssignments"])

    def read_arrival(self, offer: Offer, query: Mapping[str, str]) -> Participation | None:
        if query.get("assignmentId") == PREVIEW:
            return None
        if (query.get("hitId"), query.get("turkSubmitTo", "").rstrip("/")) != (offer.remote_id, _site()):
            raise RefusedError("This address does not belong to the HIT. Open it from your list of HITs.")
        return Participation(id_in(query, "assignmentId"), id_in(query, "workerId"))

    def farewell(self, offer: Offer, participation: Participation) -> Farewell:
        # MTurk drops a form that holds the assignment's id and nothing else.
        fields = {"assignmentId": participation.submission_id, "finished": "yes"}
        return Farewell(url=f"{_site()}/mturk/externalSubmit", fields=fields)

    def reports(self, offer: Offer) -> Iterator[Report]:
        return map(_report, _pages("list_assignments_for_hit", "Assignments", HITId=offer.remote_id))

    def report(self, offer: Offer, participation: Participation) -> Report | None:
        try:
            report = _report(_call("get_assignment", AssignmentId=participation.submission_id)["Assignment"])
        except RefusedError:  # MTurk tells of an assignment only once it is submitted
            return None
        return report if report.participation == participation else None

    def approve(self, participation: Participation) -> None:
        _call("approve_assignment", retry=False, AssignmentId=participation.submission_id)

    def reject(self, participation: Participation, ground: Ground, message: str) -> None:
        _call(
            "reject_assignment",
            retry=False,
            AssignmentId=participation.submission_id,
            RequesterFeedback=message,
        )

    def ask_to_return(self, participation: Participation, message: str) -> None:
        raise RefusedError("A HIT cannot be returned once it is submitted.")

    def set_excluded(self, offer: Offer, participant_id: str, excluded: bool) -> None:
        """Exclude by a qualification, because blocking a worker can cost them their account."""
        holder: dict[str, Any] = {"QualificationTypeId": _exclusion_type(offer), "WorkerId": participant_id}
        # Grant it even before removing it: MTurk refuses to remove one that is not held, as on a retry.
        _call("associate_qualification_with_worker", **holder, IntegerValue=1, SendNotification=False)
        if not excluded:
            _call("disassociate_qualification_from_worker", retry=False, **holder)

    def bonuses_cents(self, participation: Participation) -> list[int]:
        bonuses = _pages("list_bonus_payments", "BonusPayments", AssignmentId=participation.submission_id)
        return [
            to_cents(row["BonusAmount"]) for row in bonuses if row["WorkerId"] == participation.participant_id
        ]

    def send_bonus(
        self, offer: Offer, participation: Participation, cents: int, message: str, key: str
    ) -> None:
        try:
            _call(
                "send_bonus",
                retry=False,
                WorkerId=participation.participant_id,
                AssignmentId=participation.submission_id,
                BonusAmount=decimal_text(cents),
                Reason=message,
                UniqueRequestToken=key,
            )
        except UnavailableError:
            raise UnclearError("Mechanical Turk did not confirm the payment.") from None


def _fee_cents(cents: int, percent: int) -> int:
    return divided_up(cents * percent, 100)


def _site() -> str:
    """The only origin to which work is handed back. With a custom endpoint, that is the endpoint itself."""
    endpoint = credential("MTURK_ENDPOINT_URL").rstrip("/")
    return WORKER_SITES.get(endpoint, endpoint)


def _hit(offer: Offer) -> dict[str, Any]:
    return {
        "Title": offer.title,
        "Description": offer.description,
        "Keywords": "video, annotation, research",
        "Question": QUESTION.format(url=escape(offer.entry_url)),
        "Reward": decimal_text(offer.reward_cents),
        "MaxAssignments": offer.places,
        "AssignmentDurationInSeconds": offer.allowed_minutes * 60,
        "LifetimeInSeconds": int(LIFETIME.total_seconds()),
        "AutoApprovalDelayInSeconds": int(APPROVES_ITSELF_AFTER.total_seconds()),
        "QualificationRequirements": list(_requirements(offer)),
        "RequesterAnnotation": offer.key,
        "UniqueRequestToken": offer.key,
    }


def _requirements(offer: Offer) -> Iterator[dict[str, Any]]:
    yield {
        "QualificationTypeId": _exclusion_type(offer),
        "Comparator": "DoesNotExist",
        "ActionsGuarded": "DiscoverPreviewAndAccept",
    }
    for setting, type_id in LOWER_BOUND_TYPES.items():
        if lower := offer.settings.get(setting):
            yield {
                "QualificationTypeId": type_id,
                "Comparator": "GreaterThanOrEqualTo",
                "IntegerValues": [lower],
            }
    if countries := split_commas(offer.settings.get("countries", "")):
        locales = [{"Country": country.upper()} for country in countries]
        yield {"QualificationTypeId": LOCALE_TYPE, "Comparator": "In", "LocaleValues": locales}


def _exclusion_type(offer: Offer) -> str:
    name = f"Linger {offer.key}"
    ours = {"Query": name, "MustBeRequestable": False, "MustBeOwnedByCaller": True}
    for row in _pages("list_qualification_types", "QualificationTypes", **ours):
        if row["Name"] == name:
            return row["QualificationTypeId"]
    new = {"Name": name, "Description": "Has taken part in this study.", "QualificationTypeStatus": "Active"}
    return _call("create_qualification_type", retry=False, **new)["QualificationType"]["QualificationTypeId"]


def _expire(offer: Offer, moment: datetime) -> None:
    _call("update_expiration_for_hit", HITId=offer.remote_id, ExpireAt=moment)


def _report(row: Mapping[str, Any]) -> Report:
    status = STATUSES.get(row["AssignmentStatus"], Status.UNKNOWN)
    approves_itself_at = row.get("AutoApprovalTime") if status == Status.SUBMITTED else None
    return Report(Participation(row["AssignmentId"], row["WorkerId"]), status, approves_itself_at)


def _pages(operation: str, items: str, **request: Any) -> Iterator[dict[str, Any]]:
    while True:
        page = _call(operation, MaxResults=100, **request)
        yield from page.get(items, [])
        if not page.get("NextToken"):
            return
        request["NextToken"] = page["NextToken"]


def _call(operation: str, *, retry: bool = True, **request: Any) -> Any:
    """Without `retry=False`, botocore silently sends a request again when its answer is lost."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        return getattr(_client(*map(credential, VARIABLES), retry), operation)(**request)
    except ClientError as error:
        code, message = error.response["Error"].get("Code"), error.response["Error"].get("Message")
        if "HitAlreadyExists" in f"{error.response.get('TurkErrorCode')} {message}":
            raise UnavailableError("The HIT was made, but Mechanical Turk does not list it yet.") from None
        if code in ("RequestError", "ValidationException"):
            reason = re.sub(r"\(\d+( s)?\)$", "", message or "")  # it ends with the time, as a number
            raise RefusedError(refusal_text(MTurk.terms.title, reason)) from None
        # The text of a signature error quotes the request, so only its name is kept.
        logger.warning("Mechanical Turk answered %s with %s", operation, code)
        if code in PASSING_ERRORS or error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
            raise UnavailableError("Mechanical Turk is busy or down.") from None
        raise UnavailableError(
            "Mechanical Turk does not accept the AWS keys. Set valid ones, and restart."
        ) from None
    except BotoCoreError:
        raise UnavailableError("Mechanical Turk did not answer.") from None


@cache
def _client(endpoint: str, key_id: str, secret: str, retry: bool) -> Any:
    import boto3
    from botocore.config import Config

    config = Config(
        connect_timeout=TIMEOUT_S,
        read_timeout=TIMEOUT_S,
        retries={"mode": "standard", "total_max_attempts": 3 if retry else 1},
    )
    session = boto3.Session(key_id, secret, region_name="us-east-1")
    return session.client("mturk", endpoint_url=endpoint, config=config)
