import { newId } from "../editor/marks.js";
import { annotatorApi } from "../lib/api.js";
import { merge, sameMarks } from "./merge.js";
import { forget, keep, kept } from "./shelf.js";

/**
 * The work on one assignment at one moment. `writer` is a browser tab, `sequence` its count of changes.
 * @typedef {import("../editor/model.js").State & {
 *   writer: string, sequence: number, watched: import("../lib/time.js").Span[], active_ms: number,
 * }} Snapshot
 */

/**
 * Keeps one assignment's work in the browser until the server has it.
 *
 * Each save names the version that it builds on. If another tab has saved since, the server answers with
 * its own version instead, and the two are merged here.
 */
export class Draft {
  #writer = newId() + newId();
  #sequence = 0;
  #task;
  #model;
  #effort;
  /** The last version known to be on the server. */
  #base;

  /**
   * @param {import("./session.js").Task} task
   * @param {import("../editor/model.js").Model} model
   * @param {import("./effort.js").Effort} effort
   */
  constructor(task, model, effort) {
    this.#task = task;
    this.#model = model;
    this.#effort = effort;
    this.#base = task.draft;
  }

  /** Shows the server's version with whatever never reached it, and says whether there was any. */
  restore() {
    let { marks, open_ms } = this.#base;
    this.#effort.reset();
    this.#effort.include(this.#base);
    const leftovers = kept(`${this.#task.key} `);
    for (const [, { base, latest }] of leftovers) {
      // A save that arrived though its answer did not is an ancestor too, and a nearer one.
      const ancestor = latest.writer === this.#base.writer ? this.#base : base;
      marks = merge(ancestor.marks, latest.marks, marks);
      if (latest.open_ms !== ancestor.open_ms) open_ms = latest.open_ms;
      this.#effort.include(latest);
    }
    this.#model.reset(marks, open_ms);
    if (!leftovers.length) return false;
    if (this.changed()) leftovers.forEach(([key]) => forget(key));
    return true;
  }

  /** Notes a change, and says whether the browser could keep it. */
  changed() {
    this.#sequence++;
    return this.#shelve();
  }

  /**
   * Sends the work as it stands. `merged` says that another tab's changes came back instead of an
   * acknowledgement, so that it must be sent again.
   * @param {"save" | "submit"} action
   * @param {object} [extra]
   * @returns {Promise<import("./session.js").Answer & {merged?: "changes" | "nothing new"}>}
   */
  async send(action, extra) {
    const sent = this.#snapshot();
    const base = { writer: this.#base.writer, sequence: this.#base.sequence };
    const answer = await annotatorApi(`${this.#task.url}${action}`, { ...sent, base, ...extra });
    if (answer.newer) return { merged: this.#absorb(answer.newer) ? "changes" : "nothing new" };
    this.#base = sent;
    if (answer.submitted || sent.sequence === this.#sequence) forget(this.#key);
    else this.#shelve();
    return answer;
  }

  get #key() {
    return `${this.#task.key} ${this.#writer}`;
  }

  /** @returns {Snapshot} */
  #snapshot() {
    const { watched, active_ms } = this.#effort;
    return { ...this.#model.state, writer: this.#writer, sequence: this.#sequence, watched, active_ms };
  }

  #shelve() {
    return keep(this.#key, { base: this.#base, latest: this.#snapshot() });
  }

  /** @param {Snapshot} theirs */
  #absorb(theirs) {
    const [mine, base] = [this.#model.state, this.#base];
    const marks = merge(base.marks, mine.marks, theirs.marks);
    const open_ms = mine.open_ms === base.open_ms ? theirs.open_ms : mine.open_ms;
    const news = !sameMarks(marks, mine.marks);
    this.#base = theirs;
    this.#effort.include(theirs);
    if (news || open_ms !== mine.open_ms) this.#model.apply({ marks, open_ms });
    this.changed();
    return news;
  }
}
