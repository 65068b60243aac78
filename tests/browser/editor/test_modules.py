"""The browser's interval logic and the timeline, driven as the pages that mount them do."""

import json
import subprocess
from itertools import pairwise
from operator import itemgetter
from xml.etree import ElementTree

from annotator.studies.models import Snapshot
from annotator.work.models import Assignment
from annotator.work.validation import read_draft
from tests.support.installation import ROOT

EDIT = """
import { chance, CLIP, editAtRandom, modelOf, SCHEME } from "./support.js";
const states = Array.from({ length: 100 }, (_, seed) => {
  const [model, dice] = [modelOf(SCHEME), chance(seed)];
  for (let n = 0; n < 60; n++) editAtRandom(model, dice);
  return model.state;
});
console.log(JSON.stringify([SCHEME.labels, CLIP, states]));
"""


def test_the_server_accepts_whatever_the_editor_allows(program):
    command = [program("node"), "--input-type=module", "--eval", EDIT]
    labels, clip, states = json.loads(subprocess.check_output(command, cwd=ROOT / "tests" / "js"))
    assignment = Assignment(snapshot=Snapshot(labels=labels), **clip)
    version = {"writer": "a", "sequence": 1}
    for state in states:
        draft = read_draft({**state, "watched": [], "active_ms": 0, "base": version, **version}, assignment)
        assert sorted(draft.marks, key=itemgetter("id")) == sorted(state["marks"], key=itemgetter("id"))
        assert draft.open == state["open"]


def test_a_timeline_zooms_from_hours_to_frames_and_saves_its_view_as_svg(editor):
    whole, close, tip = editor.page.evaluate(
        """async () => {
          const [{ Timeline }, { intervalRow }, { timelineSvg }] = await Promise.all(
            ["timeline", "rows", "svg"].map(name => import(`/static/js/timeline/${name}.js`)));
          const clip = { start_ms: 0, end_ms: 5 * 3600_000, fps: 15 };
          const player = Object.assign(new EventTarget(), { clip, ms: 0, endMs: 67 });
          const spans = Array.from({ length: 9000 }, (_, n) => (
            { start_ms: 2000 * n, end_ms: 2000 * n + 400, answers: { n: String(n) } }));
          const row = intervalRow({ label: "<Kim>", spans });
          const timeline = new Timeline(document.querySelector(".timeline"), player, { rows: [row] });
          const whole = timelineSvg(timeline);
          timeline.show({ start_ms: 3600_000, end_ms: 3600_000 });
          return [whole, timelineSvg(timeline), row.describe(3600_100, timeline.view)];
        }"""
    )

    def shapes(svg, tag):
        return ElementTree.fromstring(svg).findall(f".//{{*}}{tag}")

    assert {"<Kim>", "4:00:00"} <= {text.text for text in shapes(whole, "text")}
    assert len(shapes(whole, "rect")) < 100  # bars less than a pixel apart are drawn as one
    frame_ticks = [float(rect.get("x")) for rect in shapes(close, "rect") if rect.get("height") == "4"]
    assert all(after - before > 30 for before, after in pairwise(frame_ticks))
    assert len(frame_ticks) == 16
    assert tip == "<Kim>\n1:00:00.0 – 1:00:00.4 (0.4 s)\nn: 1800"
