/** An annotator's sitting: one task after another in the same editor. */

import { Autosave } from "../editor/autosave.js";
import { Editor } from "../editor/editor.js";
import { nameOf, sorted, unanswered } from "../editor/marks.js";
import { annotatorApi, ApiError } from "../lib/api.js";
import { part } from "../lib/dom.js";
import { clock, totalMs } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { intervalRow } from "../timeline/rows.js";
import { Draft } from "./draft.js";
import { Effort } from "./effort.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 *
 * @typedef {import("../editor/editor.js").Task & Assignment} Task
 * @typedef {object} Assignment
 * @property {string} url under which the task's API lies
 * @property {string} key names its draft in the browser
 * @property {string} title
 * @property {number | null} may_skip_ms how much may stay unwatched; null if there is no such rule
 * @property {import("./draft.js").Snapshot} draft
 *
 * @typedef {{marks: import("../editor/scheme.js").Labelled[], text: string}} Feedback
 *
 * @typedef {object} Answer
 * @property {"here" | "elsewhere"} [submitted] from this tab, or earlier from another
 * @property {Task | null} [next]
 * @property {Feedback | null} [feedback]
 */

const HEARTBEAT_TICKS = 10;
const TOO_LATE = "Your latest changes came after this work was submitted.";

export class Session {
  /** @type {"editing" | "submitting" | "submitted" | "feedback"} */
  #phase = "editing";
  /** @type {Task | null | undefined} */
  #next;
  #ticks = 0;
  /** @type {import("../timeline/rows.js").Row & {spans: readonly Span[]}} */
  #watchedRow = intervalRow({ label: "Watched", spans: [], colour: COLOURS.blue, height: 8 });

