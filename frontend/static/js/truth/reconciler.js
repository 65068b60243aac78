import { rivals, sorted } from "../editor/marks.js";
import { apart } from "../editor/model.js";
import { element, find, part } from "../lib/dom.js";
import { clock, gaps, unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { eachBar, intervalRow } from "../timeline/rows.js";
import { either, settle } from "./verdicts.js";

/**
 * @typedef {import("../editor/marks.js").Mark} Mark
 * @typedef {import("../editor/scheme.js").Labelled} Labelled
 * @typedef {{name: string, marks: Mark[], seen: Labelled[]}} Coder
 * @typedef {Labelled & {coders: number[]}} Dispute Its label stands for its lane.
 * @typedef {{coders: Coder[], disputes: Dispute[], settled: Labelled[]}} Task
 */

/** Letters that the editor leaves free. Where labels have keys, it puts Shift before them. */
const KEYS = { next: "w", previous: "q", coders: ["u", "i", "o"], both: "b", neither: "y", keep: ";" };
const LOOP_MARGIN_MS = 1000;
const VIEW_MARGIN_MS = 8000;

/** Leads through the coders' disagreements, and keeps the time in which they have been settled. */
export class Reconciler {
  #task;
  #editor;
  #panel;
  /** Decided on this page, as undoable steps. @type {Labelled[]} */
  #decided = [];
  /** @type {Dispute | undefined} */
  #current;
  /** The lane that the coders' rows show. */
  #lane;

  /**
   * @param {Task} task
   * @param {import("../editor/editor.js").Editor} editor
   * @param {import("../timeline/rows.js").Row[]} rows the editor's own list, which is filled here
   */
  constructor(task, editor, rows) {
    this.#task = task;
    this.#editor = editor;
    this.#panel = part(editor.root, "reconciler");
    const { model, timeline, root } = editor;
    const asked = new URLSearchParams(location.search).get("label") ?? "";
    this.#lane = model.scheme.laneOf(asked) ?? model.scheme.lanes[0];
    // Imported marks can overlap, which those of a correction must not.
    for (const coder of task.coders) coder.marks = sorted(apart(sorted(coder.marks), model.scheme));
    if (!task.coders.length) return;
    this.#panel.hidden = false;
    part(root, "scroll").before(this.#panel);
    find("kbd", HTMLElement, this.#panel).textContent = this.#cap(KEYS.next);
    rows.push(...task.coders.map((coder) => this.#row(coder)));
    timeline.overlays.push((surface, view, height) =>
      eachBar(this.#current ? [this.#current] : [], view, (x, width) => {
        surface.rect(x, 0, width, height, COLOURS.red, 0.15);
        for (const edge of [x, x + width - 1]) surface.rect(edge, 0, 1, height, COLOURS.red);
      }),
    );
    let chosenId = "";
    model.addEventListener("render", () => {
      const { chosen } = model;
      if (chosen && chosen.id !== chosenId) this.#lane = model.scheme.laneOf(chosen.label);
      chosenId = chosen?.id ?? "";
    });
  }

  /**
   * @param {Task} task
   * @param {() => Reconciler} self which exists only once the editor does
   * @returns {import("../lib/commands.js").Commands}
   */
  static commands({ coders }, self) {
    if (!coders.length) return {};
    /** @type {(label: string, key: string | undefined, run: () => void) => import("../lib/commands.js").Command} */
    const command = (label, key, run) => ({ label, keys: key ? [key] : [], run });
    const takes = coders.map((_, n) => [
      `take${n}`,
      command(`Take coder ${letter(n)}`, KEYS.coders[n], () => self().#decide((sides) => sides[n])),
    ]);
    return {
      nextDispute: command("Loop the next disagreement", KEYS.next, () => self().#next()),
      previousDispute: command("Loop the one before, settled or not", KEYS.previous, () => self().#back()),
      ...Object.fromEntries(takes),
      both: command("Take both", KEYS.both, () => self().#decide(either)),
      neither: command("Take neither", KEYS.neither, () => self().#decide(() => [])),
      keep: command("Settle it as it is now", KEYS.keep, () => self().#decide()),
    };
  }

  /** For each label, the time that has been settled. */
  get settled() {
    const all = [...this.#task.settled, ...this.#decided];
    return this.#editor.model.scheme.labels.flatMap(({ key }) =>
      unite(all.filter(({ label }) => label === key)).map((span) => ({ ...span, label: key })),
    );
  }

  get remaining() {
    const { settled } = this;
    return this.#task.disputes.filter(
      ({ label, start_ms, end_ms }) =>
        !settled.some((span) => span.label === label && span.start_ms <= start_ms && end_ms <= span.end_ms),
    );
  }

  render() {
    const { coders, disputes } = this.#task;
    const { scheme } = this.#editor.model;
    const [dispute, remaining] = [this.#current, this.remaining];
    part(this.#panel, "remaining").textContent = disputes.length
      ? `${remaining.length} of ${disputes.length} disagreement${disputes.length > 1 ? "s" : ""} left`
      : "The coders agree";
    const [about, choices] = [part(this.#panel, "dispute"), part(this.#panel, "choices")];
    about.textContent = "";
    choices.replaceChildren();
    if (!dispute) return;

    const times = new Set([dispute.start_ms, dispute.end_ms].map((ms) => clock(ms, 1)));
    const state = remaining.includes(dispute) ? "" : " (settled)";
    about.textContent = `${scheme.laneOf(dispute.label).name}, ${[...times].join(" to ")}${state}`;
    const sides = this.#sides(dispute);
    const takes = sides.map((marks, n) => {
      const said = marks.map(({ label }) => scheme.label(label).name).join(", ") || "nothing";
      return this.#button(
        `take${n}`,
        `${letter(n)} · ${coders[dispute.coders[n]].name}: ${said}`,
        KEYS.coders[n],
      );
    });
    const both = this.#button("both", sides.length > 2 ? "All" : "Both", KEYS.both);
    both.disabled = !either(sides, dispute);
    const rest = [
      this.#button("neither", "Neither", KEYS.neither),
      this.#button("keep", "As it is", KEYS.keep),
    ];
    choices.append(...takes, both, ...rest);
  }

  /** The next unsettled disagreement after the one on show or the playhead, wrapping round at the end. */
  #next() {
    const { disputes } = this.#task;
    const [current, remaining] = [this.#current, this.remaining];
    const from =
      current && this.#isNear(current)
        ? disputes.indexOf(current) + 1
        : disputes.findIndex(({ end_ms }) => end_ms > this.#editor.player.ms);
    const ahead = new Set(disputes.slice(Math.max(0, from)));
    this.#show(remaining.find((dispute) => ahead.has(dispute)) ?? remaining[0]);
  }

  #back() {
    const { disputes } = this.#task;
    const before =
      this.#current && this.#isNear(this.#current)
        ? disputes[disputes.indexOf(this.#current) - 1]
        : disputes.findLast(({ start_ms }) => start_ms - LOOP_MARGIN_MS <= this.#editor.player.endMs);
    this.#show(before ?? disputes.at(-1));
  }

  /** @param {Dispute} dispute */
  #isNear({ start_ms, end_ms }) {
    const { ms } = this.#editor.player;
    return start_ms - VIEW_MARGIN_MS <= ms && ms <= end_ms + VIEW_MARGIN_MS;
  }

  /** @param {Dispute | undefined} dispute */
  #show(dispute) {
    const editor = this.#editor;
    const { clip } = editor.player;
    this.#current = dispute;
    if (dispute) {
      /** @param {number} marginMs */
      const around = (marginMs) => ({
        start_ms: Math.max(clip.start_ms, dispute.start_ms - marginMs),
        end_ms: Math.min(clip.end_ms, dispute.end_ms + marginMs),
      });
      this.#lane = editor.model.scheme.laneOf(dispute.label);
      editor.lanes.reveal(dispute.label);
      editor.loop({ ...around(LOOP_MARGIN_MS), label: dispute.label, id: "", answers: {} });
      editor.timeline.show(around(VIEW_MARGIN_MS));
    } else {
      editor.player.pause();
      editor.say("No disagreement is left.");
    }
    editor.timeline.redraw();
    this.render();
  }

  /**
   * Settles the disagreement on show, and goes on to the next.
   * @param {(sides: Mark[][], dispute: Dispute) => Mark[] | undefined} [choose] without it, the marks stay
   */
  #decide(choose) {
    const [editor, dispute] = [this.#editor, this.#current];
    const { model } = editor;
    if (!dispute) return editor.say("Go to a disagreement first, with Next.");
    const taken = choose?.(this.#sides(dispute), dispute);
    if (choose && !taken) {
      return editor.say(choose === either ? "These labels exclude each other." : "No such coder saw this.");
    }
    const marks = taken ? settle(model.marks, dispute, taken, model.scheme) : model.marks;
    const { start_ms, end_ms } = dispute;
    const spans = model.scheme
      .laneOf(dispute.label)
      .labels.map(({ key }) => ({ label: key, start_ms, end_ms }));
    const refusal = editor.attempt(() =>
      model.apply({
        marks,
        also: (done) => {
          this.#decided = done
            ? [...this.#decided, ...spans]
            : this.#decided.filter((s) => !spans.includes(s));
          if (!done) queueMicrotask(() => this.#show(dispute)); // once the marks are back
        },
      }),
    );
    if (!refusal && !editor.locked) this.#next();
  }

  /**
   * For each coder who saw it, their marks that reach into it.
   * @param {Dispute} dispute
   */
  #sides(dispute) {
    return dispute.coders.map((n) => rivals(this.#task.coders[n].marks, dispute, this.#editor.model.scheme));
  }

  /** @type {(command: string, text: string, key?: string) => HTMLButtonElement} */
  #button(command, text, key) {
    const cap = key ? [element("kbd", { ariaHidden: "true" }, this.#cap(key))] : [];
    const button = element("button", { type: "button" }, element("span", {}, text), ...cap);
    button.dataset.command = command;
    return button;
  }

  /** @param {string} key */
  #cap(key) {
    return (this.#editor.model.scheme.single || !/[a-z]/.test(key) ? "" : "⇧") + key.toUpperCase();
  }

  /**
   * A coder's marks in the lane that is being worked on.
   * @param {Coder} coder
   * @returns {import("../timeline/rows.js").Row}
   */
  #row({ name, marks, seen }) {
    const { model, player } = this.#editor;
    const { scheme } = model;
    const rows = new Map(
      scheme.lanes.map((lane) => {
        const row = intervalRow({
          label: name,
          spans: scheme.track(marks, lane),
          unseen: gaps(unite(scheme.track(seen, lane)), player.clip),
          details: (mark) => [scheme.label(mark.label).name, ...Object.values(mark.answers)],
          colour: "transparent",
        });
        return [lane, row];
      }),
    );
    const shown = () => /** @type {ReturnType<typeof intervalRow<Mark>>} */ (rows.get(this.#lane));
    return {
      label: name,
      height: shown().height,
      describe: (ms, view) => shown().describe?.(ms, view),
      paint: (surface, view, height) => {
        shown().paint(surface, view, height);
        for (const { key, colour } of this.#lane.labels) {
          const ofLabel = shown().spans.filter(({ label }) => label === key);
          eachBar(ofLabel, view, (x, width) => surface.rect(x, 0, Math.max(3, width), height, colour));
        }
      },
    };
  }
}

/** @param {number} n */
const letter = (n) => String.fromCharCode("A".charCodeAt(0) + n);
