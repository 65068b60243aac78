import assert from "node:assert/strict";
import { test } from "node:test";
import { press } from "../../frontend/static/js/editor/coding.js";
import { answer, moveEdge, relabel } from "../../frontend/static/js/editor/marks.js";
import { Scheme } from "../../frontend/static/js/editor/scheme.js";
import { isSameState } from "../../frontend/static/js/editor/steps.js";
import { changedStretches, cutTo } from "../../frontend/static/js/truth/stretches.js";
import {
  assertStorable,
  chance,
  CLIP,
  editAtRandom,
  label,
  modelOf,
  SCHEME,
  sketch,
  sketched,
} from "./support.js";

/** Presses labels as "walk 1, wait 3" says. Frames here have no length, so that the times stay round. */
function coded(before, presses) {
  const model = modelOf(SCHEME, before ? sketched(before) : []);
  for (const frame of sketched(presses)) model.apply(press(model.state, frame.label, frame, SCHEME));
  return model;
}

for (const [name, before, presses, after] of [
  ["one key starts and ends a state", "", "talk 1, talk 4", "talk 1-4"],
  [
    "starting one of a group ends the other",
    "",
    "walk 1, wait 3, walk 5, walk 6",
    "walk 1-3, wait 3-5, walk 5-6",
  ],
  [
    "other lanes go on meanwhile",
    "",
    "talk 0, walk 1, glance 2, walk 3, talk 4",
    "talk 0-4, walk 1-3, glance 2",
  ],
  ["a slip hands its start to the next key", "", "wait 1, walk 1.2, walk 3", "walk 1-3"],
  ["a frame holds one point of a label", "", "glance 2, glance 2", "glance 2"],
  ["coding over a group's mark cuts it", "walk 0-9", "wait 3, wait 5", "walk 0-3, wait 3-5, walk 5-9"],
  ["coding into a label's own mark lengthens it", "talk 4-9", "talk 1, talk 5", "talk 1-9"],
]) {
  test(name, () => assert.equal(sketch(coded(before, presses)), after));
}

test("a shared boundary moves as one, as far as the neighbour can shrink", () => {
  const { marks } = modelOf(SCHEME, sketched("walk 0-3, wait 3-6"));
  const move = (ms, together) =>
    moveEdge(marks, marks[0], "end_ms", ms, { ...CLIP, scheme: SCHEME }, together);
  assert.equal(sketch(move(4000, true)), "walk 0-4, wait 4-6");
  assert.equal(sketch(move(9000, true)), "walk 0-5.467, wait 5.467-6");
  assert.match(move(9000, true).reason, /“wait” must last at least 0.5 s/);
  assert.equal(sketch(move(2000, false)), "walk 0-2, wait 3-6");
});

test("a new label keeps the answers that fit it, and needs room in its lane", () => {
  const side = (...choices) => ({ questions: [{ key: "side", text: "Side", choices }] });
  const scheme = new Scheme([label("a", side("L", "R")), label("b", side("L")), label("c", side("R"))]);
  const { marks } = modelOf(scheme, [
    { ...sketched("a 0-2")[0], answers: { side: "L" } },
    ...sketched("a 4-6, b 5-7"),
  ]);
  assert.deepEqual(relabel(marks, marks[0], "b", scheme)[0].answers, { side: "L" });
  assert.deepEqual(relabel(marks, marks[0], "c", scheme)[0].answers, {});
  assert.throws(() => relabel(marks, marks[1], "b", scheme), /“b” at 0:05.00 is in the way/);
});

test("an edit that the server could not store is refused, and one that makes room is not", () => {
  const model = modelOf(SCHEME, sketched("glance 1, glance 2"), { max_marks: 2, max_bytes: 300 });
  const write = (text) => model.apply({ marks: answer(model.marks, model.marks[0], "note", text) });
  assert.throws(
    () => model.apply(press(model.state, "glance", sketched("glance 3")[0], SCHEME)),
    /than 2 marks/,
  );
  assert.throws(() => write("語".repeat(60)), /no room/);
  write("a".repeat(60));
  write("");
  assert.equal(sketch(model), "glance 1, glance 2");
});

test("marks from before their labels were grouped are shown apart", () => {
  assert.equal(sketch(modelOf(SCHEME, sketched("walk 0-4, wait 1-2, wait 3-6"))), "walk 0-4, wait 4-6");
});

test("a correction of a point holds it, even in time that nobody has seen", () => {
  const { marks } = modelOf(SCHEME, sketched("glance 3, glance 9"));
  assert.equal(sketch({ marks: cutTo(changedStretches([marks[1]], marks, []), marks) }), "glance 3");
});

test("any edits keep the rules, and can all be undone", () => {
  for (let seed = 0; seed < 100; seed++) {
    const [model, dice] = [modelOf(SCHEME, sketched("walk 2-4, talk 3-9")), chance(seed)];
    const first = model.state;
    for (let n = 0; n < 60; n++) {
      editAtRandom(model, dice);
      assertStorable(model.state, SCHEME);
    }
    while (model.canUndo) model.undo();
    assert.ok(isSameState(model.state, first), `seed ${seed}`);
  }
});
