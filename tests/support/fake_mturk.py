"""A stand-in for Mechanical Turk: the requester API, and a site that shows the HIT in a frame."""

import re
from decimal import Decimal
from html import escape
from urllib.parse import parse_qsl, urlencode

from defusedxml import ElementTree

from tests.support.fake_platform import FakePlatform, Paid, new_id, require

KEY_ID = "dummy-key-id"
SECRET = "dummy-aws-secret"
NAMESPACE = (
    "{http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd}"
)
DAY_S = 86_400
LONGEST = {
    "Title": 128,
    "Description": 2000,
    "Keywords": 1000,
    "RequesterAnnotation": 255,
    "Question": 65_535,
}
SYSTEM_TYPES = {"000000000000000000L0", "00000000000000000040", "00000000000000000071"}


def cents_in(amount):
    require(re.fullmatch(r"\d+(\.\d{1,2})?", amount), f"{amount} is not an amount.")
    return int(Decimal(amount) * 100)


class FakeMTurk(FakePlatform):
    def __init__(self):
        super().__init__()
        self.hits, self.assignments, self.types, self.bonuses = {}, {}, {}, []
        self.holders = set()
        self.sends_empty_pages = False
        self.framed_url = ""
        self._tokens, self._left_ids = {}, []
        self.environment = {
            "MTURK_ENDPOINT_URL": self.origin,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    @property
    def hit(self):
        (hit,) = self.hits.values()
        return hit

    # What workers do

    def preview_url(self):
        query = {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE", "hitId": self.hit["HITId"]}
        return f"{self.hit['url']}?{urlencode(query)}"

    def may_accept(self, worker):
        barred = [
            row["QualificationTypeId"]
            for row in self.hit["QualificationRequirements"]
            if row["Comparator"] == "DoesNotExist"
        ]
        return (
            self.hit["Expiration"] > self.now.timestamp()
            and len(self.assignments) < self.hit["MaxAssignments"]
            and all(row["WorkerId"] != worker for row in self.assignments.values())
            and not any((type_id, worker) in self.holders for type_id in barred)
        )

    def accept(self, worker):
        """Takes a place, with a leaver's id if there is one. Gives the id and the frame's address."""
        assert self.may_accept(worker)
        key = self._left_ids.pop() if self._left_ids else new_id().upper()
        ids = {"AssignmentId": key, "WorkerId": worker, "HITId": self.hit["HITId"]}
        self.assignments[key] = ids | {"AcceptTime": self.now.timestamp()}
        query = {"assignmentId": key, "hitId": ids["HITId"], "workerId": worker, "turkSubmitTo": self.origin}
        return key, f"{self.hit['url']}?{urlencode(query)}"

    def complete(self, key):
        delay_s = self.hit["AutoApprovalDelayInSeconds"]
        self.assignments[key].update(
            AssignmentStatus="Submitted", AutoApprovalTime=self.now.timestamp() + delay_s
        )

    def give_back(self, key):
        del self.assignments[key]
        self._left_ids.append(key)

    def pass_time(self):
        now = self.now.timestamp()
        for key, row in list(self.assignments.items()):
            status = row.get("AssignmentStatus")
            if not status and now > row["AcceptTime"] + self.hit["AssignmentDurationInSeconds"]:
                self.give_back(key)
            if status == "Submitted" and now > row["AutoApprovalTime"]:
                self.approve_assignment({"AssignmentId": key})

    def _site(self, request):
        if request.path == "/mturk/externalSubmit":
            form = dict(parse_qsl(request.body.decode()))
            require(request.method == "POST" and len(form) > 1, "The form needs a field besides the id.")
            require(
                request.headers.get("Sec-Fetch-Dest", "iframe") == "iframe", "Post from inside the frame."
            )
            require(form.get("assignmentId") in self.assignments, "No such assignment.")
            self.complete(form["assignmentId"])
            return "<h1>HIT submitted</h1>"
        sandbox = "allow-forms allow-scripts allow-same-origin"
        return f'<iframe src="{escape(self.framed_url)}" sandbox="{sandbox}" width=1300 height=768></iframe>'

    # The API

    def name_of(self, request):
        return request.headers.get("X-Amz-Target", request.path).rpartition(".")[2]

    def error_body(self, error):
        kinds = {400: "RequestError", 403: "UnrecognizedClientException", 429: "ThrottlingException"}
        return {"__type": kinds.get(error.status, "ServiceFault"), "Message": error.detail}

    def answer(self, request):
        if "X-Amz-Target" not in request.headers:
            return 200, self._site(request)
        require(f"Credential={KEY_ID}/" in request.headers["Authorization"], "Invalid key.", 403)
        operation = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self.name_of(request)).lower()
        token = request.json.get("UniqueRequestToken")
        require(len(token or "") <= 64, "The token is too long.")
        require(self._tokens.get(token, 0) < self.now.timestamp() - DAY_S, f"{token} was already used.")
        body = getattr(self, operation)(request.json) or {}
        if token:
            self._tokens[token] = self.now.timestamp()
        return 200, body

    def _page(self, given, name, rows):
        size = given.get("MaxResults", 10)
        require(size <= 100, "At most 100 results a page.")
        if self.sends_empty_pages and "NextToken" not in given:
            return {name: [], "NextToken": "0"}
        start = int(given.get("NextToken", 0))
        page = rows[start : start + size]
        return {name: page} | ({"NextToken": str(start + size)} if page else {})

    def _hit(self, given):
        require(given["HITId"] in self.hits, "No such HIT.")
        return self.hits[given["HITId"]]

    def _submitted(self, given):
        row = self.assignments.get(given["AssignmentId"], {})
        require("AssignmentStatus" in row, "No such assignment has been submitted.")
        return row

    def _undecided(self, given):
        row = self._submitted(given)
        require(row["AssignmentStatus"] == "Submitted", "This operation needs the status Submitted.")
        return row

    def _spend_on_places(self, hit, places):
        self.spend(cents_in(hit["Reward"]) * places * (140 if hit["MaxAssignments"] >= 10 else 120) // 100)

    def get_account_balance(self, given):
        return {"AvailableBalance": f"{self.balance_cents / 100:.2f}"}

    def create_hit(self, hit):
        for name, longest in LONGEST.items():
            require(len(hit.get(name, "")) <= longest, f"{name} is too long.")
        for name in ("AssignmentDurationInSeconds", "LifetimeInSeconds"):
            require(30 <= hit[name] <= 365 * DAY_S, f"{name} is out of range.")
        require(hit["AutoApprovalDelayInSeconds"] <= 30 * DAY_S, "The delay is too long.")
        type_ids = [row["QualificationTypeId"] for row in hit["QualificationRequirements"]]
        require(
            len(type_ids) <= 10 and set(type_ids) <= SYSTEM_TYPES | set(self.types), "Bad qualifications."
        )
        question = ElementTree.fromstring(hit["Question"])
        url = question.findtext(f"{NAMESPACE}ExternalURL", "")
        require(url.startswith("https://"), "The ExternalURL must use HTTPS.")
        require(question.findtext(f"{NAMESPACE}FrameHeight", "").isdigit(), "FrameHeight must be a number.")
        self._spend_on_places(hit, hit["MaxAssignments"])
        hit.update(
            HITId=new_id().upper(), url=url, Expiration=self.now.timestamp() + hit["LifetimeInSeconds"]
        )
        self.hits[hit["HITId"]] = hit
        return {"HIT": hit}

    def get_hit(self, given):
        return {"HIT": self._hit(given)}

    def list_hits(self, given):
        return self._page(given, "HITs", list(self.hits.values()))

    def update_expiration_for_hit(self, given):
        self._hit(given)["Expiration"] = given["ExpireAt"]

    def create_additional_assignments_for_hit(self, given):
        hit, more = self._hit(given), given["NumberOfAdditionalAssignments"]
        require(
            not hit["MaxAssignments"] < 10 <= hit["MaxAssignments"] + more,
            "InvalidMaximumAssignmentsIncrease",
        )
        self._spend_on_places(hit, more)
        hit["MaxAssignments"] += more

    def list_assignments_for_hit(self, given):
        self._hit(given)
        return self._page(
            given, "Assignments", [a for a in self.assignments.values() if "AssignmentStatus" in a]
        )

    def get_assignment(self, given):
        return {"Assignment": self._submitted(given)}

    def approve_assignment(self, given):
        row = self._undecided(given)
        row["AssignmentStatus"] = "Approved"
        self.ledger.append(Paid(row["WorkerId"], "reward", cents_in(self._hit(row)["Reward"])))

    def reject_assignment(self, given):
        require(0 < len(given["RequesterFeedback"]) <= 1024, "Give feedback of at most 1,024 characters.")
        self._undecided(given)["AssignmentStatus"] = "Rejected"

    def send_bonus(self, given):
        require(
            self._submitted(given)["WorkerId"] == given["WorkerId"], "That is another worker's assignment."
        )
        require(given["Reason"], "Give a reason.")
        cents = cents_in(given["BonusAmount"])
        self.spend(cents + max(1, cents // 5))
        self.bonuses.append(given)
        self.ledger.append(Paid(given["WorkerId"], "bonus", cents))

    def list_bonus_payments(self, given):
        rows = [row for row in self.bonuses if row["AssignmentId"] == given["AssignmentId"]]
        return self._page(given, "BonusPayments", rows)

    def create_qualification_type(self, given):
        require(all(row["Name"] != given["Name"] for row in self.types.values()), "The name is taken.")
        given["QualificationTypeId"] = new_id().upper()
        self.types[given["QualificationTypeId"]] = given
        return {"QualificationType": given}

    def list_qualification_types(self, given):
        return self._page(given, "QualificationTypes", list(self.types.values()))

    def associate_qualification_with_worker(self, given):
        require(given["QualificationTypeId"] in self.types, "No such qualification.")
        assert given.get("SendNotification") is False, "the worker would get an email"
        self.holders.add((given["QualificationTypeId"], given["WorkerId"]))

    def disassociate_qualification_from_worker(self, given):
        holder = given["QualificationTypeId"], given["WorkerId"]
        require(holder in self.holders, "The worker does not hold it.")
        self.holders.remove(holder)
