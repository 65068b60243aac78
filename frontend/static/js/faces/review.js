import { api } from "../lib/api.js";
import { bindCommands } from "../lib/commands.js";
import { element, part } from "../lib/dom.js";
import { refreshLiveParts } from "../lib/live.js";
import { clock, spanAt } from "../lib/time.js";
import { playerCommands } from "../player/controls.js";
import { Player } from "../player/player.js";
import { boxAt, dragged, withEdge, withKeyframe } from "./drawing.js";
import { Gallery, keyOf } from "./gallery.js";
import { Paths } from "./paths.js";
import { connectDragging, drawBoxes } from "./stage.js";

/**
 * @typedef {import("./drawing.js").Box} Box
 * @typedef {import("./drawing.js").Drawing} Drawing
 * @typedef {import("./gallery.js").Item} Item
 */

const FIRST_LENGTH_MS = 3000;
const NUDGE = 0.01;
const DIRECTIONS = { j: [-1, 0, "left"], l: [1, 0, "right"], i: [0, -1, "up"], k: [0, 1, "down"] };
const DROPPING = "The box that you are drawing has not been saved. Drop it?";

/** The owner's check of one video's faces. */
export class FaceReview {
  /** @type {Drawing | null} */
  #drawing = null;
  /** @type {Map<string, Item>} */
  #items = new Map();
  #loads = 0;

