/** Rows that show a level between 0 and 1: a model's score, the motion, the share of votes. */

import { indexAfter } from "../lib/time.js";
import { hatch } from "../timeline/rows.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {Span & {level: number}} LevelSpan
 */

const COLUMN_PIXELS = 2;

/** @type {(levels: number[]) => LevelSpan[]} */
export const eachSecond = (levels) =>
  levels.map((level, second) => ({ start_ms: 1000 * second, end_ms: 1000 * (second + 1), level }));

/**
 * @template {LevelSpan} T
 * @param {object} options
 * @param {string} options.label
 * @param {T[]} options.steps sorted, with no gaps
 * @param {string} options.colour
 * @param {(step: T) => string} options.explain the hover text
 * @param {boolean} [options.smooth] a line through the steps' middles, for samples of something continuous
 * @param {readonly Span[]} [options.unseen]
 * @returns {import("../timeline/rows.js").Row}
 */
export function levelRow({ label, steps, colour, explain, smooth = false, unseen = [] }) {
  const areaUntil = integral(steps);
  return {
    label,
    height: 26,
    paint(surface, view, height) {
      surface.rect(0, 0, view.width, height, surface.theme.lane);
      hatch(surface, view, height, unseen);
      const first = Math.max(0, indexAfter(steps, view.start_ms) - 1);
      const stop = indexAfter(steps, view.end_ms) + 2;
      const crowded = stop - first > view.width / COLUMN_PIXELS;
      const shown = crowded ? columns(view, areaUntil) : steps.slice(first, stop);
      const points = [];
      for (const { start_ms, end_ms, level } of shown) {
        const [left, right, y] = [view.x(start_ms), view.x(end_ms), height - level * (height - 1)];
        if (smooth || crowded) points.push((left + right) / 2, y);
        else points.push(left, y, right, y);
      }
      if (!points.length) return;
      const [left, right] = [view.x(shown[0].start_ms), view.x(shown[shown.length - 1].end_ms)];
      const outline = [left, points[1], ...points, right, points[points.length - 1]];
      surface.polygon([left, height, ...outline, right, height], colour, smooth ? 0.3 : 0.75);
      if (smooth) surface.line(outline, colour);
    },
    describe(ms) {
      const step = steps[indexAfter(steps, ms)];
      return step && `${label}\n${explain(step)}`;
    },
  };
}

/**
 * The mean level in each narrow column. Columns keep their place in time, so panning does not flicker.
 * @param {import("../timeline/viewport.js").Viewport} view
 * @param {(ms: number) => number} areaUntil
 */
function columns(view, areaUntil) {
  const widthMs = COLUMN_PIXELS * view.msPerPixel;
  const means = [];
  for (let index = Math.floor(view.start_ms / widthMs); index * widthMs < view.end_ms; index++) {
    const [start_ms, end_ms] = [index * widthMs, (index + 1) * widthMs];
    means.push({ start_ms, end_ms, level: (areaUntil(end_ms) - areaUntil(start_ms)) / widthMs });
  }
  return means;
}

/**
 * The area under the steps up to any time, so that a mean costs the same over an hour as over a second.
 * @param {LevelSpan[]} steps
 * @returns {(ms: number) => number}
 */
function integral(steps) {
  const areas = [0];
  for (const { start_ms, end_ms, level } of steps) {
    areas.push(areas[areas.length - 1] + level * (end_ms - start_ms));
  }
  return (ms) => {
    const index = indexAfter(steps, ms);
    const step = steps[index];
    return areas[index] + (step ? step.level * (ms - step.start_ms) : 0);
  };
}
