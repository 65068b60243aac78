/** The fields in the list of videos. What is typed is saved, or else is marked as unsaved until it is. */

import { api, isPassing } from "../lib/api.js";
import { refreshLiveParts } from "../lib/live.js";

const RETRY_MS = 3000;

/** @typedef {{url: string, name: string, column?: string, value: string, title: string, trouble?: string}} Edit */

/** @param {HTMLElement} notice says which fields are not saved, and why */
export function saveFields(notice) {
  /** @type {Map<string, Edit>} */
  const unsaved = new Map();
  /** @type {(edit: Edit) => string} */
  const selector = ({ url, name, column }) =>
    `input[data-url="${url}"]` + (column ? `[data-column="${CSS.escape(column)}"]` : `[name="${name}"]`);
  let sending = Promise.resolve();

  function show() {
    const failed = [...unsaved.values()].filter((edit) => edit.trouble);
    notice.textContent = failed.map((edit) => `${edit.title} is not saved. ${edit.trouble}`).join(" ");
    notice.hidden = !failed.length;
    for (const [key, edit] of unsaved) {
      const field = document.querySelector(key);
      if (!(field instanceof HTMLInputElement)) unsaved.delete(key);
      else if (field !== document.activeElement) field.value = edit.value;
      if (field && edit.trouble) field.ariaInvalid = "true";
    }
  }

  /** @param {string} key */
  async function send(key) {
    const edit = unsaved.get(key);
    if (!edit) return;
    try {
      await api(edit.url, "PATCH", { [edit.name]: edit.column ? { [edit.column]: edit.value } : edit.value });
      if (unsaved.get(key) === edit) unsaved.delete(key);
      document.querySelector(key)?.removeAttribute("aria-invalid");
      document.querySelector(key)?.classList.add("saved");
      if (edit.name === "recorder") await refreshLiveParts().catch(() => {}); // other rows may have changed
    } catch (error) {
      const failure = /** @type {Error} */ (error);
      edit.trouble = isPassing(failure) ? "There is no connection. Linger keeps trying." : failure.message;
      if (isPassing(failure)) setTimeout(queue, RETRY_MS, key);
      notice.scrollIntoView({ block: "nearest" });
    }
    show();
  }

  /** @param {string} key */
  function queue(key) {
    sending = sending.then(() => send(key)); // in turn, so that an older value cannot land last
  }

  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.dataset.url)) return;
    const edit = {
      url: target.dataset.url,
      name: target.name,
      column: target.dataset.column,
      value: target.value,
      title: `${target.ariaLabel}`,
    };
    target.classList.remove("saved");
    unsaved.set(selector(edit), edit);
    queue(selector(edit));
  });
  // The list stands still while one of its fields has the focus.
  document.addEventListener("keyup", ({ key, target }) => {
    if (key === "Enter" && target instanceof HTMLInputElement && target.dataset.url) target.blur();
  });
  document.addEventListener("refreshed", show);
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
}
