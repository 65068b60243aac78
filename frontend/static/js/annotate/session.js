/** An annotator's sitting: one task after another in the same editor. */

import { Autosave } from "../editor/autosave.js";
import { Editor } from "../editor/editor.js";
import { unanswered } from "../editor/marks.js";
import { annotatorApi } from "../lib/api.js";
import { part } from "../lib/dom.js";
import { clock, totalMs } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { hatch, intervalRow } from "../timeline/rows.js";
import { Draft } from "./draft.js";
import { Effort } from "./effort.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 *
 * @typedef {object} Task
 * @property {string} url under which the task's API lies
 * @property {string} key names its draft in the browser
 * @property {string} title
 * @property {import("../player/player.js").Clip} clip
 * @property {Span[]} private
 * @property {import("../editor/marks.js").Question[]} questions
 * @property {number} min_interval_ms
 * @property {number | null} may_skip_ms how much may stay unwatched; null if there is no such rule
 * @property {import("./draft.js").Snapshot} draft
 *
 * @typedef {object} Answer
 * @property {"here" | "elsewhere"} [submitted] from this tab, or earlier from another
 * @property {Task | null} [next]
 * @property {{marks: Span[], text: string} | null} [feedback]
 */

const HEARTBEAT_TICKS = 10;

export class Session {
  /** @type {"editing" | "submitting" | "submitted"} */
  #phase = "editing";
  /** @type {Task | null | undefined} */
  #next;
  #ticks = 0;
  /** @type {import("../timeline/rows.js").Row & {spans: readonly Span[]}} */
  #watchedRow = intervalRow({ label: "Watched", spans: [], colour: COLOURS.blue, height: 8 });
  #referenceRow = intervalRow({ label: "Expected", spans: [], colour: COLOURS.blue, height: 22 });