  /**
   * @param {HTMLElement} root
   * @param {Task} task
   * @param {string} home the page that says what comes after the last task
   */
  constructor(root, task, home) {
    this.root = root;
    this.task = task;
    this.home = home;
    this.editor = new Editor(part(root, "editor"), task, {
      renew: () => annotatorApi(`${this.task.url}clip`),
      rows: [this.#watchedRow],
      label: "Your marks",
      commands: {
        unwatched: { label: "Play what you have not watched", keys: ["u"], run: () => this.#playUnwatched() },
        submit: { label: "Submit", keys: ["Ctrl+Enter"], run: () => this.#submit() },
        proceed: { label: "Go on", keys: [], run: () => this.#phase === "feedback" && this.goTo(this.#next) },
      },
    });
    const { model, player } = this.editor;
    this.effort = new Effort(player);
    this.autosave = new Autosave(part(root, "save-state"), () => this.#send());
    this.draft = this.#begin(task);

    model.addEventListener("change", (event) =>
      this.#changed(/** @type {import("../editor/model.js").Change} */ (event).detail),
    );
    model.addEventListener("render", () => this.#render());
    player.addEventListener("state", () => this.#render());
    this.effort.addEventListener("watched", () => this.#render());
    this.effort.addEventListener("tick", () => this.#heartbeat());
    addEventListener("pagehide", () => this.#phase === "editing" && this.draft.shelve());
    document.addEventListener("visibilitychange", () => this.#saveQuietly());
  }

  /**
   * Leaves the present task for another, or for the closing page if there is none.
   * @param {Task | null | undefined} task
   */
  goTo(task) {
    if (!task) return location.replace(this.home);
    history.replaceState(null, "", location.pathname);
    this.task = task;
    this.editor.load(task);
    this.draft = this.#begin(task);
  }

  /**
   * Shows how a submitted practice chunk compares with the expected marks, until the person goes on.
   * @param {Feedback} feedback
   */
  showFeedback({ marks, text }) {
    this.#phase = "feedback";
    this.editor.lock(true);
    this.editor.lanes.companions = [
      { name: "Expected", spans: sorted(marks), colour: COLOURS.blue, height: 22 },
    ];
    part(this.root, "feedback").textContent = text;
    this.#render();
    // Do not focus the Go on button, or Space would press it instead of playing.
    part(this.root, "feedback").focus();
  }

  /** @param {Task} task */
  #begin(task) {
    const { editor, effort } = this;
    this.#phase = "editing";
    editor.lanes.companions = [];
    part(this.root, "nothing-box", HTMLInputElement).checked = false;
    part(this.root, "title").textContent = task.title;
    effort.reset();
    const draft = new Draft(task, editor.model, effort);
    draft.gather();
    editor.player.seekMs(effort.leftAt_ms);
    if (draft.unsent) this.autosave.changed();
    else if (task.draft.writer) this.autosave.saved();
    this.#render();
    return draft;
  }

  /** @param {import("../editor/model.js").Change["detail"]} change */
  #changed(change) {
    this.autosave.offlineText = this.draft.record(change)
      ? "No connection. Kept in this browser; trying again…"
      : "No connection. Keep this page open; trying again…";
    part(this.root, "nothing-box", HTMLInputElement).checked = false;
    this.autosave.changed();
  }

  /** Watching is work too: it is saved now and then, which also holds the person's seat. */
  #heartbeat() {
    if (this.#phase === "editing") this.draft.shelve();
    if (++this.#ticks % HEARTBEAT_TICKS === 0) this.#saveQuietly();
  }

  #saveQuietly() {
    if (this.#phase === "editing") this.autosave.changed({ quietly: true });
  }

  /** A submission goes through the same queue as saves, so it is sent again until it is answered. */
  async #send() {
    const { draft } = this;
    if (this.#phase === "submitted" && draft.unsent) throw new ApiError(409, { detail: TOO_LATE });
    if (this.#phase === "submitted" || this.#phase === "feedback") return;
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

  /** Returns why the work cannot be submitted yet, and brings the cause into view. */
  #obstacle() {
    const { model, unfinished } = this.editor;
    const { marks, scheme } = model;
    if (unfinished) return unfinished;
    if (this.#mustWatchMore)
      return "Please watch the whole video first. “Watch the rest” plays what is left.";
    for (const mark of marks) {
      const [question] = unanswered(mark, scheme);
      if (!question) continue;
      model.choose(mark.id);
      return `${nameOf(marks, mark, scheme).replace(/^mark/, "Mark")} needs an answer: ${question.text}`;
    }
    if (marks.length || part(this.root, "nothing-box", HTMLInputElement).checked) return "";
    return "Mark something, or tick “Nothing to mark here”.";
  }

  #submit() {
    if (this.#phase !== "editing") return;
    const obstacle = this.#obstacle();
    this.editor.say(obstacle);
    if (obstacle) return;
    this.#phase = "submitting";
    // A reload of this address brings back the feedback, if the chunk turns out to have any.
    history.replaceState(null, "", `?${new URLSearchParams({ after: this.task.key })}`);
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
    if (submitted === "elsewhere") {
      this.autosave.changed({ quietly: true }); // once more, to say whether edits came too late
      part(this.root, "too-late").hidden = !this.draft.unsent;
      return this.#offerNext("elsewhere");
    }
    if (feedback) return this.showFeedback(feedback);
    // The next chunk loads behind the dialog. The closing page waits until the save counts as done.
    if (!next) return void setTimeout(() => this.goTo(null));
    this.goTo(next);
    this.#offerNext("submitted");
  }

  /** @param {string} dialog */
  #offerNext(dialog) {
    this.#render();
    part(this.root, dialog, HTMLDialogElement).showModal();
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
    const showingFeedback = this.#phase === "feedback";
    const left = `${clock(totalMs(effort.unwatched))} left to watch.`;
    const advice = effort.tooFast ? `${left} Speeds above 2× do not count.` : left;
    if (part(root, "watch-text").textContent !== advice) part(root, "watch-text").textContent = advice;
    part(root, "watch").hidden = !this.#mustWatchMore || showingFeedback;
    part(root, "nothing").hidden = editor.model.marks.length > 0 || showingFeedback;
    part(root, "feedback").hidden = part(root, "proceed").hidden = !showingFeedback;
    // The button keeps its space, so that a double click's second click does not land on Go on.
    part(root, "submit").textContent = showingFeedback ? "Submitted" : "Submit";
    part(root, "submit").ariaDisabled = String(this.#phase !== "editing");
    this.#watchedRow.spans = effort.watched;
    editor.timeline.redraw();
  }
}
