"""Any site that sends people to an address with their id in it: CloudResearch Connect, SONA and the like.

There is no API to call, so most methods do nothing.
"""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from annotator.crowd.money import divided_up
from annotator.crowd.platforms.base import (
    Farewell,
    Ground,
    Offer,
    Participation,
    Quote,
    RefusedError,
    Report,
    Setting,
    Terms,
    id_in,
)


class Link:
    terms = Terms(
        title="Link",
        summary="For CloudResearch Connect, SONA or any other site. You pay people on that site.",
        has_api=False,
        settings=(
            Setting(
                "id_parameter",
                "Name of the id in the link",
                "Connect sends participantId. For SONA, use id and end the link with ?id=%SURVEY_CODE%.",
                default="participantId",
                required=True,
                most=50,
            ),
            Setting(
                "code",
                "Completion code",
                "People get this when they finish. If you leave it empty, Linger makes one.",
                most=50,
            ),
            Setting(
                "redirect_url",
                "Completion address",
                "People go there when they finish. Linger replaces {id} in it with their id.",
                kind="url",
            ),
            Setting("fee_percent", "The site's fee, in percent", kind="number", default=0, most=100),
        ),
    )

    def quote(self, offer: Offer) -> Quote:
        if not re.fullmatch(r"[\w.-]+", offer.settings["id_parameter"], re.ASCII):
            raise RefusedError("Give only the name of the id, such as participantId, without ? or =.")
        return Quote(self.bonus_fee_cents(offer, offer.reward_cents))

    def bonus_fee_cents(self, offer: Offer, bonus_cents: int) -> int:
        return divided_up(bonus_cents * (offer.settings.get("fee_percent") or 0), 100)

    def read_arrival(self, offer: Offer, query: Mapping[str, str]) -> Participation:
        return Participation("", id_in(query, offer.settings["id_parameter"]))

    def farewell(self, offer: Offer, participation: Participation) -> Farewell:
        if url := offer.settings.get("redirect_url"):
            return Farewell(url=url.replace("{id}", quote(participation.participant_id, safe="")))
        return Farewell(code=offer.settings.get("code") or offer.completion_code)

    def draft(self, offer: Offer) -> str:
        return ""

    def drafted_fee_cents(self, offer: Offer) -> int:
        return offer.fee_cents

    def find(self, offer: Offer) -> str:
        return ""

    def publish(self, offer: Offer) -> str:
        return ""

    def reports(self, offer: Offer) -> Iterator[Report]:
        return iter(())

    def bonuses_cents(self, participation: Participation) -> list[int]:
        return []

    def pause(self, offer: Offer) -> None: ...

    def stop(self, offer: Offer) -> None: ...

    def set_places(self, offer: Offer) -> None: ...

    def offer_state(self, offer: Offer) -> None: ...

    def report(self, offer: Offer, participation: Participation) -> None: ...

    def approve(self, participation: Participation) -> None: ...

    def reject(self, participation: Participation, ground: Ground, message: str) -> None: ...

    def ask_to_return(self, participation: Participation, message: str) -> None: ...

    def set_excluded(self, offer: Offer, participant_id: str, excluded: bool) -> None: ...

    def send_bonus(
        self, offer: Offer, participation: Participation, cents: int, message: str, key: str
    ) -> None:
        raise RefusedError("Linger cannot pay people who came by a link. Pay them where you found them.")
