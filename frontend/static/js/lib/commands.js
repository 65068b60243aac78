/** One table gives a page its keys, its buttons (`data-command`) and its help. */

import { element, part } from "./dom.js";

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string[]} keys as "t", "Space", "Shift+ArrowLeft" or "Ctrl+z"; Ctrl also stands for ⌘
 * @property {() => void} run
 * @property {boolean} [repeats] whether holding the key down runs it again
 * @property {boolean} [unlisted] left out of the help, as the page shows its key
 * @typedef {Record<string, Command>} Commands
 */

const TYPING = "textarea, select, input:not([type=range], [type=radio], [type=checkbox], [type=submit])";

/** The keys with which a keyboard user works the control that has the focus. */
const CONTROL_KEYS = {
  "button, summary, [type=checkbox]": /^(Space|Enter)$/,
  a: /^Enter$/,
  ".player-volume": /^Arrow/,
  "[type=radio]": /^(Space|Arrow.*)$/,
};

/** @param {KeyboardEvent} event */
function keyName(event) {
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // Many keyboards need Shift or AltGr (reported as Ctrl+Alt) for digits and signs.
  const shift = event.shiftKey && /^[a-z]/i.test(key);
  const ctrl = (event.ctrlKey && !event.altKey) || event.metaKey;
  const alt = event.altKey && /^[a-z\d]/i.test(key);
  return `${ctrl ? "Ctrl+" : ""}${alt ? "Alt+" : ""}${shift ? "Shift+" : ""}${key}`;
}

/**
 * Whether a key press is a shortcut for `root`, and not meant for a field, a control or a dialog.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} root
 */
function isShortcut(event, root) {
  const { target } = event;
  if (!(target instanceof Element) || event.defaultPrevented) return false;
  if (target.matches(TYPING) && keyName(event) !== "Ctrl+Enter") return false;
  if (document.querySelector("dialog[open]") || root.closest("[hidden], [inert]")) return false;
  return !Object.entries(CONTROL_KEYS).some(
    ([control, keys]) => target.matches(control) && keys.test(keyName(event)),
  );
}

/**
 * @param {HTMLElement} root which holds components/keys.html
 * @param {Commands} first
 * @returns {(commands: Commands) => void} puts other commands in their place
 */
export function bindCommands(root, first) {
  const help = part(root, "help", HTMLDialogElement);
  /** @type {Commands} */
  let commands = {};

  /** @param {Commands} given */
  function bind(given) {
    commands = { ...given, help: { label: "Show these keys", keys: ["?"], run: () => help.showModal() } };
    listKeys(part(help, "keys"), commands);
    for (const button of root.querySelectorAll("[data-command]")) {
      const { label = "", keys = [] } = commands[button.getAttribute("data-command") ?? ""] ?? {};
      button.setAttribute("title", keys.length ? `${label} (${keyLabel(keys[0])})` : label);
    }
  }

  document.addEventListener("keydown", (event) => {
    if (!isShortcut(event, root)) return;
    const command = Object.values(commands).find(({ keys }) => keys.includes(keyName(event)));
    if (!command) return;
    event.preventDefault();
    if (command.repeats || !event.repeat) command.run();
  });

  root.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    // A clicked control would keep the focus, and with it Space and the arrows.
    const control = target.closest("button, input");
    if (control instanceof HTMLElement && !control.matches(TYPING) && event.detail) control.blur();
    commands[target.closest("[data-command]")?.getAttribute("data-command") ?? ""]?.run();
  });

  bind(first);
  return bind;
}

/** @param {string} key */
function keyLabel(key) {
  const arrows = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
  return Object.entries(arrows).reduce((label, [name, arrow]) => label.replace(name, arrow), key);
}

/**
 * Fills a `<dl>` with the keys and what they do.
 * @param {HTMLElement} list
 * @param {Commands} commands
 */
function listKeys(list, commands) {
  list.replaceChildren();
  for (const { label, keys, unlisted } of Object.values(commands)) {
    if (unlisted || !keys.length) continue;
    const caps = keys.map((key) => element("kbd", {}, keyLabel(key)));
    list.append(element("div", {}, element("dt", {}, ...caps), element("dd", {}, label)));
  }
}
