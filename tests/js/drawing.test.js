import assert from "node:assert/strict";
import { test } from "node:test";
import {
  boxAt,
  boxBetween,
  dragged,
  withEdge,
  withKeyframe,
} from "../../frontend/static/js/faces/drawing.js";

const frame = (start_ms) => ({ start_ms, end_ms: start_ms + 100 });
const boxFrom = (left) => [left, 0, left + 0.25, 0.25];
const ACROSS = {
  start_ms: 0,
  end_ms: 4000,
  keyframes: [
    { time_ms: 1000, box: boxFrom(0) },
    { time_ms: 3000, box: boxFrom(0.5) },
  ],
};

test("a box moves evenly between its keyframes, and stands still outside them", () => {
  assert.deepEqual(
    [0, 1000, 2000, 3000, 3900].map((ms) => boxAt(ACROSS, ms)),
    [0, 0, 0.25, 0.5, 0.5].map(boxFrom),
  );
});

test("a keyframe replaces one on its frame, and lengthens the box's time if it lies outside", () => {
  assert.equal(withKeyframe(ACROSS, frame(3000), boxFrom(0.75)).keyframes.length, 2);
  const longer = withKeyframe(ACROSS, frame(5000), boxFrom(0.75));
  assert.deepEqual([longer.start_ms, longer.end_ms, boxAt(longer, 4000)], [0, 5100, boxFrom(0.625)]);
});

test("shortening a box's time does not move it in the time that is left", () => {
  assert.deepEqual(boxAt(withEdge(ACROSS, "end_ms", frame(2000)), 1500), boxAt(ACROSS, 1500));
  assert.deepEqual(boxAt(withEdge(ACROSS, "start_ms", frame(2000)), 2500), boxAt(ACROSS, 2500));
});

test("a box stays inside the picture and keeps a size, however it is dragged", () => {
  assert.deepEqual(boxBetween([0.5, 1.5, -1, 0.25]), [0, 0.25, 0.5, 1]);
  assert.deepEqual(dragged(boxFrom(0), [0.25, 0.25], true), [0, 0, 0.5, 0.5]);
  assert.deepEqual(dragged(boxFrom(0), [5, 5], false), [0.99, 0.99, 1, 1]);
});
