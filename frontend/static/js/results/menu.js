import { part } from "../lib/dom.js";

const CROWD = "annotators";

/** The menu that hides rows. It fires `change` when someone uses it. */
export class RowMenu extends EventTarget {
  /** @type {import("./layers.js").KeyedRow[]} */
  #rows = [];

  /**
   * @param {HTMLDetailsElement} root
   * @param {Set<string>} hidden the keys of rows, and CROWD for those of all annotators
   */
  constructor(root, hidden) {
    super();
    this.root = root;
    this.hidden = hidden;
    this.#connect(part(root, "crowd", HTMLInputElement), CROWD);
    document.addEventListener("pointerdown", (event) => (root.open &&= event.composedPath().includes(root)));
    document.addEventListener("keydown", ({ key }) => (root.open &&= key !== "Escape"));
  }

  /** @param {import("./layers.js").KeyedRow[]} rows */
  offer(rows) {
    this.#rows = rows;
    const choices = rows.map(({ key, label, title = label }) => {
      const choice = document.createElement("label");
      choice.append(
        this.#connect(Object.assign(document.createElement("input"), { type: "checkbox" }), key),
        title,
      );
      return choice;
    });
    part(this.root, "row-choices").replaceChildren(...choices);
    this.#apply();
  }

  /**
   * @param {HTMLInputElement} box
   * @param {string} key
   */
  #connect(box, key) {
    box.checked = !this.hidden.has(key);
    box.addEventListener("change", () => {
      if (box.checked) this.hidden.delete(key);
      else this.hidden.add(key);
      this.#apply();
      this.dispatchEvent(new Event("change"));
    });
    return box;
  }

  #apply() {
    const choices = part(this.root, "row-choices").querySelectorAll("input");
    this.#rows.forEach((row, index) => {
      choices[index].disabled = row.key.startsWith("annotator") && this.hidden.has(CROWD);
      row.hidden = choices[index].disabled || this.hidden.has(row.key);
    });
    const count = this.#rows.filter((row) => row.hidden).length;
    part(this.root, "hidden-count").textContent = count ? ` (${count} hidden)` : "";
  }
}
