/** The review timeline's rows: one person's marks beside the others' consensus and the reference. */

import { COLOURS } from "../timeline/colours.js";
import { eachBar, intervalRow } from "../timeline/rows.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("../timeline/rows.js").Row} Row
 * @typedef {{name: string, colour: string, kind: string, marks: Span[], others: Span[]?, reference: Span[]?}} Lane
 * @typedef {{label: string, spans: Span[]?, colour: string, height: number}} Layer
 */

const GREY = "#8a92a3";
const POINT_PIXELS = 4;

/**
 * With one label, each layer has a row. With several, each label has one, so that a dozen still fit.
 * @param {string} person
 * @param {Lane[]} lanes
 * @returns {Row[]}
 */
export function reviewRows(person, lanes) {
  if (lanes.length === 1) {
    const [{ kind, marks, others, reference }] = lanes;
    return layerRows(kind, [
      { label: person, spans: marks, colour: COLOURS.orange, height: 22 },
      { label: "The others", spans: others, colour: COLOURS.blue, height: 22 },
      { label: "Reference", spans: reference, colour: COLOURS.green, height: 22 },
    ]);
  }
  return lanes
    .filter(({ marks, others, reference }) => marks.length || others?.length || reference?.length)
    .map(({ name, colour, kind, marks, others, reference }) =>
      stacked(
        name,
        layerRows(kind, [
          { label: `${name}: ${person}`, spans: marks, colour, height: 11 },
          { label: `${name}: the others`, spans: others, colour: GREY, height: 5 },
          { label: `${name}: reference`, spans: reference, colour: COLOURS.green, height: 5 },
        ]),
      ),
    );
}

/**
 * @param {string} kind
 * @param {Layer[]} layers
 * @returns {Row[]}
 */
function layerRows(kind, layers) {
  return layers.flatMap(({ spans, ...layer }) => {
    if (!spans) return [];
    const row = intervalRow({ ...layer, spans });
    if (kind !== "point") return row;
    return {
      ...row,
      paint(surface, view, height) {
        row.paint(surface, view, height);
        eachBar(spans, view, (x) =>
          surface.rect(x - POINT_PIXELS / 2, 0, POINT_PIXELS, height, layer.colour),
        );
      },
    };
  });
}

/**
 * @param {string} label
 * @param {Row[]} rows
 * @returns {Row}
 */
function stacked(label, rows) {
  return {
    label,
    height: rows.reduce((sum, row) => sum + row.height + 1, 0),
    paint(surface, view) {
      let top = 0;
      for (const row of rows) {
        surface.within(0, top, view.width, row.height, () => row.paint(surface, view, row.height));
        top += row.height + 1;
      }
    },
    describe: (ms, view) => rows.flatMap((row) => row.describe?.(ms, view) ?? []).join("\n\n"),
  };
}
