import assert from "node:assert/strict";
import { test } from "node:test";
import {
  clock,
  frameToMs,
  gaps,
  indexAfter,
  msToFrame,
  spanAt,
  totalMs,
  unite,
} from "../../frontend/static/js/lib/time.js";
import { Viewport } from "../../frontend/static/js/timeline/viewport.js";
import { chance } from "./support.js";

const span = (start_ms, end_ms) => ({ start_ms, end_ms });
const covers = (spans, ms) => spans.some(({ start_ms, end_ms }) => start_ms <= ms && ms < end_ms);

test("a frame's time leads back to the frame, and halves round up as on the server", () => {
  for (const fps of [15, 24, 25, 30, 60]) {
    for (let frame = 0; frame < 1e6; frame += 997) assert.equal(msToFrame(frameToMs(frame, fps), fps), frame);
  }
  assert.equal(frameToMs(1, 16), 63);
});

test("the clock shows hours only when there are any, and never rounds up", () => {
  for (const [ms, decimals, text] of [
    [0, 0, "0:00"],
    [59_999, 0, "0:59"],
    [59_999, 1, "0:59.9"],
    [125_050, 2, "2:05.05"],
    [3_599_999, 0, "59:59"],
    [3_725_000, 0, "1:02:05"],
  ]) {
    assert.equal(clock(ms, decimals), text);
  }
});

test("a span holds its start but not its end, unless there is slack", () => {
  const spans = [span(10, 20), span(30, 40)];
  assert.deepEqual(
    [9, 10, 19, 20, 30, 40].map((ms) => spanAt(spans, ms)?.start_ms),
    [undefined, 10, 10, undefined, 30, undefined],
  );
  assert.deepEqual(
    [spanAt(spans, 22, 3), spanAt(spans, 25, 3), spanAt(spans, 27, 3)],
    [spans[0], undefined, spans[1]],
  );
  assert.equal(spanAt([], 0), undefined);
});

test("uniting and finding gaps agree with checking every millisecond", () => {
  for (let seed = 0; seed < 200; seed++) {
    const { below } = chance(seed);
    const random = (start = below(50)) => Object.freeze(span(start, start + 1 + below(12)));
    const [spans, whole] = [Array.from({ length: below(7) }, () => random()), random()];
    const united = unite(Object.freeze(spans));
    const between = gaps(united, whole);
    const times = [...Array(70).keys()];
    for (const ms of times) {
      assert.equal(covers(united, ms), covers(spans, ms), `seed ${seed}`);
      assert.equal(covers(between, ms), covers([whole], ms) && !covers(spans, ms), `seed ${seed}`);
      assert.equal(indexAfter(united, ms), united.filter(({ end_ms }) => end_ms <= ms).length);
    }
    assert.ok(united.slice(1).every(({ start_ms }, index) => united[index].end_ms < start_ms));
    assert.equal(totalMs(united), times.filter((ms) => covers(spans, ms)).length);
  }
});

test("zooming keeps the time under the pointer in place, within the video and a second at least", () => {
  const view = Object.assign(new Viewport(span(10_000, 70_000)), { width: 400 });
  const placed = (...where) => {
    view.place(...where);
    return [view.start_ms, view.end_ms];
  };
  assert.deepEqual(placed(30_000, 0.25, 8000), [28_000, 36_000]);
  assert.deepEqual([view.x(30_000), view.ms(100)], [100, 30_000]);
  assert.deepEqual(placed(11_000, 0.5, 8000), [10_000, 18_000]);
  assert.deepEqual(placed(69_000, 0.5, 8000), [62_000, 70_000]);
  assert.deepEqual(placed(30_000, 0.5, 10), [29_500, 30_500]);
  assert.deepEqual(placed(30_000, 0.5, 1e9), [10_000, 70_000]);
});
