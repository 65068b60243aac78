"""Two ways to be an annotator in a test: through the editor in a browser, or by its requests alone."""

import json
import re
import secrets
from datetime import timedelta

from django.db.models import F
from django.test import Client
from playwright.sync_api import expect

from annotator.work.models import Assignment
from tests.support.videos import READ_NUMBER_JS

ANSWERS = {"touched": "Yes", "clarity": "Obvious", "description": "a red kettle"}


def mark(start_ms, end_ms, **answers):
    """A mark of the engagement preset's label."""
    return labelled("engaged", start_ms, end_ms, **answers or ANSWERS) | {"id": str(start_ms)}


def labelled(label, start_ms, end_ms=None, **answers):
    """A mark of the given label. Without an end, it is a point."""
    times = {"start_ms": start_ms, "end_ms": end_ms or start_ms}
    return {"id": f"{label}{start_ms}", "label": label, **times, "answers": answers}


def let_time_pass(**duration):
    """Makes every assignment older by this much."""
    ago = timedelta(**duration)
    Assignment.objects.update(created_at=F("created_at") - ago, touched_at=F("touched_at") - ago)


def page_data(html):
    found = re.search(r'<script id="data" type="application/json">(.*?)</script>', html)
    return json.loads(found[1]) if found else {}


class Tab:
    """One browser tab's requests. `task` is None where the link leads to no chunk."""

    def __init__(self, path, begin=True, **client_defaults):
        self.client = Client(enforce_csrf_checks=True, **client_defaults)
        self.writer, self.sequence = secrets.token_hex(4), 0
        send = self.client.post if begin else self.client.get
        self.page = send(path, {"consent": "on"}, follow=True)
        data = page_data(self.page.text)
        self.task, self.home = data.get("task"), data.get("home")

    @property
    def assignment(self):
        return Assignment.objects.get(pk=self.task["url"].split("/")[-2])

    def post(self, action, body):
        return self.client.post(self.task["url"] + action, body, content_type="application/json")

    def draft(self, marks=(), **changes):
        self.sequence += 1
        body = {
            "marks": list(marks),
            "open_ms": None,
            "watched": [],
            "active_ms": 0,
            "base": self.task["draft"],
        }
        return body | {"writer": self.writer, "sequence": self.sequence} | changes

    def save(self, marks=(), **changes):
        return self.post("save", self.draft(marks, **changes))

    def submit(self, marks=(), **changes):
        """Submits as if the whole clip had been watched. `marks` are in the video's time."""
        Assignment.objects.filter(pk=self.assignment.pk).update(
            created_at=F("created_at") - timedelta(hours=1)
        )
        watched = [{edge: self.task["clip"][edge] for edge in ("start_ms", "end_ms")}]
        return self.post(
            "submit", self.draft(marks, **{"watched": watched, "nothing_here": not marks} | changes)
        )

    def finish(self, marks=()):
        """Submits, goes on to the next task, and returns the server's answer."""
        response = self.submit(marks)
        assert response.status_code == 200, response.text
        self.task = response.json()["next"]
        return response.json()


class EditorPage:
    """Works the editor in a Playwright page or frame. Times and frames are the whole video's."""

    def __init__(self, page):
        self.page = page

    def part(self, name):
        return self.page.locator(f'[data-part="{name}"]')

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def begin(self, url=None):
        if url:
            self.page.goto(url)
        if self.page.locator("[name=consent]").count():
            self.page.locator("[name=consent]").check()
        self.button("Begin").click()
        return self.ready()

    def ready(self):
        """Waits until the picture stands still."""
        self.part("video").evaluate(
            """async video => {
              const refresh = () => new Promise(requestAnimationFrame);
              do await refresh().then(refresh).then(refresh); while (video.readyState < 2 || video.seeking);
            }"""
        )
        return self

    def press(self, *keys):
        keyboard = getattr(self.page, "page", self.page).keyboard
        for key in keys:
            keyboard.press(key)

    def seek(self, frame):
        self.part("slider").fill(str(frame))

    def mark(self, start_s, end_s, fps=15, answer=True):
        self.seek(round(start_s * fps))
        self.button("Start").click()
        self.seek(round(end_s * fps) - 1)
        self.button("End").click()
        if answer:
            self.answer()

    def answer(self):
        """The first choice, or a few words, for each question on the chosen interval."""
        for question in self.part("questions").locator("fieldset").all():
            question.get_by_role("radio").first.click()
        for field in self.part("questions").get_by_role("textbox").all():
            field.fill(ANSWERS["description"])
            field.press("Enter")

    def watch(self):
        """Plays the clip through at double speed, in real time: for long clips turn `must_watch` off."""
        while self.part("speed").inner_text() != "2×":
            self.button("Faster").click()
        self.button("Rewind").click()
        self.button("Play").click()
        expect(self.button("Play")).to_be_visible(timeout=120_000)

    def submit(self):
        """Submits, and goes on to the next chunk. Returns whether there is one."""
        if self.part("nothing").is_visible():
            self.part("nothing-box").check()
        self.button("Submit").click()
        expect(self.page.locator("dialog[open], body:not(:has(.editor))")).to_be_visible(timeout=15_000)
        if not self.button("Next chunk").count():
            return False
        self.button("Next chunk").click()
        self.ready()
        return True

    def saved(self):
        expect(self.part("save-state")).to_have_text("Saved", timeout=15_000)

    @property
    def frame(self):
        """The frame that the editor says it is on."""
        return int(self.part("frame").inner_text())

    @property
    def pictured(self):
        """The number that a numbered test video shows."""
        return self.ready().part("video").evaluate(READ_NUMBER_JS)

    @property
    def cards(self):
        return self.part("cards").locator('[data-part="times"]')

    def point(self, ms, clip=(8000, 18_000), lane=None):
        """Where a time lies while the timeline shows the whole clip: in a lane, or the only row."""
        box = self.part("canvas").bounding_box()
        label_width = 120 if self.part("palette").is_visible() and box["width"] > 600 else 80
        share = (ms - clip[0]) / (clip[1] - clip[0])
        y = 40 if lane is None else 76 + 35 * lane
        return box["x"] + label_width + share * (box["width"] - label_width), box["y"] + y

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def code(self, *presses, fps=15):
        """Presses keys at times: `code((9, "w"), (11, "w"))`."""
        for time_s, key in presses:
            self.seek(round(time_s * fps))
            self.press(key)

    def coded(self):
        """The first assignment's marks on the server, as (label, start, end) in seconds."""
        self.saved()
        marks = Assignment.objects.earliest("pk").marks
        return [
            (each["label"], round(each["start_ms"] / 1000, 2), round(each["end_ms"] / 1000, 2))
            for each in marks
        ]

    def stored(self):
        """The spans in the server's copy of the first assignment, once all is saved."""
        self.saved()
        return [(each["start_ms"], each["end_ms"]) for each in Assignment.objects.earliest("pk").marks]
