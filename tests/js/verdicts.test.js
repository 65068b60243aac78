import assert from "node:assert/strict";
import { test } from "node:test";
import { rivals } from "../../frontend/static/js/editor/marks.js";
import { cutTo } from "../../frontend/static/js/truth/stretches.js";
import { either, settle } from "../../frontend/static/js/truth/verdicts.js";
import { assertStorable, chance, editAtRandom, modelOf, SCHEME, sketch, sketched } from "./support.js";

const marksOf = (text) => (text ? modelOf(SCHEME, sketched(text)).marks : []);

test("a coder's word holds within the stretch, and an event stays one mark", () => {
  for (const [marks, stretch, taken, result] of [
    ["walk 0-4, wait 4-9", "walk 4-6", "walk 1-6", "walk 0-6, wait 6-9"],
    ["walk 0-2, walk 3-5", "walk 2-3", "walk 0-5", "walk 0-5"],
    ["walk 0-5, talk 0-5", "walk 2-3", "", "talk 0-5, walk 0-2, walk 3-5"],
    ["talk 0-2", "talk 2-4", "talk 2-4", "talk 0-2, talk 2-4"],
    ["glance 2.1, glance 5", "glance 2-2.3", "glance 2", "glance 2, glance 5"],
    ["glance 2, glance 5", "glance 2-2.001", "", "glance 5"],
  ]) {
    const settled = settle(marksOf(marks), sketched(stretch)[0], marksOf(taken), SCHEME);
    assert.equal(sketch({ marks: settled }), result);
  }
});

test("both is all that either marked, unless two labels of a group meet", () => {
  const both = (...sides) => either(sides.map(marksOf), sketched("walk 0-9")[0]);
  assert.equal(sketch({ marks: both("walk 0-2", "walk 2-4, wait 4-5") }), "walk 0-4, wait 4-5");
  assert.equal(sketch({ marks: both("", "glance 1", "glance 1.2") }), "glance 1");
  assert.equal(both("walk 0-2", "wait 1-3"), undefined);
});

test("any decision can be stored, changes nothing else, and is undone with what came with it", () => {
  for (let seed = 0; seed < 200; seed++) {
    const luck = chance(seed);
    const [model, coder] = [modelOf(SCHEME), modelOf(SCHEME)];
    for (let n = 0; n < 60; n++) editAtRandom(n % 2 ? model : coder, luck);
    const start_ms = 100 + luck.below(15_000);
    const stretch = {
      label: luck.pick(SCHEME.labels).key,
      start_ms,
      end_ms: start_ms + 1 + luck.below(4000),
    };
    const outside = [
      { start_ms: 0, end_ms: start_ms },
      { start_ms: stretch.end_ms, end_ms: 30_000 },
    ];
    const [before, taken] = [model.marks, rivals(coder.marks, stretch, SCHEME)];
    const calls = [];
    model.apply({ marks: settle(before, stretch, taken, SCHEME), also: (done) => calls.push(done) });

    const seen = (spans, marks) =>
      sketch({ marks: cutTo(spans, marks) })
        .split(", ")
        .sort();
    assert.deepEqual(seen([stretch], rivals(model.marks, stretch, SCHEME)), seen([stretch], taken));
    assert.deepEqual(seen(outside, model.marks), seen(outside, before));
    assertStorable({ marks: model.marks.filter(({ label }) => label !== "wait"), open: {} }, SCHEME);
    model.undo();
    assert.equal(sketch(model), sketch({ marks: before }));
    model.redo();
    assert.deepEqual(calls, [true, false, true]);
  }
});
