"""Prolific, through its REST API (docs.prolific.com)."""

import math
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from html import escape
from typing import Any
from urllib.parse import quote, urljoin

from annotator.crowd.money import decimal_text, divided_up
from annotator.crowd.platforms import prolific_api as api
from annotator.crowd.platforms.base import (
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
    id_in,
    split_commas,
)

LIVE_SITE = "https://app.prolific.com/"
ENTRY_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
APPROVES_ITSELF_AFTER = timedelta(days=21)
PHASES = {
    "UNPUBLISHED": Phase.DRAFT,
    "SCHEDULED": Phase.SCHEDULED,
    "PAUSED": Phase.PAUSED,
    "AWAITING REVIEW": Phase.CLOSED,
    "COMPLETED": Phase.CLOSED,
}
IN_TRANSITION = ("PUBLISHING", "PROCESSING")
STATUSES = {
    "RESERVED": Status.WORKING,
    "ACTIVE": Status.WORKING,
    "AWAITING REVIEW": Status.SUBMITTED,
    "APPROVED": Status.APPROVED,
    "PARTIALLY APPROVED": Status.APPROVED,
    "REJECTED": Status.REJECTED,
    "RETURNED": Status.RETURNED,
    "SCREENED OUT": Status.RETURNED,
    "TIMED-OUT": Status.TIMED_OUT,
}
CATEGORIES = {
    Ground.NO_WORK: "NO_DATA",
    Ground.TOO_FAST: "TOO_QUICKLY",
    Ground.FAILED_CHECK: "FAILED_CHECK",
    Ground.LOW_EFFORT: "LOW_EFFORT",
}
CHOICE_FILTERS = {"countries": "current-country-of-residence", "languages": "fluent-languages"}
LOWER_BOUND_FILTERS = {"approval_rate": "approval_rate", "approvals": "approval_numbers"}


class Prolific:
    terms = Terms(
        title="Prolific",
        summary="Linger publishes the study, adds places as needed, and sends your decisions and bonuses.",
        variables=("PROLIFIC_API_TOKEN",),
        currencies=("USD", "GBP"),
        keeps_drafts=True,
        confirms_arrivals=True,
        takes_return_requests=True,
        shortest_rejection=100,
        minimum_hourly_cents={"GBP": 600, "USD": 800},
        settings=(
            Setting(
                "project", "Project id", "The last part of the project's address on Prolific.", required=True
            ),
            Setting("approval_rate", "Lowest approval rate, in percent", kind="number", default=95, most=100),
            Setting("approvals", "Fewest approved submissions", kind="number", default=10, most=10_000),
            Setting("countries", "Living in", "Such as: Ireland, Canada. Empty means anywhere."),
            Setting("languages", "Fluent in", "Such as: English, Spanish. Any one will do."),
            Setting(
                "repeats",
                "Times that one person may take part",
                "They get new chunks each time.",
                kind="number",
                default=1,
                most=100,
            ),
        ),
    )

    def quote(self, offer: Offer) -> Quote:
        workspace = api.call("GET", f"{_project_path(offer)}/")["workspace"]
        funds = api.call("GET", f"workspaces/{workspace}/balance/")
        if (currency := funds["currency_code"] or offer.currency) != offer.currency:
            raise RefusedError(f"This Prolific project pays in {currency}, not in {offer.currency}.")
        _filters(offer)
        # This gives the account's fees. The workspace's own are known only once there is a draft.
        one_place = {"reward": offer.reward_cents, "total_available_places": 1}
        cost_cents = math.ceil(api.call("POST", "study-cost-calculator/", json=one_place)["total_cost"])
        return Quote(cost_cents - offer.reward_cents, funds["available_balance"])

    def bonus_fee_cents(self, offer: Offer, bonus_cents: int) -> int:
        return divided_up(bonus_cents * offer.fee_cents, offer.reward_cents)

    def draft(self, offer: Offer) -> str:
        name = f"linger-{offer.key}"
        for study in api.results(f"{_project_path(offer)}/studies/"):
            if study.get("internal_name") == name:
                return study["id"]
        return api.call_once("POST", "studies/", json={**_study(offer), "internal_name": name})["id"]

    def drafted_fee_cents(self, offer: Offer) -> int:
        study = _remote_study(offer)
        if study["status"] != "UNPUBLISHED":
            return offer.fee_cents
        if (study["reward"], study["total_available_places"]) != (offer.reward_cents, offer.places):
            raise RefusedError(
                "The draft's reward or places were changed on Prolific. Change them back there."
            )
        return divided_up(math.floor(study["total_cost"]), offer.places) - offer.reward_cents

    def find(self, offer: Offer) -> str:
        return offer.remote_id  # a study is published by its id

    def publish(self, offer: Offer) -> str:
        self._transition(offer, {Phase.DRAFT: "PUBLISH", Phase.PAUSED: "START", Phase.CLOSED: "START"})
        return offer.remote_id

    def pause(self, offer: Offer) -> None:
        self._transition(offer, {Phase.OPEN: "PAUSE"})

    def stop(self, offer: Offer) -> None:
        self._transition(offer, {Phase.OPEN: "STOP", Phase.PAUSED: "STOP", Phase.SCHEDULED: "CANCEL_PUBLISH"})

    def _transition(self, offer: Offer, actions: Mapping[Phase, str]) -> None:
        status = _remote_study(offer)["status"]
        if action := actions.get(PHASES.get(status, Phase.OPEN)):
            # Prolific would refuse the request now, and then open the study anyway.
            if status in IN_TRANSITION:
                raise UnavailableError("Prolific is still opening the study.")
            api.call_once("POST", f"studies/{offer.remote_id}/transition/", json={"action": action})

    def set_places(self, offer: Offer) -> None:
        if self.offer_state(offer).places < offer.places:
            api.call_once(
                "PATCH", f"studies/{offer.remote_id}/", json={"total_available_places": offer.places}
            )

    def offer_state(self, offer: Offer) -> OfferState:
        study = _remote_study(offer)
        return OfferState(PHASES.get(study["status"], Phase.OPEN), study["total_available_places"])

    def read_arrival(self, offer: Offer, query: Mapping[str, str]) -> Participation:
        return Participation(id_in(query, "SESSION_ID"), id_in(query, "PROLIFIC_PID"))

    def farewell(self, offer: Offer, participation: Participation) -> Farewell:
        site = LIVE_SITE if api.base_url() == api.LIVE_URL else api.base_url()
        code = offer.completion_code
        return Farewell(code=code, url=urljoin(site, f"/submissions/complete?cc={code}"))

    def reports(self, offer: Offer) -> Iterator[Report]:
        for row in api.results("submissions/", study=offer.remote_id):
            yield _report(row, row["participant_id"])

    def report(self, offer: Offer, participation: Participation) -> Report | None:
        try:
            row = api.call("GET", _submission_path(participation))
        except api.NotFoundError:
            return None
        if (row["study_id"], row["participant"]) != (offer.remote_id, participation.participant_id):
            return None
        return _report(row, row["participant"])

    def approve(self, participation: Participation) -> None:
        api.call("POST", f"{_submission_path(participation)}transition/", json={"action": "APPROVE"})

    def reject(self, participation: Participation, ground: Ground, message: str) -> None:
        rejection = {"action": "REJECT", "message": message, "rejection_category": CATEGORIES[ground]}
        api.call("POST", f"{_submission_path(participation)}transition/", json=rejection)

    def ask_to_return(self, participation: Participation, message: str) -> None:
        path = _submission_path(participation)
        if not api.call("GET", path).get("return_requested"):
            api.call_once("POST", f"{path}request-return/", json={"request_return_reasons": [message]})

    def set_excluded(self, offer: Offer, participant_id: str, excluded: bool) -> None:
        """Do nothing: a published study's filters cannot change, so Linger turns the person away itself."""

    def bonuses_cents(self, participation: Participation) -> list[int]:
        paid = api.call("GET", _submission_path(participation)).get("bonus_payments") or []
        return [round(cents) for cents in paid]

    def send_bonus(
        self, offer: Offer, participation: Participation, cents: int, message: str, key: str
    ) -> None:
        # This is the only call in which Prolific takes pounds or dollars, not cents.
        order = {
            "study_id": offer.remote_id,
            "csv_bonuses": f"{participation.submission_id},{decimal_text(cents)}",
        }
        batch = api.call("POST", "submissions/bonus-payments/", json=order)
        api.pay_once(f"bulk-bonus-payments/{batch['id']}/pay/")


