import { element, find, part, stamp } from "../lib/dom.js";
import { clamp, clock } from "../lib/time.js";
import { Crops } from "./crops.js";

/**
 * @typedef {import("./drawing.js").Drawing} Drawing
 * @typedef {import("../lib/time.js").Span & {id: number, blurred: boolean, sample: import("./drawing.js").Keyframe}} Found
 * @typedef {Found | Drawing} Item
 * @typedef {keyof typeof GROUPS} Group
 */

const PAGE = 48;
const GROUPS = {
  blurred: {
    name: "Blurred",
    action: "Unblur",
    about: "Each picture is one face, followed for up to half a minute. Unblur any that is not a face.",
  },
  clear: {
    name: "Not blurred",
    action: "Blur",
    about: "These looked only a little like faces, or you unblurred them. Blur any that is a face.",
  },
  drawn: { name: "Yours", action: "Change", about: "The boxes that you have drawn." },
};

/** @type {(item: Item) => Group} */
const groupOf = (item) => ("keyframes" in item ? "drawn" : item.blurred ? "blurred" : "clear");

/** @param {Item} item */
export const viewOf = (item) => ("keyframes" in item ? item.keyframes[0] : item.sample);

/** @param {Item} item */
export const keyOf = (item) => `${"keyframes" in item ? "drawn" : "found"} ${item.id}`;

/** A small picture of each box, so that a wrong one stands out. */
export class Gallery {
  /** @type {Item[]} */
  items = [];
  chosenKey = "";
  /** @type {Group} */
  #group = "blurred";
  #page = 0;
  /** @type {Map<string, HTMLElement>} */
  #tiles = new Map();

  /**
   * @param {HTMLElement} root
   * @param {import("../player/player.js").Player} player
   * @param {(item: Item) => void} onAction
   */
  constructor(root, player, onAction) {
    this.root = root;
    this.player = player;
    this.onAction = onAction;
    this.crops = new Crops(player.clip);
    part(root, "earlier").onclick = () => this.#turnTo(this.#group, this.#page - 1);
    part(root, "later").onclick = () => this.#turnTo(this.#group, this.#page + 1);
    for (const group of /** @type {Group[]} */ (Object.keys(GROUPS))) {
      const onclick = () => this.#turnTo(group, 0);
      part(root, "groups").append(element("button", { type: "button", value: group, onclick }));
    }
    player.addEventListener("film", () => {
      this.crops = new Crops(player.clip);
      this.#tiles.clear();
      this.draw();
    });
  }

  /** @param {Item} item */
  choose(item) {
    this.chosenKey = keyOf(item);
    this.#turnTo(groupOf(item), Math.floor(this.#of(groupOf(item)).indexOf(item) / PAGE));
    this.root.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  draw() {
    const { root } = this;
    for (const button of part(root, "groups").querySelectorAll("button")) {
      const group = /** @type {Group} */ (button.value);
      button.textContent = `${GROUPS[group].name} (${this.#of(group).length})`;
      button.ariaPressed = String(group === this.#group);
    }
    const items = this.#of(this.#group);
    const lastPage = Math.max(0, Math.ceil(items.length / PAGE) - 1);
    this.#page = clamp(this.#page, 0, lastPage);
    part(root, "about").textContent = items.length ? GROUPS[this.#group].about : "There are none.";
    part(root, "pages").hidden = !lastPage;
    part(root, "earlier", HTMLButtonElement).disabled = !this.#page;
    part(root, "later", HTMLButtonElement).disabled = this.#page === lastPage;

    const shown = items.slice(PAGE * this.#page, PAGE * (this.#page + 1));
    this.#tiles = new Map(shown.map((item) => [JSON.stringify(item), this.#tile(item)]));
    const [list, tiles] = [part(root, "tiles"), [...this.#tiles.values()]];
    // Tiles that stay are not moved, as that would take the focus and a click from them.
    for (const old of [...list.children]) if (!tiles.some((tile) => tile === old)) old.remove();
    for (const [index, tile] of tiles.entries())
      if (list.children[index] !== tile) list.insertBefore(tile, list.children[index] ?? null);
  }

  /** @param {Group} group */
  #of(group) {
    return this.items.filter((item) => groupOf(item) === group);
  }

  /** @param {Group} group @param {number} page */
  #turnTo(group, page) {
    [this.#group, this.#page] = [group, page];
    this.draw();
  }

  /** @param {Item} item */
  #tile(item) {
    const tile = this.#tiles.get(JSON.stringify(item)) ?? this.#newTile(item);
    tile.ariaCurrent = String(keyOf(item) === this.chosenKey);
    return tile;
  }

  /** @param {Item} item */
  #newTile(item) {
    const tile = stamp(this.root, "tile-template");
    const when = `${clock(item.start_ms)}–${clock(item.end_ms)}`;
    const { action } = GROUPS[groupOf(item)];
    part(tile, "when").textContent = when;
    Object.assign(part(tile, "act"), { textContent: action, ariaLabel: `${action} the box at ${when}` });
    part(tile, "act").onclick = () => this.onAction(item);
    part(tile, "show").onclick = () => {
      this.chosenKey = keyOf(item);
      this.draw();
      this.player.seekMs(viewOf(item).time_ms);
      this.player.root.scrollIntoView({ block: "nearest" });
    };
    this.crops.draw(find("canvas", HTMLCanvasElement, tile), viewOf(item));
    return tile;
  }
}
