import { api } from "../lib/api.js";
import { pageData, part } from "../lib/dom.js";
import { consensusOf, researcherEditor } from "../truth/editor.js";

/** @type {import("../truth/editor.js").Task & {version: string}} */
const task = pageData("task");
const editor = researcherEditor(task, { label: "Reference" });
editor.lanes.companions = [consensusOf(task, editor.model.scheme)];
const use = part(editor.root, "use", HTMLSelectElement);
const saveButton = part(editor.root, "save");

// People are scored against a reference as soon as it is stored, so a half-made one is not sent.
let unsaved = false;
for (const source of [editor.model, use]) source.addEventListener("change", () => (unsaved = true));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

saveButton.addEventListener("click", () => {
  if (editor.unfinished) return editor.say(editor.unfinished);
  const labels = task.labels.map(({ key }) => key);
  finish("PUT", { use: use.value, marks: editor.model.marks, labels, version: task.version });
});
editor.root.querySelector("[data-part=discard]")?.addEventListener("click", () => {
  if (confirm("Remove this reference? The chunk becomes an ordinary one again.")) finish("DELETE");
});

/** @param {string} method @param {object} [body] */
async function finish(method, body) {
  try {
    await api(task.url, method, body);
  } catch (error) {
    return editor.say(`Not saved. ${/** @type {Error} */ (error).message}`);
  }
  unsaved = false;
  location.assign(saveButton.dataset.next ?? "");
}
