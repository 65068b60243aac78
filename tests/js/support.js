/** Seeded chance, a scheme, random edits, and the server's rules for marks. */

import assert from "node:assert/strict";
import { press } from "../../frontend/static/js/editor/coding.js";
import * as rules from "../../frontend/static/js/editor/marks.js";
import { Model } from "../../frontend/static/js/editor/model.js";
import { plainState, Scheme } from "../../frontend/static/js/editor/scheme.js";
import { frameToMs } from "../../frontend/static/js/lib/time.js";

export function chance(seed) {
  const below = (limit) => (((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit) | 0;
  below(1);
  return { below, pick: (items) => items[below(items.length)] };
}

const NOTE = { key: "note", text: "Note", choices: [], optional: true };
export const label = (key, fields) => ({ ...plainState(key), key, questions: [NOTE], ...fields });

export const SCHEME = new Scheme([
  label("walk", { group: "activity" }),
  label("wait", { group: "activity", shortest_ms: 500 }),
  label("talk"),
  label("glance", { kind: "point" }),
]);
export const CLIP = { start_ms: 0, end_ms: 20_000, fps: 15 };

export const frameAt = (frame) => ({
  start_ms: frameToMs(frame, CLIP.fps),
  end_ms: frameToMs(frame + 1, CLIP.fps),
});

export function modelOf(scheme, marks = [], limits) {
  const model = new Model();
  model.reset(scheme, marks, limits);
  return model;
}

/** Does one of the things that a person can. It may be refused. */
export function editAtRandom(model, { below, pick }) {
  const { scheme, marks } = model;
  const [mark, { key }, frame] = [pick(marks), pick(scheme.labels), frameAt(below(300))];
  const edge = pick(["start_ms", "end_ms"]);
  const code = () => model.apply(press(model.state, key, frame, scheme));
  const changes = [
    () => rules.moveEdge(marks, mark, edge, frame.start_ms, { ...CLIP, scheme }, !below(2)).marks,
    () => rules.split(marks, mark, frame.start_ms, scheme),
    () => rules.join(marks, mark, scheme),
    () => rules.relabel(marks, mark, key, scheme),
    () => rules.answer(marks, mark, "note", String(below(100))),
    () => rules.replace(marks, [mark], []),
  ];
  const change = () => mark && model.apply({ marks: pick(changes)() });
  try {
    pick([code, code, code, code, change, change, change, () => model.undo(), () => model.redo()])();
  } catch (error) {
    if (!(error instanceof rules.Refusal)) throw error;
  }
}

export function assertStorable({ marks, open }, scheme) {
  assert.equal(new Set(marks.map(({ id }) => id)).size, marks.length);
  for (const mark of marks) {
    const isPoint = scheme.label(mark.label).kind === "point";
    assert.ok(isPoint ? rules.isPoint(mark) : rules.isLongEnough(mark, scheme));
    assert.deepEqual(rules.rivals(marks, mark, scheme), [mark]);
  }
  const lanes = Object.keys(open).map((key) => scheme.laneOf(key));
  assert.equal(new Set(lanes).size, lanes.length);
}

/** "walk 0-2, glance 3", in seconds. */
export const sketch = ({ marks }) =>
  marks
    .map(
      (mark) =>
        `${mark.label} ${[...new Set([mark.start_ms, mark.end_ms])].map((ms) => ms / 1000).join("-")}`,
    )
    .join(", ");

export const sketched = (text) =>
  text.split(", ").map((words) => {
    const [label, start, end = start] = words.split(/[ -]/);
    return { label, start_ms: 1000 * start, end_ms: 1000 * end };
  });
