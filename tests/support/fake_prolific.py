"""A stand-in for Prolific that keeps state and enforces the limits in Prolific's documentation."""

import math
import re
from datetime import timedelta
from decimal import Decimal

from tests.support.fake_platform import ApiError, FakePlatform, Paid, new_id, require

TOKEN = "dummy-prolific-token"
PROJECT = "project1"
REQUIRED = [
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
    "completion_codes",
]
CHOICES = {
    "current-country-of-residence": {"0": "United Kingdom", "1": "United States", "2": "Ireland"},
    "fluent-languages": {"19": "English"},
}
OTHER_FILTERS = {"approval_rate", "approval_numbers", "custom_blocklist"}
CATEGORIES = {"TOO_QUICKLY", "FAILED_CHECK", "LOW_EFFORT", "NO_DATA", "OTHER"}
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "AWAITING REVIEW",
    ("PAUSED", "STOP"): "AWAITING REVIEW",
    ("SCHEDULED", "CANCEL_PUBLISH"): "UNPUBLISHED",
}


class FakeProlific(FakePlatform):
    def __init__(self):
        super().__init__()
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.currency = "USD"
        self.pays_bonuses_at_once = True
        self.links_past_the_end = False
        self.sends_links = self.wraps_errors = True
        self.account_fee = self.workspace_fee = 1 / 3
        self._bonuses_to_pay = []
        self.environment = {"PROLIFIC_API_URL": f"{self.origin}/api/v1/", "PROLIFIC_API_TOKEN": TOKEN}

    @property
    def study(self):
        (study,) = self.studies.values()
        return study

    # What participants do

    def accept(self, participant):
        """Takes a place. Gives the submission's id and the address that the participant is sent to."""
        study = self.study
        taken = self._taken(study)
        assert study["status"] == "ACTIVE"
        assert len(taken) < study["total_available_places"], "no place is free"
        repeats = study.get("submissions_config", {}).get("max_submissions_per_participant", 1)
        assert sum(row["participant"] == participant for row in taken) < repeats
        row = {"id": new_id(), "participant": participant, "study_id": study["id"], "status": "ACTIVE"}
        self.submissions[row["id"]] = row | {"started": self.now, "bonus_payments": []}
        url = study["external_study_url"]
        for name, value in (
            ("PROLIFIC_PID", participant),
            ("STUDY_ID", study["id"]),
            ("SESSION_ID", row["id"]),
        ):
            url = url.replace("{{%" + name + "%}}", value)
        return row["id"], url

    def complete(self, submission_id, code="NOCODE"):
        row = self.submissions[submission_id]
        if row["status"] == "ACTIVE":
            row.update(status="AWAITING REVIEW", entered_code=code, completed=self.now)
        study = self.studies[row["study_id"]]
        done = [row for row in self._taken(study) if row["status"] != "ACTIVE"]
        if len(done) >= study["total_available_places"] and study["status"] != "AWAITING REVIEW":
            study.update(status="AWAITING REVIEW", full=True)

    def give_back(self, submission_id):
        self._free(self.submissions[submission_id], "RETURNED")

    def pass_time(self):
        for row in self.submissions.values():
            allowed = timedelta(minutes=self.studies[row["study_id"]]["maximum_allowed_time"])
            if row["status"] == "ACTIVE" and self.now > row["started"] + allowed:
                self._free(row, "TIMED-OUT")
            if row["status"] == "AWAITING REVIEW" and self.now > row["completed"] + timedelta(days=21):
                self.approve(row["id"])
        while self._bonuses_to_pay:
            row, cents = self._bonuses_to_pay.pop()
            row["bonus_payments"].append(cents)
            self.ledger.append(Paid(row["participant"], "bonus", cents))

    def approve(self, submission_id):
        row = self.submissions[submission_id]
        row["status"] = "APPROVED"
        self.ledger.append(Paid(row["participant"], "reward", self.studies[row["study_id"]]["reward"]))

    def _taken(self, study):
        holding = ("ACTIVE", "AWAITING REVIEW", "APPROVED")
        return [
            s for s in self.submissions.values() if s["study_id"] == study["id"] and s["status"] in holding
        ]

    def _free(self, row, status):
        row["status"] = status
        study = self.studies[row["study_id"]]
        if study.pop("full", False):  # a study that had filled up does not start again by itself
            study["status"] = "PAUSED"

    def _with_fee(self, cents):
        return cents + cents * self.workspace_fee

    def _study(self, request, key):
        study = self._find(self.studies, key)
        return study | {"total_cost": self._with_fee(study["reward"] * study["total_available_places"])}

    # The API

    def name_of(self, request):
        return f"{request.method} {request.path.removeprefix('/api/v1/')}"

    def error_body(self, error):
        if not self.wraps_errors:
            return {"message": "Error", "detail": error.detail}
        return {"error": {"status": error.status, "error_code": 0, "title": "Error", "detail": error.detail}}

    def answer(self, request):
        if request.path == "/submissions/complete":
            for row in self.submissions.values():  # stands in for the participant's session
                self.complete(row["id"], request.query["cc"])
            return 200, "<h1>Submission received</h1>"
        given = request.headers.get("Authorization")
        require(given == f"Token {TOKEN}", f"Invalid credentials: {given}", 401)
        routes = {
            f"GET projects/{PROJECT}/": lambda _: {"id": PROJECT, "workspace": "workspace1"},
            f"GET projects/{PROJECT}/studies/": lambda _: self._page(request, list(self.studies.values())),
            "GET workspaces/workspace1/balance/": self._balance,
            "GET filters/": lambda _: {
                "results": [{"filter_id": k, "choices": v} for k, v in CHOICES.items()]
            },
            "POST study-cost-calculator/": self._cost,
            "POST studies/": self._create,
            r"GET studies/(\w+)/": self._study,
            r"PATCH studies/(\w+)/": self._patch,
            r"POST studies/(\w+)/transition/": self._transition,
            "GET submissions/": self._list,
            "POST submissions/bonus-payments/": self._set_up_bonuses,
            r"GET submissions/(\w+)/": lambda _, key: self._detail(self._find(self.submissions, key)),
            r"POST submissions/(\w+)/transition/": self._decide,
            r"POST submissions/(\w+)/request-return/": self._request_return,
            r"POST bulk-bonus-payments/(\w+)/pay/": self._pay,
        }
        for pattern, handler in routes.items():
            if match := re.fullmatch(pattern, self.name_of(request)):
                return 202 if handler == self._pay else 200, handler(request, *match.groups())
        raise ApiError("Not found.", 404)

    def _find(self, rows, key):
        require(key in rows, "Not found.", 404)
        return rows[key]

    def _page(self, request, rows):
        page, size = int(request.query.get("page", 1)), int(request.query.get("page_size", 20))
        require(page == 1 or (page - 1) * size < len(rows), "Invalid page.", 404)
        more = page * size < len(rows) + self.links_past_the_end
        link = f"{self.origin}{request.path}?page={page + 1}" if more else None
        links = {"_links": {"next": {"href": link}}} if self.sends_links else {}
        return {"results": rows[(page - 1) * size : page * size], **links}

    def _balance(self, request):
        return {"currency_code": self.currency, "available_balance": int(self.balance_cents)}

    def _cost(self, request):
        require("workspace_id" not in request.json, {"workspace_id": ["Unknown field."]})
        cents = request.json["reward"] * request.json["total_available_places"]
        return {"total_cost": cents + cents * self.account_fee}

    def _create(self, request):
        study = request.json
        missing = {name: ["This field is required."] for name in REQUIRED if not study.get(name)}
        require(not missing, missing)
        require(isinstance(study["reward"], int), {"reward": ["A valid integer is required."]})
        minutes = study["estimated_completion_time"]
        lowest = {"USD": 800, "GBP": 600}[self.currency]
        require(study["reward"] * 60 / minutes >= lowest, {"reward": ["Below the minimum hourly reward."]})
        least = 2 + 2 * minutes + 2 * math.sqrt(minutes)
        require(study.setdefault("maximum_allowed_time", least) >= least, "The allowed time is too short.")
        for chosen in study.get("filters", []):
            known = CHOICES.get(chosen["filter_id"])
            require(known or chosen["filter_id"] in OTHER_FILTERS, "Unknown filter.")
            require(not known or set(chosen["selected_values"]) <= set(known), "Unknown choice.")
        study.update(id=new_id(), status="UNPUBLISHED")
        self.studies[study["id"]] = study
        return study

    def _patch(self, request, key):
        study, places = self._find(self.studies, key), request.json["total_available_places"]
        if study["status"] != "UNPUBLISHED":
            require(set(request.json) == {"total_available_places"}, "A published study cannot be changed.")
            require(places >= study["total_available_places"], "Places can only be increased.")
            self.spend(self._with_fee(study["reward"] * (places - study["total_available_places"])))
        if study["status"] == "AWAITING REVIEW":
            study.update(status="ACTIVE", full=False)
        study.update(request.json)
        return study

    def _transition(self, request, key):
        study, action = self._find(self.studies, key), request.json["action"]
        require(
            (study["status"], action) in TRANSITIONS, f"Cannot {action} a study that is {study['status']}."
        )
        if action == "PUBLISH":
            self.spend(self._with_fee(study["reward"] * study["total_available_places"]))
        study.update(status=TRANSITIONS[study["status"], action], full=False)
        return study

    def _detail(self, row):
        completed_at = row["completed"].strftime("%Y-%m-%dT%H:%M:%S.%fZ") if "completed" in row else None
        shown = {name: value for name, value in row.items() if name not in ("started", "completed")}
        return shown | {"completed_at": completed_at}

    def _list(self, request):
        self._find(self.studies, request.query["study"])
        rows = [self._detail(s) for s in self.submissions.values() if s["study_id"] == request.query["study"]]
        for row in rows:  # lists and details name these differently
            row.update(participant_id=row.pop("participant"), study_code=row.pop("entered_code", None))
        return self._page(request, rows)

    def _decide(self, request, key):
        row, action = self._find(self.submissions, key), request.json["action"]
        if row["status"] != {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[action]:
            require(row["status"] == "AWAITING REVIEW", f"The submission is {row['status']}.")
            if action == "APPROVE":
                self.approve(key)
            else:
                require(len(request.json["message"]) >= 100, {"message": ["At least 100 characters."]})
                require(request.json["rejection_category"] in CATEGORIES, "Unknown category.")
                self._free(row, "REJECTED")
        return self._detail(row)

    def _request_return(self, request, key):
        require(isinstance(request.json["request_return_reasons"], list), "Give a list of reasons.")
        self._find(self.submissions, key)["return_requested"] = self.now.isoformat()
        return {}

    def _set_up_bonuses(self, request):
        lines = [line.split(",") for line in request.json["csv_bonuses"].splitlines()]
        batch = [(self._find(self.submissions, key), int(Decimal(amount) * 100)) for key, amount in lines]
        require(all(row["study_id"] == request.json["study_id"] for row, _ in batch), "Not in this study.")
        # A bonus is for a submission that has ended, however it ended: returned and timed out included.
        require(all(row["status"] not in ("RESERVED", "ACTIVE") for row, _ in batch), "It is still active.")
        self.batches[batch_id := new_id()] = batch
        return {"id": batch_id, "amount": sum(cents for _, cents in batch)}

    def _pay(self, request, key):
        """Pays again each time it is called, as Prolific does."""
        batch = self._find(self.batches, key)
        self.spend(self._with_fee(sum(cents for _, cents in batch)))
        self._bonuses_to_pay += batch
        if self.pays_bonuses_at_once:
            self.pass_time()
        return {}