  /**
   * @param {HTMLElement} root
   * @param {import("../player/player.js").Clip} clip
   * @param {string} videoUrl
   */
  constructor(root, clip, videoUrl) {
    this.root = root;
    this.url = `${videoUrl}faces/`;
    this.player = new Player(part(root, "player"), clip, () => api(`${videoUrl}clip/`));
    this.paths = new Paths(`${this.url}paths/`, clip.fps, () => this.#drawFrame());
    this.gallery = new Gallery(root, this.player, (item) => this.#act(item));
    this.player.addEventListener("frame", () => this.#drawFrame());
    connectDragging(this.player.overlay, {
      drawn: () => this.#drawnBox,
      onDrag: (box) => this.#place(box),
      onClick: (point) => this.#pick(point),
    });
    const follows = part(root, "follows", HTMLInputElement);
    follows.onchange = () => this.#change((drawing) => ({ ...drawing, follows: follows.checked }));
    addEventListener("beforeunload", (event) => this.#hasUnsaved && event.preventDefault());
    bindCommands(root, { ...playerCommands(this.player), ...this.#commands() });
  }

  async load() {
    const turn = ++this.#loads;
    const { found, drawn } = await api(this.url);
    if (turn !== this.#loads) return;
    this.gallery.items = [...found, ...drawn];
    this.#items = new Map(this.gallery.items.map((item) => [keyOf(item), item]));
    this.gallery.draw();
    this.paths.reload();
    this.#drawFrame();
  }

  /** @param {Error} [error] */
  report(error) {
    Object.assign(part(this.root, "problem"), { textContent: error?.message, hidden: !error });
  }

  get #frame() {
    return { start_ms: this.player.ms, end_ms: this.player.endMs };
  }

  get #hasUnsaved() {
    return Boolean(this.#drawing && this.#drawing !== this.#items.get(keyOf(this.#drawing)));
  }

  /** Shows the followed path where it is up to date, and otherwise a straight line between keyframes. */
  get #drawnBox() {
    const drawing = this.#drawing;
    if (!drawing) return undefined;
    const isKeyframe = drawing.keyframes.some(({ time_ms }) => time_ms === this.player.ms);
    const followed = this.#boxes.find(({ key }) => key === keyOf(drawing));
    return drawing.follows && followed && !isKeyframe ? followed.box : boxAt(drawing, this.player.ms);
  }

  get #boxes() {
    return this.paths.at(this.player.frame).map(({ kind, id, box }) => ({ key: `${kind} ${id}`, box }));
  }

  /** @returns {import("../lib/commands.js").Commands} */
  #commands() {
    const edge = (/** @type {"start_ms" | "end_ms"} */ name) => () =>
      this.#change((drawing) => withEdge(drawing, name, this.#frame));
    const nudges = Object.entries(DIRECTIONS).flatMap(([key, [x, y, where]]) =>
      [false, true].map((byCorner) => {
        const keys = [byCorner ? `Shift+${key}` : key];
        const shift = [NUDGE * Number(x), NUDGE * Number(y)];
        const run = () => this.#drawnBox && this.#place(dragged(this.#drawnBox, shift, byCorner));
        return [
          keys[0],
          { label: `Move the box${byCorner ? "’s corner" : ""} ${where}`, keys, run, repeats: true },
        ];
      }),
    );
    return {
      draw: {
        label: "Add a box",
        keys: ["b"],
        run: () => this.#open(null) && this.#place([0.4, 0.35, 0.6, 0.65]),
      },
      startHere: { label: "Start the box here", keys: ["s"], run: edge("start_ms") },
      endHere: { label: "End the box here", keys: ["e"], run: edge("end_ms") },
      ...Object.fromEntries(nudges),
      dropKeyframe: { label: "Remove this keyframe", keys: ["Delete"], run: () => this.#dropKeyframe() },
      save: { label: "Save the box", keys: ["Ctrl+Enter"], run: () => this.#save() },
      cancel: { label: "Drop the changes to the box", keys: ["Escape"], run: () => this.#show(null) },
      remove: { label: "Delete the box", keys: [], run: () => this.#remove() },
    };
  }

  /** @param {Item} item */
  #act(item) {
    if (!("keyframes" in item)) this.#send(`found/${item.id}/`, "PUT", { blurred: !item.blurred });
    else if (this.#open(item)) this.player.seekMs(item.keyframes[0].time_ms);
  }

  /** A click on the picture shows the smallest box under it in the gallery. @param {number[]} point */
  #pick([x, y]) {
    const [hit] = this.#boxes
      .filter(({ box: [left, top, right, bottom] }) => left <= x && x <= right && top <= y && y <= bottom)
      .sort((a, b) => a.box[2] - a.box[0] - (b.box[2] - b.box[0]));
    const item = hit && this.#items.get(hit.key);
    if (!item) return this.player.toggle();
    this.player.pause();
    this.gallery.choose(item);
    this.#drawFrame();
  }

  /** @param {Box} box */
  #place(box) {
    const { player } = this;
    player.pause();
    const end_ms = Math.min(player.clip.end_ms, player.ms + FIRST_LENGTH_MS);
    const fresh = { start_ms: player.ms, end_ms, keyframes: [], follows: true };
    this.#show(withKeyframe(this.#drawing ?? fresh, this.#frame, box));
  }

  #dropKeyframe() {
    this.#change((drawing) => {
      const keyframes = drawing.keyframes.filter(({ time_ms }) => time_ms !== this.player.ms);
      return keyframes.length ? { ...drawing, keyframes } : drawing;
    });
  }

  /** @param {(drawing: Drawing) => Drawing} change */
  #change(change) {
    if (this.#drawing) this.#show(change(this.#drawing));
  }

  /** @param {Drawing | null} drawing */
  #open(drawing) {
    if (this.#hasUnsaved && !confirm(DROPPING)) return false;
    this.#show(drawing);
    return true;
  }

  async #save() {
    if (!this.#drawing) return;
    const { id, ...body } = this.#drawing;
    if (await this.#send(id ? `drawn/${id}/` : "drawn/", id ? "PUT" : "POST", body)) this.#show(null);
  }

  async #remove() {
    if (!confirm("Delete this box? What it covers will be shown.")) return;
    if (await this.#send(`drawn/${this.#drawing?.id}/`, "DELETE")) this.#show(null);
  }

  /**
   * Sends a change to the API, and returns whether it worked.
   * @param {string} path
   * @param {string} method
   * @param {object} [body]
   */
  async #send(path, method, body) {
    const problem = await api(this.url + path, method, body).then(
      () => undefined,
      (error) => error,
    );
    this.report(problem);
    await Promise.allSettled([this.load(), refreshLiveParts()]);
    return !problem;
  }

  /** @param {Drawing | null} drawing */
  #show(drawing) {
    const { root, player } = this;
    this.#drawing = drawing;
    part(root, "drawing").hidden = !drawing;
    this.#drawFrame();
    if (!drawing) return;
    part(root, "span").textContent = `${clock(drawing.start_ms, 1)}–${clock(drawing.end_ms, 1)}`;
    part(root, "follows", HTMLInputElement).checked = drawing.follows;
    part(root, "remove").hidden = !drawing.id;
    const buttons = drawing.keyframes.map(({ time_ms }) =>
      element("button", { type: "button", onclick: () => player.seekMs(time_ms) }, clock(time_ms, 2)),
    );
    part(root, "keyframes").replaceChildren(...buttons);
  }

  #drawFrame() {
    const [drawing, { ms, overlay }] = [this.#drawing, this.player];
    const boxes = this.#boxes.flatMap(({ key, box }) => {
      const item = this.#items.get(key);
      if (!item || (drawing && key === keyOf(drawing))) return [];
      const isClear = "blurred" in item && !item.blurred;
      return [
        { box, classes: `${isClear ? "is-clear" : ""} ${key === this.gallery.chosenKey ? "is-chosen" : ""}` },
      ];
    });
    if (drawing && this.#drawnBox) {
      boxes.push({ box: this.#drawnBox, classes: `is-drawing ${spanAt([drawing], ms) ? "" : "is-clear"}` });
      const { keyframes } = drawing;
      const canDrop = keyframes.length > 1 && keyframes.some(({ time_ms }) => time_ms === ms);
      part(this.root, "drop-keyframe").hidden = !canDrop;
    }
    drawBoxes(overlay, boxes);
  }
}
