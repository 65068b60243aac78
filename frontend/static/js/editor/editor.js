import { bindCommands } from "../lib/commands.js";
import { part } from "../lib/dom.js";
import { clock } from "../lib/time.js";
import { playerCommands } from "../player/controls.js";
import { Player } from "../player/player.js";
import { hatch } from "../timeline/rows.js";
import { Timeline, timelineCommands } from "../timeline/timeline.js";
import { editorCommands } from "./actions.js";
import { Cards } from "./cards.js";
import { Form } from "./form.js";
import { Lanes } from "./lanes.js";
import { Refusal } from "./marks.js";
import { Model } from "./model.js";
import { Palette } from "./palette.js";
import { Scheme } from "./scheme.js";

/**
 * @typedef {import("../player/player.js").Clip} Clip
 * @typedef {import("../lib/commands.js").Commands} Commands
 * @typedef {import("./model.js").Limits & {
 *   clip: Clip, labels: import("./scheme.js").Label[], marks?: readonly import("./model.js").LooseMark[],
 *   editable?: import("../lib/time.js").Span,
 * }} Task Marks stay within `editable`, or else within the clip.
 *
 * @typedef {object} Options
 * @property {() => Promise<Clip | null>} [renew]
 * @property {import("../timeline/rows.js").Row[]} [rows] shown under the lanes
 * @property {string} [label] of a single state's row, in place of its name
 * @property {boolean} [hatched] whether private time is hatched over
 * @property {Commands} [commands] the page's own, for keys and help
 */

/** The newest features that we need: light-dark() in Chrome and Safari, the frame callback in Firefox. */
const isModern = () =>
  CSS.supports("color", "light-dark(#000, #fff)") &&
  "requestVideoFrameCallback" in HTMLVideoElement.prototype;

/** Player, lanes, palette and cards around one model. The page saves: it listens to the model's `change`. */
export class Editor {
  model = new Model();
  /** While true, the marks can be looked at but not changed. */
  locked = false;
  #loopedId = "";
  /** @type {Task["editable"]} */
  #editable;
  #commands;
  #bind;

  /**
   * @param {HTMLElement} root the markup of components/editor.html
   * @param {Task} task
   * @param {Options} [options]
   */
  constructor(root, task, { renew, rows = [], label, hatched = true, commands = {} } = {}) {
    this.root = root;
    part(root, "outdated").hidden = isModern();
    this.player = new Player(part(root, "player"), task.clip, renew);
    this.timeline = new Timeline(part(root, "timeline"), this.player);
    this.lanes = new Lanes(this, { rows, label });
    this.palette = new Palette(this);
    this.form = new Form(this);
    this.cards = new Cards(this);
    this.#commands = commands;
    this.#bind = bindCommands(root, {});

    const { model, player, timeline } = this;
    if (hatched) timeline.overlays.push((...place) => hatch(...place, player.clip.private ?? []));
    model.addEventListener("render", () => this.#render());
    model.addEventListener("change", () => this.say(""));
    player.addEventListener("state", () => this.cards.render());
    player.addEventListener("frame", () => {
      this.palette.follow();
      if (model.openLabels.length) timeline.redraw();
    });
    part(root, "notice").addEventListener("click", () => this.say(""));
    this.load(task);
  }

  /** @returns {import("./marks.js").Rules} */
  get rules() {
    const { start_ms, end_ms } = this.#editable ?? this.player.clip;
    return { start_ms, end_ms, fps: this.player.clip.fps, scheme: this.model.scheme };
  }

  /** @param {Task} task */
  load(task) {
    const scheme = new Scheme(task.labels);
    [this.locked, this.#editable] = [false, task.editable];
    this.root.classList.toggle("has-palette", !scheme.single);
    this.model.reset(scheme, task.marks ?? [], task);
    if (task.clip !== this.player.clip) this.player.load(task.clip);
    this.lanes.build();
    this.palette.build();
    const commands = {
      ...playerCommands(this.player),
      ...editorCommands(this),
      ...timelineCommands(this.timeline),
      ...this.#commands,
    };
    this.#bind({
      ...(scheme.single ? commands : shifted(commands)),
      ...this.palette.commands(),
      ...this.form.commands(),
    });
    this.#render();
    this.say("");
  }

  /** @param {boolean} locked */
  lock(locked) {
    this.locked = locked;
    this.#render();
  }

  /**
   * Plays a mark over and over, for as long as it exists.
   * @param {import("./marks.js").Mark | undefined} mark
   */
  loop(mark) {
    this.#loopedId = mark?.id ?? "";
    this.player.setLoop(mark ?? null);
  }

  /**
   * Runs an edit. If it is refused, the reason is shown and returned.
   * @param {() => void} edit
   */
  attempt(edit) {
    try {
      if (!this.locked) edit();
      return "";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#render(); // a field may hold what was refused
      this.say(error.message);
      return error.message;
    }
  }

  /** Why the marks are not ready to be handed in, if a state is still open. */
  get unfinished() {
    const [label] = this.model.openLabels;
    if (!label) return "";
    return this.model.scheme.single
      ? "A mark has a start but no end. Press End, or Cancel."
      : `“${label.name}” has a start but no end. Press it again where it stops, or Cancel.`;
  }

  /** @param {string} message shown over the video until the next edit */
  say(message) {
    part(this.root, "notice").textContent = message;
  }

  #render() {
    const { root, model, player, locked } = this;
    const starts = model.openLabels.map(({ key, name }) => {
      const time = clock(model.state.open[key], 2);
      return model.scheme.single ? time : `${name} since ${time}`;
    });
    part(root, "empty").hidden = model.marks.length > 0;
    part(root, "open").hidden = !starts.length;
    part(root, "open-time").textContent = starts.join(", ");
    root.classList.toggle("is-open", starts.length > 0);
    const enabled = { start: true, end: true, undo: model.canUndo, redo: model.canRedo };
    for (const [name, on] of Object.entries(enabled)) {
      part(root, name, HTMLButtonElement).disabled = locked || !on;
    }
    if (player.loop && this.#loopedId)
      player.loop = model.marks.find(({ id }) => id === this.#loopedId) ?? null;
    this.cards.render();
    this.palette.render();
    this.lanes.render();
  }
}

/**
 * With a palette, letters and digits are the labels' keys, so the commands' letters need Shift.
 * @param {Commands} commands
 * @returns {Commands}
 */
const shifted = (commands) =>
  Object.fromEntries(
    Object.entries(commands).map(([name, command]) => [
      name,
      { ...command, keys: command.keys.map((key) => key.replace(/^[a-z]$/, "Shift+$&")) },
    ]),
  );
