import { newId } from "../editor/marks.js";
import { isEmpty, isSameState, replay, stepBetween } from "../editor/steps.js";
import { annotatorApi } from "../lib/api.js";
import { forget, holds, keep, kept } from "./shelf.js";

/**
 * @typedef {import("../editor/steps.js").State} State
 * @typedef {{writer: string, sequence: number}} Version `writer` is a browser tab, which counts as it goes.
 * @typedef {import("../editor/steps.js").Step & Version} Entry
 * @typedef {import("./effort.js").EffortSoFar} EffortSoFar
 *
 * @typedef {State & Version & EffortSoFar & {includes: Record<string, number>}} Snapshot
 *   The work at one moment. `includes` names the last step of each writer that is in it.
 */

/** The server's limit. A tab is forgotten only after this many later tabs have made edits. */
const MAX_WRITERS = 100;

/**
 * Keeps one assignment's work in the browser until the server has it.
 *
 * What the editor shows is always a version from the server plus a log of steps. The log is kept in
 * localStorage (the "shelf"), where other tabs can read it. Each save names the version that it builds on. If
 * another tab has saved since, the server answers with that version, and the missing steps are replayed on it.
 */
export class Draft {
  #writer = newId() + newId();
  #sequence = 0;
  #task;
  #model;
  #effort;
  /** The last version known to be on the server. */
  #base;
  /** @type {Entry[]} */
  #log = [];
  /** @type {Snapshot["includes"]} */
  #includes = {};

  /**
   * @param {{url: string, key: string, draft: Snapshot}} task
   * @param {import("../editor/model.js").Model} model
   * @param {{progress: EffortSoFar, include: (more: EffortSoFar) => void}} effort
   */
  constructor(task, model, effort) {
    this.#task = task;
    this.#model = model;
    this.#effort = effort;
    this.#base = task.draft;
    this.#rebase(task.draft);
  }

  /** Whether there are edits that the server is not known to have. */
  get unsent() {
    return this.#log.length > 0;
  }

  /**
   * Records an edit made in this tab, and returns whether the browser could store it.
   * @param {import("../editor/model.js").Change["detail"]} change
   */
  record({ step, continues }) {
    const last = this.#log.at(-1);
    // A drag is one log entry, unless its beginning was already sent or read by another tab.
    const grows = continues && last?.writer === this.#writer && last.sequence === this.#sequence;
    const begun = grows && holds(this.#key) ? this.#log.pop() : undefined;
    this.#add({ ...step, before: (begun ?? step).before, writer: this.#writer, sequence: ++this.#sequence });
    return this.shelve();
  }

  shelve() {
    return keep(this.#key, { log: this.#log, progress: this.#effort.progress });
  }

  /** Applies the steps that other tabs, open or closed, have stored. Returns whether the marks changed. */
  gather() {
    const others = kept(`${this.#task.key} `).filter(([key]) => key !== this.#key);
    const shelved = others.map(([, value]) => (value.log ? value : this.#fromSnapshots(value)));
    for (const { progress } of shelved) this.#effort.include(progress);
    const news = this.#show(
      this.#model.state,
      shelved.flatMap(({ log }) => log),
    );
    if (others.length && this.shelve()) others.forEach(([key]) => forget(key));
    return news;
  }

  /**
   * Sends the work as it stands. `merged` says that another tab's changes came in instead, so that it
   * must be sent again. A submission never includes changes that the person has not seen.
   * @param {"save" | "submit"} action
   * @param {object} [extra]
   * @returns {Promise<import("./session.js").Answer & {merged?: "changes" | "nothing new"}>}
   */
  async send(action, extra) {
    if (this.gather()) return { merged: "changes" };
    const version = { writer: this.#writer, sequence: ++this.#sequence };
    const includes = Object.fromEntries(Object.entries(this.#includes).slice(-MAX_WRITERS));
    const sent = { ...this.#model.state, ...this.#effort.progress, ...version, includes };
    const base = { writer: this.#base.writer, sequence: this.#base.sequence };
    const entries = this.#log.length;
    const answer = await annotatorApi(`${this.#task.url}${action}`, { ...sent, base, ...extra });
    if (answer.newer) return { merged: this.#rebase(answer.newer) ? "changes" : "nothing new" };

    if (answer.submitted !== "elsewhere") {
      this.#base = sent;
      this.#log = this.#log.slice(entries);
    }
    if (this.unsent && !answer.submitted) this.shelve();
    else forget(this.#key);
    return answer;
  }

  get #key() {
    return `${this.#task.key} ${this.#writer}`;
  }

  /** @param {Entry} entry */
  #add(entry) {
    this.#log.push(entry);
    this.#includes[entry.writer] = entry.sequence;
  }

  /** @param {Snapshot} base */
  #rebase(base) {
    const log = this.#log;
    [this.#base, this.#log, this.#includes] = [base, [], { ...base.includes }];
    this.#effort.include(base);
    return this.#show(base, log);
  }

  /**
   * Shows a state plus the log entries that it lacks. Returns whether the marks changed.
   * @param {State} state
   * @param {Entry[]} entries
   */
  #show(state, entries) {
    const known = this.#log.length;
    for (const entry of entries) if (entry.sequence > (this.#includes[entry.writer] ?? 0)) this.#add(entry);
    state = replay(state, this.#log.slice(known), this.#model.scheme);
    if (isSameState(state, this.#model.state)) return false;
    this.#model.receive(state);
    return true;
  }

  /**
   * Linger 0.1.0 shelved two whole snapshots, of one label, in place of a log.
   * @param {{base: any, latest: any}} shelved
   */
  #fromSnapshots({ base, latest }) {
    const label = this.#model.scheme.labels[0].key;
    /** @type {(old: {marks: State["marks"], open_ms: number | null}) => State} */
    const labelled = ({ marks, open_ms }) => ({
      marks: marks.map((mark) => ({ ...mark, label })),
      open: open_ms === null ? {} : { [label]: open_ms },
    });
    // A save whose response was lost may still have arrived. If so, it is the nearer base.
    const step = stepBetween(
      latest.writer === this.#base.writer ? this.#base : labelled(base),
      labelled(latest),
    );
    const { writer, sequence, watched, active_ms } = latest;
    return { log: isEmpty(step) ? [] : [{ ...step, writer, sequence }], progress: { watched, active_ms } };
  }
}
