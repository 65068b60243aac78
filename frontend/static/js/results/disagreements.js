/** Where a model or a recorder departs from the truth or, with neither, where the votes are split. */

import { element, part, stamp } from "../lib/dom.js";
import { spanAt, totalMs } from "../lib/time.js";
import { eachBar } from "../timeline/rows.js";
import { onChoice } from "./labels.js";
import { subjectsOf } from "./subjects.js";
import { count, duration, figure, swatch, when } from "./wording.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("./subjects.js").Subject} Subject
 */

/** Shorter disagreements are loose boundaries: they are shaded, but the keys pass over them. */
const SHORTEST_STOP_MS = 500;
const SHADE = 0.16;

/** The panel beside the player, the timeline's row and the shading. It fires `change` at a new subject. */
export class Disagreements extends EventTarget {
  /** @type {Subject[]} */
  #subjects = [];
  #ofOneLabel = true;
  /** The subject that the researcher or the address asked for. While it is absent, the first is shown. */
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
    onChoice(this.choice, () => {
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
    this.#ofOneLabel = Boolean(results.label);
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
          eachBar(spans, view, (x, width) => surface.rect(x, index * band, Math.max(2, width), band, colour)),
        );
      },
      describe: (ms, view) => {
        for (const { name, spans } of this.#kinds) {
          const span = spanAt(spans, ms, view.msPerPixel);
          if (span) return `${this.subject?.label}\n${name}: ${when(span)}`;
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
      .flatMap(({ name, spans }) =>
        spans.map((span) => ({ ...span, name: span.of ? `${name} “${span.of}”` : name })),
      )
      .filter(({ start_ms, end_ms }) => start_ms === end_ms || end_ms - start_ms >= SHORTEST_STOP_MS)
      .sort((a, b) => a.start_ms - b.start_ms);
    const frameOf = (/** @type {Span} */ { start_ms }) =>
      Math.ceil((start_ms * player.clip.fps) / 1000 - 0.05);
    // During play, Back skips a disagreement that has just begun, or it would return to it for ever.
    const behind = player.frame - (player.playing ? player.clip.fps : 0);
    const stop =
      direction > 0
        ? (stops.find((span) => frameOf(span) > player.frame) ?? stops[0])
        : (stops.findLast((span) => frameOf(span) < behind) ?? stops.at(-1));
    if (stop) player.seek(frameOf(stop));
    part(this.root, "stop").textContent = stop
      ? `${stops.indexOf(stop) + 1} of ${stops.length}. ${stop.name}: ${when(stop)}`
      : "There is no disagreement longer than half a second.";
  }

  #show() {
    const { root, subject } = this;
    part(root, "comparison").hidden = !subject;
    part(root, "stop").textContent = "";
    this.timeline.redraw();
    if (!subject) return;
    this.choice.value = subject.key;
    const { note = "", held_out } = subject.layer ?? {};
    part(root, "figures").replaceChildren(...subject.figures.map((each) => this.#figure(each)));
    part(root, "basis").textContent = subject.basis;
    part(root, "note").textContent = note;
    part(root, "note").classList.toggle("caution", held_out === false);
    part(root, "legend").replaceChildren(...(this.#ofOneLabel ? subject.kinds.map(legendEntry) : []));
    part(root, "visits").hidden = !subject.kinds.length;
  }

  /** @param {import("./subjects.js").Figure} figure */
  #figure({ name, score, trivial }) {
    const entry = stamp(this.root, "figure");
    part(entry, "name").textContent = name;
    part(entry, "score").textContent = figure(score);
    part(entry, "trivial").textContent = `Marking everything: ${figure(trivial)}`;
    part(entry, "trivial").classList.toggle("caution", (score ?? 0) <= (trivial ?? 0));
    return entry;
  }
}

/** @param {import("./subjects.js").Kind} kind */
function legendEntry({ name, colour, spans }) {
  const ms = totalMs(spans);
  const total = !spans.length ? "none" : ms ? duration(ms) : count(spans.length, "point");
  return element("li", {}, swatch({ colour }), `${name} `, element("b", {}, total));
}
