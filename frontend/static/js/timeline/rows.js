/** The rows that every timeline needs. Other kinds are objects of the same shape, in files of their own. */

import { clock, indexAfter, spanAt } from "../lib/time.js";
import { COLOURS } from "./colours.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("./surface.js").Surface} Surface
 * @typedef {import("./viewport.js").Viewport} Viewport
 *
 * @typedef {object} Row
 * @property {string} label
 * @property {number} height
 * @property {boolean} [hidden]
 * @property {(surface: Surface, view: Viewport, height: number) => void} paint
 * @property {(ms: number, view: Viewport) => string | undefined} [describe] the hover text
 * @property {(ms: number, reachMs: number) => void} [click] called after the click's seek
 * @property {(ms: number, reachMs: number) => Drag | undefined} [grab] what a drag from here would move
 *
 * @typedef {{move: (ms: number) => void}} Drag
 */

/**
 * Calls `draw` for the sorted spans in view, uniting those less than a pixel apart, so that the work
 * follows the width of the screen and not the number of spans.
 * @param {readonly Span[]} spans
 * @param {Viewport} view
 * @param {(x: number, width: number) => void} draw
 */
export function eachBar(spans, view, draw) {
  let index = indexAfter(spans, view.start_ms);
  while (spans[index]?.start_ms < view.end_ms) {
    const left = Math.max(0, view.x(spans[index].start_ms));
    let right = view.x(spans[index++].end_ms);
    while (right < view.width && index < spans.length && view.x(spans[index].start_ms) - right < 0.5) {
      right = view.x(spans[index++].end_ms);
    }
    draw(left, Math.max(1, Math.min(right, view.width) - left));
  }
}

/** @param {Span} span */
export const describeSpan = ({ start_ms, end_ms }) =>
  `${clock(start_ms, 1)} – ${clock(end_ms, 1)} (${((end_ms - start_ms) / 1000).toFixed(1)} s)`;

/**
 * A row of bars. Assign to its `spans` and redraw to change them.
 * @template {Span & {answers?: Record<string, string>}} T
 * @param {object} options
 * @param {string} options.label
 * @param {readonly T[]} options.spans sorted, not overlapping
 * @param {readonly Span[]} [options.unseen] hatched, as time of which nothing is known
 * @param {string} [options.colour]
 * @param {number} [options.height]
 * @param {(span: T) => string[]} [options.details] hover lines; by default the span's answers
 * @returns {Row & {spans: readonly T[]}}
 */
export function intervalRow({ label, spans, unseen = [], colour = COLOURS.blue, height = 18, details }) {
  return {
    label,
    height,
    spans,
    paint(surface, view) {
      surface.rect(0, 0, view.width, height, surface.theme.lane);
      hatch(surface, view, height, unseen);
      eachBar(this.spans, view, (x, width) => surface.rect(x, 0, width, height, colour));
    },
    describe(ms, view) {
      const span = spanAt(this.spans, ms) ?? spanAt(this.spans, ms, 2 * view.msPerPixel);
      if (!span) return spanAt(unseen, ms) && `${label}\nNot seen`;
      const answers = Object.entries(span.answers ?? {}).map(([name, answer]) => `${name}: ${answer}`);
      return [label, describeSpan(span), ...(details?.(span) ?? answers)].join("\n");
    },
  };
}

/**
 * @param {Surface} surface
 * @param {Viewport} view
 * @param {number} height
 * @param {readonly Span[]} spans
 */
export function hatch(surface, view, height, spans) {
  eachBar(spans, view, (left, width) =>
    surface.within(left, 0, width, height, () => {
      surface.rect(0, 0, width, height, surface.theme.paper);
      // One zigzag, whose turns lie outside the box, draws all the stripes.
      const points = [];
      for (let x = -height; x < width; x += 8) {
        const [low, high] = [
          [x - 2, height + 2],
          [x + height + 2, -2],
        ];
        points.push(...(points.length % 8 ? [...high, ...low] : [...low, ...high]));
      }
      surface.line(points, surface.theme.grid);
    }),
  );
}

const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const TICK_PIXELS = 70;
const DIGIT_PIXELS = 6;

/**
 * The time axis, with a tick for each frame once there is room.
 * @param {number} fps
 * @returns {Row}
 */
export function axisRow(fps) {
  return {
    label: "",
    height: 20,
    paint(surface, view, height) {
      const { muted, grid } = surface.theme;
      /** @type {(everyMs: number, draw: (x: number, ms: number) => void) => void} */
      const each = (everyMs, draw) => {
        for (let n = Math.floor(view.start_ms / everyMs); n * everyMs < view.end_ms; n++) {
          draw(view.x(n * everyMs), n * everyMs);
        }
      };
      if (1000 / fps / view.msPerPixel >= 6) each(1000 / fps, (x) => surface.rect(x, height - 4, 1, 4, grid));
      const tickS = TICKS_S.find((seconds) => (1000 * seconds) / view.msPerPixel >= TICK_PIXELS) ?? 86400;
      each(1000 * tickS, (x, ms) => {
        surface.rect(x, 4, 1, height - 4, grid);
        const time = clock(ms, tickS < 1 ? 1 : 0);
        if (x + 4 + time.length * DIGIT_PIXELS < view.width) surface.text(time, x + 4, 9, muted);
      });
    },
  };
}
