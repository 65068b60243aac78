/** Where a model or a recorder departs from the truth or, with neither, where the votes are split. */

import { element, part } from "../lib/dom.js";
import { spanAt, totalMs, unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { describeSpan, eachBar } from "../timeline/rows.js";
import { voteSteps } from "./layers.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {{name: string, colour: string, spans: Span[]}} Kind
 * @typedef {{key: string, label: string, kinds: Kind[], layer?: import("./data.js").Layer}} Subject
 */

/** Shorter disagreements are loose boundaries: they are shaded, but the keys pass over them. */
const SHORTEST_STOP_MS = 500;
const SHADE = 0.16;

/** The panel beside the player, the timeline's row and the shading. It fires `change` at a new subject. */
export class Disagreements extends EventTarget {
  /** @type {Subject[]} */
  #subjects = [];
  /** The subject that the researcher or the address asked for; the first stands in while it is absent. */
  wanted = "";

  /**
   * @param {HTMLElement} root
   * @param {import("../timeline/timeline.js").Timeline} timeline
   */
  constructor(root, timeline) {
    super();
    this.root = root;
    this.timeline = timeline;
    this.choice = part(root, "subject", HTMLSelectElement);
    let byPointer = false;
    this.choice.addEventListener("pointerdown", () => (byPointer = true));
    this.choice.addEventListener("keydown", () => (byPointer = false));
    this.choice.addEventListener("change", () => {
      if (byPointer) this.choice.blur(); // with the focus, it would swallow the page's keys
      this.wanted = this.choice.value;
      this.#show();
      this.dispatchEvent(new Event("change"));
    });
  }

  /** @returns {Subject | undefined} */
  get subject() {
    return this.#subjects.find(({ key }) => key === this.wanted) ?? this.#subjects[0];
  }

  get #kinds() {
    return this.subject?.kinds ?? [];
  }

  /** @param {import("./data.js").Results} results */
  load(results) {
    this.#subjects = subjectsOf(results);
    this.choice.replaceChildren(...this.#subjects.map(({ key, label }) => new Option(label, key)));
    this.#show();
  }

  /**
   * Each kind has a band of its own, so that they differ by more than colour.
   * @returns {import("./layers.js").KeyedRow}
   */
  row() {
    return {
      key: "disagreements",
      label: "Disagreements",
      height: 14,
      paint: (surface, view, height) => {
        const band = height / this.#kinds.length;
        surface.rect(0, 0, view.width, height, surface.theme.lane);
        this.#kinds.forEach(({ spans, colour }, index) =>
          eachBar(spans, view, (x, width) => surface.rect(x, index * band, width, band, colour)),
        );
      },
      describe: (ms, view) => {
        for (const { name, spans } of this.#kinds) {
          const span = spanAt(spans, ms, view.msPerPixel);
          if (span) return `${this.subject?.label}\n${name}: ${describeSpan(span)}`;
        }
      },
    };
  }

  /** @type {import("../timeline/rows.js").Row["paint"]} */
  shade = (surface, view, height) => {
    for (const { spans, colour } of this.#kinds) {
      // Slivers would only tint the whole picture, and the row shows them anyway.
      eachBar(spans, view, (x, width) => width > 1 && surface.rect(x, 0, width, height, colour, SHADE));
    }
  };

  /** @param {1 | -1} direction */
  jump(direction) {
    const { player } = this.timeline;
    const stops = this.#kinds
      .flatMap(({ name, spans }) => spans.map((span) => ({ ...span, name })))
      .filter(({ start_ms, end_ms }) => end_ms - start_ms >= SHORTEST_STOP_MS)
      .sort((a, b) => a.start_ms - b.start_ms);
    const frameOf = (/** @type {Span} */ { start_ms }) =>
      Math.ceil((start_ms * player.clip.fps) / 1000 - 0.05);
    // Going back during play passes over the one that has just begun, or it could never be left.
    const behind = player.frame - (player.playing ? player.clip.fps : 0);
    const stop =
      direction > 0
        ? (stops.find((span) => frameOf(span) > player.frame) ?? stops[0])
        : (stops.findLast((span) => frameOf(span) < behind) ?? stops.at(-1));
    if (stop) player.seek(frameOf(stop));
    part(this.root, "stop").textContent = stop
      ? `${stops.indexOf(stop) + 1} of ${stops.length}. ${stop.name}: ${describeSpan(stop)}`
      : "There is no disagreement longer than half a second.";
  }

  #show() {
    const { root, subject } = this;
    part(root, "comparison").hidden = !subject;
    part(root, "stop").textContent = "";
    this.timeline.redraw();
    if (!subject) return;
    this.choice.value = subject.key;
    const { comparison, note = "", held_out } = subject.layer ?? {};
    part(root, "figures").hidden = !comparison;
    part(root, "frame-f1").textContent = comparison?.frame_f1?.toFixed(3) ?? "–";
    part(root, "boundary-f1").textContent = comparison?.boundary_f1?.toFixed(3) ?? "–";
    part(root, "compared").textContent = Math.round((comparison?.compared_ms ?? 0) / 1000) + " s";
    part(root, "note").textContent = note;
    part(root, "note").classList.toggle("caution", held_out === false);
    part(root, "legend").replaceChildren(...subject.kinds.map(legendEntry));
  }
}

/** @param {Kind} kind */
function legendEntry({ name, colour, spans }) {
  const swatch = element("i", { className: "swatch" });
  swatch.style.background = colour;
  const ms = totalMs(spans);
  const total = ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60_000).toFixed(1)} min`;
  return element("li", {}, swatch, `${name} `, element("b", {}, total));
}

/**
 * @param {import("./data.js").Results} results
 * @returns {Subject[]}
 */
function subjectsOf({ layers, votes }) {
  /** @type {Subject[]} */
  const subjects = layers.flatMap((layer) => {
    if (!layer.comparison) return [];
    const kinds = [
      { name: "Missed", colour: COLOURS.orange, spans: layer.comparison.misses },
      { name: "False alarm", colour: COLOURS.pink, spans: layer.comparison.false_alarms },
    ];
    return [{ key: layer.key, label: layer.name, kinds, layer }];
  });
  if (!votes.seen.some((people) => people > 1)) return subjects;
  const split = voteSteps(votes).filter(
    ({ marked, people }) => people && 3 * Math.min(marked, people - marked) >= people,
  );
  const kinds = [{ name: "A third or more dissent", colour: COLOURS.orange, spans: unite(split) }];
  return [...subjects, { key: "votes", label: "Split votes", kinds }];
}
