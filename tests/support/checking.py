"""Someone at the Check page, without a browser."""

from engine.intervals import Intervals
from tests.support.cast import run_jobs


def set_checking(owner, study, **changes):
    answer = owner.patch(f"/api/studies/{study.pk}/checking/", changes, format="json")
    run_jobs()
    return answer


def standing(owner, study):
    run_jobs()
    return owner.get(f"/api/studies/{study.pk}/checking/").json()["milestones"][-1]


class Person:
    def __init__(self, client, next_url):
        self.client, self.next_url = client, next_url

    @classmethod
    def owning(cls, owner, study):
        return cls(owner, f"/api/studies/{study.pk}/checks/next/")

    def take(self):
        return self.client.post(self.next_url).json()["stretches"]

    def answer(self, stretch, marked_s=None, label="engaged", **fields):
        """Accepts the suggestion, or marks what lies in the stretch of `marked_s`."""
        marks = stretch["marks"]
        if marked_s is not None:
            marked = Intervals((round(1000 * start), round(1000 * end)) for start, end in marked_s)
            inside = marked & Intervals([(stretch["start_ms"], stretch["end_ms"])])
            marks = [{"label": label, **stretch._asdict()} for stretch in inside]
        sent = {"labels": [label], "marks": marks, "active_ms": 6000} | fields
        return self.client.post(stretch["url"], sent, format="json")

    def check(self, count, marked_s=None):
        """Answer stretches, running the jobs in between. Returns those that were answered."""
        done = []
        while len(done) < count and (stretches := self.take()):
            assert self.answer(stretches[0], marked_s).status_code == 200
            done.append(stretches[0])
            run_jobs()
        return done
