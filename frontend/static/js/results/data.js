/**
 * What the API says about one video's timeline. annotator/dashboard/serializers.py describes each field.
 *
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {Span & {score: number | null, answers: Record<string, string>}} Mark
 *
 * @typedef {object} Comparison
 * @property {number} compared_ms
 * @property {number | null} frame_f1
 * @property {number | null} boundary_f1
 * @property {Span[]} misses
 * @property {Span[]} false_alarms
 *
 * @typedef {object} Layer
 * @property {string} key
 * @property {"consensus" | "corrected" | "model" | "recorder" | "annotator"} kind
 * @property {string} name
 * @property {string} note
 * @property {Mark[]} marks
 * @property {Span[]} seen
 * @property {number[]} scores
 * @property {boolean | null} held_out
 * @property {Comparison | null} comparison
 *
 * @typedef {{edges_ms: number[], marked: number[], seen: number[]}} Votes
 *
 * @typedef {object} Results
 * @property {Span[]} private
 * @property {Layer[]} layers
 * @property {Votes} votes
 * @property {number[]} motion
 */

export {};
