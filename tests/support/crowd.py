"""A researcher who recruits, and the people who come, all through the pages."""

import csv
import io
from datetime import timedelta
from urllib.parse import urlsplit

from django.db.models import F
from django.test import Client, override_settings
from django.urls import reverse
from django.utils import timezone

from annotator.crowd.jobs import request_sync
from annotator.crowd.models import Entry, Recruitment, Submission
from tests.support.cast import run_jobs
from tests.support.editor import Tab, mark
from tests.support.fake_prolific import PROJECT
from tests.support.forms import form_on

PUBLIC_URL = "https://linger.test"
FORM = {
    "title": "Mark a walk",
    "description": "Watch and mark.",
    "clips": 1,
    "reading_minutes": 1,
    "reward": "3.00",
    "currency": "USD",
    "places": 3,
    "project": PROJECT,
    "id_parameter": "participantId",
}
LONG_REASON = "The marks have nothing to do with the video. " * 3


def allow_spending(client):
    client.user.may_spend = True
    client.user.save()


def propose(client, study, platform, **form):
    return client.post(reverse("crowd:new", args=[study.pk, platform]), FORM | form, follow=True)


def act(client, recruitment, action, **form):
    url = reverse("crowd:recruitment", args=[recruitment.study_id, recruitment.pk])
    return client.post(url, {"action": action, **form}, follow=True)


def recruit(client, study, platform, cap="1000", **form):
    """A launched recruitment."""
    allow_spending(client)
    with override_settings(PUBLIC_URL=PUBLIC_URL):
        propose(client, study, platform, **form)
        recruitment = study.recruitments.first()
        act(client, recruitment, "launch", cap=cap)
    return sync(recruitment)


def sync(recruitment):
    """Lets the time for undoing run out, and runs the job."""
    Entry.objects.update(due_at=timezone.now())
    request_sync(recruitment)
    run_jobs()
    return Recruitment.objects.get(pk=recruitment.pk)


def age(**span):
    """Makes every arrival and payment older by this much."""
    Submission.objects.update(arrived_at=F("arrived_at") - timedelta(**span))
    Entry.objects.update(sent_at=F("sent_at") - timedelta(**span))


def local(url):
    parts = urlsplit(url)
    return f"{parts.path}?{parts.query}"


class Visitor:
    """Someone who takes a place on a fake platform or, with none, follows a link."""

    def __init__(self, name, recruitment, fake=None):
        self.name, self.recruitment, self.fake = name, recruitment, fake
        self.remote_id, url = (
            fake.accept(name) if fake else ("", f"{recruitment.entry_url}?participantId={name}")
        )
        self.path, self.browser = local(url), Client()
        self.open()

    def open(self):
        self.page = self.browser.get(self.path, follow=True)
        return self.page

    @property
    def submission(self):
        identity = self.recruitment.identity(self.name)
        return self.recruitment.submissions.get(
            remote_id=self.remote_id, ticket__annotator__identity=identity
        )

    def begin(self):
        self.tab = Tab(reverse("annotate", args=[self.submission.ticket.token]))
        return self

    def mark_clip(self, **changes):
        start_ms = self.tab.task["clip"]["start_ms"]
        answer = self.tab.submit([mark(start_ms + 1000, start_ms + 4000)], **{"active_ms": 200_000} | changes)
        assert answer.status_code == 200, answer.text
        self.tab.task = answer.json()["next"]
        return self

    def farewell(self):
        return self.tab.client.get(reverse("crowd:finish", args=[self.submission.ticket.token]), follow=True)

    def work(self, **changes):
        """Does every clip and reaches the last page, without going back to the platform."""
        self.begin()
        while self.tab.task:
            self.mark_clip(**changes)
        self.page = self.farewell()
        return self

    def hand_in(self):
        if self.fake:
            self.fake.complete(self.remote_id)
        return self


def judge(client, visitor, action, **form):
    submission = visitor.submission
    url = reverse("crowd:judge", args=[submission.recruitment.study_id, submission.key])
    return client.post(url, {"action": action, **form}, follow=True)


def give_bonus(client, visitor, amount="0.50", key="b" * 32):
    return judge(client, visitor, "bonus", amount=amount, message="Thanks", key=key)


def resolve(client, entry, action):
    url = reverse("crowd:resolve", args=[entry.submission.recruitment.study_id, entry.pk])
    return client.post(url, {"action": action}, follow=True)


def table(response):
    return list(csv.DictReader(io.StringIO(response.text)))


def recruitment_form(client, recruitment, button):
    return form_on(client, reverse("crowd:recruitment", args=[recruitment.study_id, recruitment.pk]), button)


def to_pay(client, recruitment):
    return table(recruitment_form(client, recruitment, "Download them").send())


def pay_by_hand(client, recruitment):
    """Downloads what is owed and marks it as paid. Gives the download's rows."""
    rows = to_pay(client, recruitment)
    recruitment_form(client, recruitment, "I have paid these").send()
    return rows


def page(client, study, name, *ids):
    response = client.get(reverse(f"crowd:{name}", args=[study.pk, *ids]))
    assert response.status_code == 200
    return response.text
