"""The browser's interval logic and the timeline, driven as the pages that mount them do."""

from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.studies.models import Snapshot
from annotator.work.models import Assignment
from annotator.work.validation import read_draft
from engine.scheme import LabelSpec

EDIT = """async ([rules, start, edits]) => {
  const edit = await import("/static/js/editor/marks.js");
  const { frameToMs } = await import("/static/js/lib/time.js");
  const toMs = frame => Math.min(rules.end_ms, frameToMs(frame, rules.fps));
  let marks = start;
  for (const [kind, which, first, length] of edits) {
    const index = which % marks.length;
    const [start_ms, end_ms] = [first, first + length].map(toMs);
    try {
      if (kind === "add") marks = edit.add(marks, { id: edit.newId(), start_ms, end_ms, answers: {} }, rules);
      else if (!marks.length) continue;
      else if (kind === "split") marks = edit.split(marks, index, start_ms, rules);
      else if (kind === "join") marks = edit.join(marks, index);
      else marks = edit.moveEdge(marks, index, kind, start_ms, rules).marks;
    } catch (error) {
      if (!(error instanceof edit.Refusal)) throw error;
    }
  }
  return marks;
}"""
MERGE = "async lists => (await import('/static/js/annotate/merge.js')).merge(...lists)"

KINDS = st.sampled_from(["add", "add", "split", "join", "start_ms", "end_ms"])
EDITS = st.lists(st.tuples(KINDS, st.integers(0, 5), st.integers(0, 200), st.integers(0, 60)), max_size=12)


@pytest.fixture
def page(live, new_page):
    page = new_page()
    page.goto(f"{live}/static/css/editor.css")
    return page


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([15, 24, 30]), st.sampled_from([0, 250, 1000]), EDITS, EDITS, EDITS)
def test_the_server_accepts_whatever_edits_and_merges_give(page, fps, min_interval_ms, before, here, there):
    rules = {"start_ms": 0, "end_ms": 8000, "fps": fps, "min_interval_ms": min_interval_ms}
    base = page.evaluate(EDIT, [rules, [], before])
    mine, theirs = (page.evaluate(EDIT, [rules, base, edits]) for edits in (here, there))
    merged = page.evaluate(MERGE, [base, mine, theirs])

    version = {"writer": "a", "sequence": 1}
    for marks in (mine, merged):
        body = {"marks": marks, "watched": [], "active_ms": 0, "base": version, **version}
        snapshot = Snapshot(labels=[LabelSpec("a", key="a", shortest_ms=min_interval_ms).as_json()])
        assignment = Assignment(start_ms=0, end_ms=8000, fps=fps, snapshot=snapshot)
        assert read_draft(body, assignment).marks == [mark | {"label": "a"} for mark in marks]
    assert page.evaluate(MERGE, [base, mine, base]) == page.evaluate(MERGE, [base, base, mine]) == mine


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
