/** The row that tells who made which part of the final layer. */

import { spanAt, unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { describeSpan, eachBar } from "../timeline/rows.js";

/** Later makers are painted over earlier ones, so time left to the model in any label shows as such. */
const MAKERS = {
  person: { title: "A person marked this", colour: COLOURS.blue },
  checked: { title: "A person checked the model here", colour: COLOURS.sky },
  model: { title: "The model alone marked this", colour: COLOURS.green },
};

/**
 * @param {import("./data.js").Layer[]} layers
 * @returns {import("./layers.js").KeyedRow[]} none if there is no final layer
 */
export function makerRows(layers) {
  const finals = layers.filter(({ kind }) => kind === "final");
  const makers = Object.entries(MAKERS).map(([maker, looks]) => ({
    ...looks,
    spans: unite(finals.flatMap(({ made_by }) => made_by?.[maker] ?? [])),
  }));
  /** @type {import("./layers.js").KeyedRow} */
  const row = {
    key: "made-by",
    label: "Made by",
    height: 8,
    paint(surface, view, height) {
      for (const { spans, colour } of makers) {
        eachBar(spans, view, (x, width) => surface.rect(x, 0, width, height, colour));
      }
    },
    describe(ms) {
      for (const { spans, title } of makers.toReversed()) {
        const span = spanAt(spans, ms);
        if (span) return `${title}\n${describeSpan(span)}`;
      }
    },
  };
  return finals.length ? [row] : [];
}