def _remote_study(offer: Offer) -> dict[str, Any]:
    return api.call("GET", f"studies/{offer.remote_id}/")


def _project_path(offer: Offer) -> str:
    return f"projects/{quote(offer.settings['project'], safe='')}"


def _submission_path(participation: Participation) -> str:
    return f"submissions/{participation.submission_id}/"


def _study(offer: Offer) -> dict[str, Any]:
    code = {
        "code": offer.completion_code,
        "code_type": "COMPLETED",
        "actions": [{"action": "MANUALLY_REVIEW"}],
    }
    return {
        "name": offer.title,
        "description": "".join(f"<p>{escape(line)}</p>" for line in offer.description.splitlines() if line),
        "project": offer.settings["project"],
        "external_study_url": offer.entry_url + ENTRY_QUERY,
        "prolific_id_option": "url_parameters",
        "completion_codes": [code],
        "total_available_places": offer.places,
        "estimated_completion_time": offer.minutes,
        "maximum_allowed_time": offer.allowed_minutes,
        "reward": offer.reward_cents,
        "device_compatibility": ["desktop", "tablet"],
        "submissions_config": {"max_submissions_per_participant": offer.settings.get("repeats") or 1},
        "filters": _filters(offer),
    }


def _filters(offer: Offer) -> list[dict[str, Any]]:
    filters: list[dict[str, Any]] = [
        {"filter_id": filter_id, "selected_range": {"lower": lower}}
        for setting, filter_id in LOWER_BOUND_FILTERS.items()
        if (lower := offer.settings.get(setting))
    ]
    filters += [
        {"filter_id": filter_id, "selected_values": _choice_ids(filter_id, names)}
        for setting, filter_id in CHOICE_FILTERS.items()
        if (names := split_commas(offer.settings.get(setting, "")))
    ]
    if offer.excluded:
        filters.append({"filter_id": "custom_blocklist", "selected_values": list(offer.excluded)})
    return filters


def _choice_ids(filter_id: str, names: list[str]) -> list[str]:
    ids = {
        name.casefold(): choice_id
        for row in api.call("GET", "filters/")["results"]
        if row["filter_id"] == filter_id
        for choice_id, name in row["choices"].items()
    }
    if unknown := [name for name in names if name.casefold() not in ids]:
        raise RefusedError(f"Prolific does not know “{unknown[0]}”. Spell it as Prolific's own filters do.")
    return [ids[name.casefold()] for name in names]


def _report(row: Mapping[str, Any], participant_id: str) -> Report:
    participation, status = (
        Participation(row["id"], participant_id),
        STATUSES.get(row["status"], Status.UNKNOWN),
    )
    if status != Status.SUBMITTED or not row.get("completed_at"):
        return Report(participation, status)
    completed_at = datetime.fromisoformat(row["completed_at"])
    return Report(
        participation, status, completed_at.replace(tzinfo=completed_at.tzinfo or UTC) + APPROVES_ITSELF_AFTER
    )
