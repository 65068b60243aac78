import { bindCommands } from "../lib/commands.js";
import { part } from "../lib/dom.js";
import { clock } from "../lib/time.js";
import { playerCommands } from "../player/controls.js";
import { Player } from "../player/player.js";
import { Timeline, timelineCommands } from "../timeline/timeline.js";
import { editorCommands } from "./actions.js";
import { Cards } from "./cards.js";
import { Refusal } from "./marks.js";
import { Model } from "./model.js";
import { marksRow } from "./row.js";

/**
 * @typedef {object} Task
 * @property {import("../player/player.js").Clip} clip
 * @property {readonly import("./model.js").LooseMark[]} marks
 * @property {import("./marks.js").Question[]} [questions]
 * @property {number} [min_interval_ms]
 *
 * @typedef {object} Options
 * @property {() => Promise<import("../player/player.js").Clip>} [renew]
 * @property {import("../timeline/rows.js").Row[]} [rows] shown under the marks
 * @property {string} [label] of the marks' row
 * @property {number} [labelWidth]
 * @property {import("../lib/commands.js").Commands} [commands] the page's own, for keys and help
 */

/** Player, timeline and cards around one model. Saving is left to the page: listen to the model's `change`. */
export class Editor {
  model = new Model();
  /** @type {import("./marks.js").Question[]} */
  questions = [];
  /** While true, the marks can be looked at but not changed. */
  locked = false;
  #minIntervalMs = 0;

  /**
   * @param {HTMLElement} root the markup of components/editor.html
   * @param {Task} task
   * @param {Options} [options]
   */
  constructor(root, task, { renew, rows = [], label = "Intervals", labelWidth = 80, commands = {} } = {}) {
    this.root = root;
    this.player = new Player(part(root, "player"), task.clip, renew);
    this.row = marksRow(this, label);
    this.timeline = new Timeline(part(root, "timeline"), this.player, {
      rows: [this.row, ...rows],
      labelWidth,
    });

    bindCommands(root, {
      ...playerCommands(this.player),
      ...editorCommands(this),
      ...timelineCommands(this.timeline),
      ...commands,
    });
    this.cards = new Cards(this);

    this.model.addEventListener("render", () => this.#render());
    this.model.addEventListener("change", () => this.say(""));
    this.player.addEventListener("state", () => this.cards.render());
    this.player.addEventListener("frame", () => {
      if (this.model.state.open_ms !== null) this.timeline.redraw();
    });
    this.load(task);
  }

  /** @returns {import("./marks.js").Rules} */
  get rules() {
    const { start_ms, end_ms, fps } = this.player.clip;
    return { start_ms, end_ms, fps, min_interval_ms: this.#minIntervalMs };
  }

  /** @param {Task} task */
  load({ clip, marks, questions = [], min_interval_ms = 0 }) {
    [this.questions, this.#minIntervalMs, this.locked] = [questions, min_interval_ms, false];
    if (clip !== this.player.clip) this.player.load(clip);
    this.cards.ask();
    this.model.reset(marks);
    this.say("");
  }

  /** @param {boolean} locked */
  lock(locked) {
    this.locked = locked;
    this.#render();
  }

  /**
   * Runs an edit, and shows the reason if it is refused.
   * @param {() => void} edit
   */
  attempt(edit) {
    if (this.locked) return;
    try {
      edit();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.say(error.message);
    }
  }

  /** @param {string} message shown beside the timeline until the next edit */
  say(message) {
    part(this.root, "notice").textContent = message;
  }

  #render() {
    const { root, model, locked } = this;
    const { open_ms } = model.state;
    part(root, "empty").hidden = model.marks.length > 0;
    part(root, "open").hidden = open_ms === null;
    part(root, "open-time").textContent = clock(open_ms ?? 0, 2);
    root.classList.toggle("is-open", open_ms !== null);
    const enabled = { start: true, end: true, undo: model.canUndo, redo: model.canRedo };
    for (const [name, on] of Object.entries(enabled)) {
      part(root, name, HTMLButtonElement).disabled = locked || !on;
    }
    this.cards.render();
    this.timeline.redraw();
  }
}
