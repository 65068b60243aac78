/**
 * @typedef {object} Question
 * @property {string} key under which its answer is stored
 * @property {string} text
 * @property {string[]} choices none for an answer in the person's own words
 * @property {boolean} [optional]
 *
 * @typedef {object} Label
 * @property {string} key under which its marks are stored
 * @property {string} name
 * @property {"state" | "point"} kind
 * @property {string} group
 * @property {string} colour
 * @property {string} hotkey
 * @property {string} description
 * @property {number} shortest_ms
 * @property {Question[]} questions
 *
 * @typedef {{name: string, labels: Label[]}} Lane An exclusive group, or a lone label. Its marks never overlap.
 * @typedef {import("../lib/time.js").Span & {label: string}} Labelled
 */

/** The labels that can be marked, and their lanes. */
export class Scheme {
  /** @type {Lane[]} */
  lanes = [];
  /** @type {Map<string, {label: Label, lane: Lane}>} */
  #byKey = new Map();
  /** @type {WeakMap<readonly Labelled[], Map<Lane, any[]>>} */
  #tracks = new WeakMap();

  /** @param {Label[]} labels */
  constructor(labels) {
    this.labels = labels;
    /** One state needs no palette: it is marked with Start and End. */
    this.single = labels.length === 1 && labels[0].kind === "state";
    for (const label of labels) {
      let lane = this.lanes.find(({ labels: [first] }) => label.group && first.group === label.group);
      if (lane) lane.name = label.group;
      else this.lanes.push((lane = { name: label.name, labels: [] }));
      lane.labels.push(label);
      this.#byKey.set(label.key, { label, lane });
    }
  }

  /** @param {string} key */
  has(key) {
    return this.#byKey.has(key);
  }

  /** @param {string} key */
  label(key) {
    return /** @type {Label} */ (this.#byKey.get(key)?.label);
  }

  /** @param {string} key */
  laneOf(key) {
    return /** @type {Lane} */ (this.#byKey.get(key)?.lane);
  }

  /**
   * The spans of a sorted list that lie in one lane. A list is sorted into lanes once, so never change it.
   * @template {Labelled} T
   * @param {readonly T[]} spans
   * @param {Lane} lane
   * @returns {readonly T[]}
   */
  track(spans, lane) {
    let tracks = this.#tracks.get(spans);
    if (!tracks) {
      this.#tracks.set(spans, (tracks = new Map(this.lanes.map((each) => [each, []]))));
      for (const span of spans) tracks.get(this.laneOf(span.label))?.push(span);
    }
    return tracks.get(lane) ?? [];
  }
}

/**
 * The label for a page that only asks for stretches of time.
 * @param {string} name
 * @returns {Label}
 */
export function plainState(name) {
  const blank = { group: "", colour: "", hotkey: "", description: "" };
  return { key: "stretch", name, kind: "state", shortest_ms: 0, questions: [], ...blank };
}
