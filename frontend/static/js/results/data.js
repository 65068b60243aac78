/**
 * What the API says about one video's timeline. annotator/dashboard/serializers.py describes each field.
 *
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {Span & {score: number | null, answers: Record<string, string>}} Mark
 *
 * @typedef {object} Label
 * @property {string} key
 * @property {string} name
 * @property {"state" | "point"} kind
 * @property {string} colour
 * @property {string[]} open_questions
 * @property {number | null} share
 * @property {number | null} agreement
 *
 * @typedef {object} Comparison
 * @property {number} compared_ms
 * @property {number | null} frame_f1
 * @property {number | null} event_f1
 * @property {number | null} trivial_f1
 * @property {number | null} boundary_f1
 * @property {number | null} trivial_boundary_f1
 * @property {Span[]} misses
 * @property {Span[]} false_alarms
 *
 * @typedef {object} Layer
 * @property {string} key
 * @property {string} label
 * @property {"final" | "consensus" | "corrected" | "model" | "recorder" | "annotator"} kind
 * @property {string} name
 * @property {string} note
 * @property {Mark[]} marks
 * @property {Span[]} seen
 * @property {Record<string, Span[]>} [made_by]
 * @property {number[]} scores
 * @property {boolean | null} held_out
 * @property {Comparison | null} comparison
 *
 * @typedef {object} ModelDetails
 * @property {string} key
 * @property {string} name
 * @property {string[]} warnings
 * @property {{f1: number, trivial_f1: number, labels: number, compared_ms: number} | null} mean
 *
 * @typedef {{edges_ms: number[], marked: number[], seen: number[]}} Votes
 *
 * @typedef {object} Results
 * @property {string | null} label
 * @property {Label[]} labels
 * @property {{name: string, labels: string[]}[]} lanes
 * @property {ModelDetails[]} models
 * @property {Span[]} private
 * @property {Layer[]} layers
 * @property {Votes} votes
 * @property {number[]} motion
 *
 * @typedef {{label: Label, layer: Layer}} Part one label's layer
 */

/** The source that stands for what is true: a label's corrected layer, or else its consensus. */
export const TRUTH = "truth";

/** @type {(results: Results) => Label | undefined} */
export const openLabel = ({ labels, label }) => labels.find(({ key }) => key === label);

/**
 * What one source says of each label, in the scheme's order.
 * @param {Results} results
 * @param {string | undefined} source TRUTH, or a model's key
 * @returns {Part[]}
 */
export function partsOf({ labels, layers }, source) {
  const matching = layers.filter(({ key, kind }) =>
    source === TRUTH ? kind === "corrected" || kind === "consensus" : key === source,
  );
  return labels.flatMap((label) => {
    const layer = matching.find((layer) => layer.label === label.key);
    return layer ? [{ label, layer }] : [];
  });
}