  /**
   * @param {HTMLElement} root
   * @param {Task} task
   * @param {string} home the page that says what comes after the last task
   */
  constructor(root, task, home) {
    this.root = root;
    this.task = task;
    this.home = home;
    this.editor = new Editor(
      part(root, "editor"),
      { ...task, marks: [] },
      {
        renew: () => annotatorApi(`${this.task.url}clip`),
        rows: [this.#referenceRow, this.#watchedRow],
        label: "Your marks",
        commands: {
          unwatched: {
            label: "Play what you have not watched",
            keys: ["u"],
            run: () => this.#playUnwatched(),
          },
          submit: { label: "Submit", keys: ["Ctrl+Enter"], run: () => this.#submit() },
          proceed: { label: "Go on", keys: [], run: () => this.#proceed() },
        },
      },
    );
    const { model, player, timeline } = this.editor;
    this.effort = new Effort(player);
    this.autosave = new Autosave(part(root, "save-state"), () => this.#send());
    this.draft = this.#begin(task);

    timeline.overlays.push((surface, view, height) => hatch(surface, view, height, this.task.private));
    model.addEventListener("change", () => this.#changed());
    model.addEventListener("render", () => this.#render());
    player.addEventListener("state", () => this.#render());
    this.effort.addEventListener("watched", () => this.#render());
    this.effort.addEventListener("tick", () => this.#heartbeat());
    addEventListener("pagehide", () => this.#phase === "editing" && this.draft.changed());
  }

  /**
   * Leaves the present task for another, or for the closing page if there is none.
   * @param {Task | null | undefined} task
   */
  goTo(task) {
    if (!task) return location.replace(this.home);
    this.task = task;
    this.editor.load({ ...task, marks: [] });
    this.draft = this.#begin(task);
  }

  /** @param {Task} task */
  #begin(task) {
    this.#phase = "editing";
    this.#referenceRow.hidden = true;
    part(this.root, "nothing-box", HTMLInputElement).checked = false;
    part(this.root, "title").textContent = task.title;
    const draft = new Draft(task, this.editor.model, this.effort);
    if (draft.restore()) this.autosave.changed();
    this.#render();
    return draft;
  }

  #changed() {
    this.autosave.offlineText = this.draft.changed()
      ? "No connection. Kept in this browser; trying again…"
      : "No connection. Keep this page open; trying again…";
    part(this.root, "nothing-box", HTMLInputElement).checked = false;
    this.autosave.changed();
  }

  /** Watching is work too: it is saved now and then, which also holds the person's place. */
  #heartbeat() {
    if (this.#phase !== "editing") return;
    this.draft.changed();
    if (++this.#ticks % HEARTBEAT_TICKS === 0) this.autosave.changed({ quietly: true });
  }

  /** A submission goes through the same queue as saves, so it is sent again until it is answered. */
  async #send() {
    if (this.#phase === "submitted") return;
    const { draft } = this;
    const submitting = this.#phase === "submitting";
    const nothing_here = part(this.root, "nothing-box", HTMLInputElement).checked;
    try {
      const answer = await (submitting ? draft.send("submit", { nothing_here }) : draft.send("save"));
      if (draft !== this.draft) return;
      if (answer.submitted) return this.#submitted(answer);
      if (answer.merged) this.autosave.changed({ quietly: true });
      if (answer.merged === "changes")
        this.#reopen("Changes from another tab were added. Please check them.");
    } catch (error) {
      const { status, message } = /** @type {Error & {status?: number}} */ (error);
      if (!submitting || status !== 400) throw error;
      this.#reopen(message);
      this.autosave.changed();
    }
  }

  /** @param {string} reason */
  #reopen(reason) {
    this.#phase = "editing";
    this.editor.lock(false);
    this.editor.say(reason);
    this.#render();
  }

  get #mustWatchMore() {
    return totalMs(this.effort.unwatched) > (this.task.may_skip_ms ?? Infinity);
  }

  /** Why the work cannot be submitted yet. It also brings the cause into view. */
  #obstacle() {
    const { model, questions } = this.editor;
    if (model.state.open_ms !== null) return "An interval has a start but no end. Press End, or Cancel.";
    if (this.#mustWatchMore) return "Please watch the whole clip first. The key u plays what is left.";
    for (const [index, mark] of model.marks.entries()) {
      const [question] = unanswered(mark, questions);
      if (!question) continue;
      model.select(mark.id);
      return `Interval ${index + 1} needs an answer: ${question.text}`;
    }
    const nothing = part(this.root, "nothing-box", HTMLInputElement).checked;
    return model.marks.length || nothing ? "" : "Mark an interval, or tick “Nothing to mark here”.";
  }

  #submit() {
    if (this.#phase !== "editing") return;
    const obstacle = this.#obstacle();
    this.editor.say(obstacle);
    if (obstacle) return;
    this.#phase = "submitting";
    this.editor.player.pause();
    this.editor.lock(true);
    this.#render();
    this.autosave.changed();
    this.autosave.flush();
  }

  /** @param {Answer} answer */
  #submitted({ submitted, next, feedback }) {
    [this.#phase, this.#next] = ["submitted", next];
    this.editor.lock(true);
    if (submitted === "elsewhere") return this.#offerNext("elsewhere");
    if (feedback) {
      Object.assign(this.#referenceRow, { spans: feedback.marks, hidden: false });
      part(this.root, "feedback").textContent = feedback.text;
      this.#render();
      return part(this.root, "proceed").focus();
    }
    // The next clip loads behind the dialog. The closing page waits until the save counts as done.
    if (!next) return void setTimeout(() => this.goTo(null));
    this.goTo(next);
    this.#offerNext("submitted");
  }

  /** @param {string} dialog */
  #offerNext(dialog) {
    this.#render();
    part(this.root, dialog, HTMLDialogElement).showModal();
  }

  #proceed() {
    if (this.#phase === "submitted") this.goTo(this.#next);
  }

  #playUnwatched() {
    const { player } = this.editor;
    const { unwatched, tooFast } = this.effort;
    const gap = unwatched.find((gap) => totalMs([gap]) > 300) ?? unwatched[0];
    if (!gap) return;
    if (tooFast) player.speed = 2;
    player.seekMs(gap.start_ms - 500);
    player.play();
  }

  #render() {
    const { root, editor, effort } = this;
    const showingFeedback = !this.#referenceRow.hidden;
    const left = `${clock(totalMs(effort.unwatched))} left to watch.`;
    const advice = effort.tooFast ? `${left} Speeds above 2× do not count.` : left;
    if (part(root, "watch-text").textContent !== advice) part(root, "watch-text").textContent = advice;
    part(root, "watch").hidden = !this.#mustWatchMore;
    part(root, "nothing").hidden = editor.model.marks.length > 0 || showingFeedback;
    part(root, "feedback").hidden = part(root, "proceed").hidden = !showingFeedback;
    part(root, "submit").hidden = showingFeedback;
    part(root, "submit").ariaDisabled = String(this.#phase !== "editing");
    this.#watchedRow.spans = effort.watched;
    editor.timeline.redraw();
  }
}
