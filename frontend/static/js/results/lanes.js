/** All labels at a glance: a lane for each group or lone label, with one model's prediction under it. */

import { gaps, indexAfter, spanAt, unite } from "../lib/time.js";
import { inkOn } from "../timeline/colours.js";
import { eachBar, hatch } from "../timeline/rows.js";
import { partsOf, TRUTH } from "./data.js";
import { details, when } from "./wording.js";

/**
 * @typedef {import("./data.js").Part} Part
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("../timeline/surface.js").Surface} Surface
 * @typedef {import("../timeline/viewport.js").Viewport} Viewport
 */

/** The heights of the truth's row and of the prediction's. */
const PIXELS = { group: [30, 22], lone: [20, 12], crowded: [14, 8] };
const MOST_ROOMY_LANES = 6;
const LETTER_PIXELS = 6.5;
const POINT_PIXELS = 6; // from its middle to its tip

/**
 * @param {import("./data.js").Results} results
 * @param {Span} whole
 * @param {string | undefined} model its key
 * @returns {import("./layers.js").KeyedRow[]}
 */
export function laneRows(results, whole, model) {
  const sources = [partsOf(results, TRUTH), partsOf(results, model), partsOf(results, "final")];
  const crowded = results.lanes.length > MOST_ROOMY_LANES;
  return results.lanes.flatMap(({ name, labels }, place) => {
    const named = labels.length > 1;
    const heights = named ? PIXELS.group : crowded ? PIXELS.crowded : PIXELS.lone;
    const [above, below, final] = sources.map((parts, index) => {
      const inLane = parts.filter(({ label }) => labels.includes(label.key));
      return { ...laneRow(inLane, whole, { height: heights[index % 2], named }), empty: !inLane.length };
    });
    const key = `lane-${labels[0]}`;
    const label = crowded && place && !named ? "" : "\u2003predicted"; // said once is enough
    const prediction = { key: `${key}-predicted`, label, title: `${name}, predicted` };
    const joined = { key: `${key}-final`, label: "\u2003final", title: `${name}, final` };
    const further = [
      { ...below, ...prediction },
      { ...final, ...joined },
    ].filter(({ empty }) => !empty);
    return [{ ...above, key, label: name }, ...further];
  });
}

/**
 * The marks of several labels in one row, each in its label's colour.
 * @param {Part[]} parts
 * @param {Span} whole
 * @param {{height: number, named?: boolean}} looks `named` writes each label's name on its bars
 */
export function laneRow(parts, whole, { height, named = false }) {
  const unseen = gaps(unite(parts.flatMap(({ layer }) => layer.seen)), whole);

  /** @type {(ms: number, reachMs: number) => Part & {mark: import("./data.js").Mark} | undefined} */
  function within(ms, reachMs) {
    for (const { label, layer } of parts) {
      const mark = spanAt(layer.marks, ms, reachMs);
      if (mark) return { label, layer, mark };
    }
  }
  /** @type {(ms: number, view: Viewport) => ReturnType<typeof within>} */
  const at = (ms, view) => within(ms, 0) ?? within(ms, POINT_PIXELS * view.msPerPixel);

  return {
    height,
    /** @type {import("../timeline/rows.js").Row["paint"]} */
    paint(surface, view) {
      surface.rect(0, 0, view.width, height, surface.theme.lane);
      hatch(surface, view, height, unseen);
      for (const part of parts) paintMarks(surface, view, height, part, named);
    },
    /** @type {(ms: number, view: Viewport) => string | undefined} */
    describe(ms, view) {
      const found = at(ms, view);
      if (!found) return spanAt(unseen, ms) && "Not seen";
      const { label, layer, mark } = found;
      return [`${label.name} · ${layer.name}`, when(mark), ...details(mark, layer.kind)].join("\n");
    },
    /** @type {(ms: number, view: Viewport) => string | undefined} */
    labelAt: (ms, view) => (parts.length === 1 ? parts[0] : at(ms, view))?.label.key,
  };
}

/** @type {(surface: Surface, view: Viewport, height: number, part: Part, named: boolean) => void} */
function paintMarks(surface, view, height, { label: { name, kind, colour }, layer: { marks } }, named) {
  const marginMs = POINT_PIXELS * view.msPerPixel;
  const [first, last] = [view.start_ms - marginMs, view.end_ms + marginMs].map((ms) => indexAfter(marks, ms));
  if (last - first > view.width / 4) {
    return eachBar(marks, view, (x, width) => surface.rect(x, 0, width, height, colour));
  }
  for (const { start_ms, end_ms } of marks.slice(first, last + 1)) {
    if (kind === "point") {
      const [x, y] = [view.x(start_ms), height / 2];
      const radius = Math.min(POINT_PIXELS, y);
      surface.polygon([x - radius, y, x, y - radius, x + radius, y, x, y + radius], colour);
      continue;
    }
    // The last pixel is left out, so that marks which touch stay apart.
    const left = Math.max(-2, view.x(start_ms));
    const width = Math.max(1, Math.min(view.width + 2, view.x(end_ms)) - left - 1);
    surface.rect(left, 0, width, height, colour);
    if (named && width > LETTER_PIXELS * name.length + 4) {
      surface.text(name, left + width / 2, height / 2 + 1, inkOn(colour), "center");
    }
  }
}

/**
 * Rows that stand in a saved picture for the page around it: what the colours mean, and any warning.
 * @param {import("./data.js").Label[]} labels
 * @param {string[]} warnings
 * @param {number} width in pixels
 * @returns {import("../timeline/rows.js").Row[]}
 */
export function captionRows(labels, warnings, width) {
  /** @type {{text: string, colour?: string, x: number}[][]} */
  const lines = [];
  const keys = labels.map(({ name, colour }) => ({ text: name, colour }));
  const sentences = warnings.map((warning) => warning.split(" ").map((text) => ({ text, colour: "" })));
  for (const paragraph of [keys, ...sentences]) {
    let x = Infinity;
    for (const { text, colour } of paragraph) {
      const pixels = LETTER_PIXELS * (text.length + 1) + (colour ? 24 : 0);
      if (x + pixels > width) [x, lines[lines.length]] = [0, []];
      const line = lines[lines.length - 1];
      if (colour || !x) line.push({ text, colour, x });
      else line[0].text += ` ${text}`;
      x += pixels;
    }
  }
  return lines.map((line) => ({
    label: "",
    height: 16,
    paint(surface) {
      for (const { text, colour, x } of line) {
        if (colour) surface.rect(x, 3, 12, 10, colour);
        surface.text(text, colour ? x + 16 : x, 9, surface.theme.ink);
      }
    },
  }));
}
