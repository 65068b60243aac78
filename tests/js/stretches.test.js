import assert from "node:assert/strict";
import { test } from "node:test";
import { changedStretches, cutTo } from "../../frontend/static/js/truth/stretches.js";
import { sketch, sketched } from "./support.js";

const marksOf = (text) => (text ? sketched(text) : []);
const seconds = (spans) =>
  spans.map(({ start_ms, end_ms }) => `${start_ms / 1000}-${end_ms / 1000}`).join(", ");

for (const [behaviour, before, after, seen, corrected] of [
  ["no change corrects nothing", "a 10-20", "a 10-20", "a 0-99", ""],
  ["a new mark takes five seconds on each side", "", "a 10-20", "a 0-99", "5-25"],
  ["so does a deleted mark", "a 10-20", "", "a 0-99", "5-25"],
  ["a moved mark takes its old time and its new", "a 10-20", "a 40-50", "a 0-99", "5-25, 35-55"],
  ["another label is a change", "a 10-20", "b 10-20", "a 0-99", "5-25"],
  ["a margin stops halfway to the next mark", "a 2-6, a 22-30", "a 2-6, a 10-20, a 22-30", "a 0-99", "8-21"],
  ["a margin stays out of unseen time", "", "a 10-20", "a 8-22", "8-22"],
  ["a mark in unseen time still counts", "", "a 10-20", "", "10-20"],
]) {
  test(behaviour, () => {
    assert.equal(seconds(changedStretches(marksOf(before), marksOf(after), marksOf(seen))), corrected);
  });
}

test("a new answer is a change, and a new id is not", () => {
  const [mark] = marksOf("a 10-20");
  assert.equal(seconds(changedStretches([mark], [{ ...mark, answers: { note: "cup" } }], [])), "10-20");
  assert.equal(seconds(changedStretches([mark], [{ ...mark, id: "other" }], [])), "");
});

test("marks are cut to the stretches, and keep their answers but not their ids", () => {
  const stretches = marksOf("a 2-4, a 6-8");
  const marks = cutTo(stretches, marksOf("walk 0-7, walk 8-9, glance 2, glance 4"));
  assert.equal(sketch({ marks }), "walk 2-4, walk 6-7, glance 2");
  const mark = { label: "walk", start_ms: 2000, end_ms: 3000, answers: { note: "cup" } };
  assert.deepEqual(cutTo(stretches, [{ ...mark, id: "one" }]), [mark]);
});
