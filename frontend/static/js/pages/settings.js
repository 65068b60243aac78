import { api } from "../lib/api.js";
import { find, pageData, part } from "../lib/dom.js";
import { SchemeEditor } from "../scheme/editor.js";

const data = pageData("scheme-data");
const root = find("#scheme");
const form = find("#settings", HTMLFormElement);
const editor = new SchemeEditor(root, data);

const file = part(root, "file", HTMLInputElement);
const start = part(root, "start", HTMLSelectElement);
file.addEventListener("change", () => file.files?.[0] && load("file", file.files[0]));
start.addEventListener("change", () => start.value && load("start", start.value));

const instructions = find("[name=instructions]", HTMLTextAreaElement);
/** A new scheme replaces instructions that came with the old one, but not ones that someone wrote. */
let borrowed = data.preset_instructions.trim();

/** @param {string} name @param {File | string} source */
async function load(name, source) {
  const body = new FormData();
  body.append(name, source);
  file.value = start.value = "";
  try {
    const read = await api(data.read_url, "POST", body);
    const keep = part(root, "keep", HTMLInputElement).checked;
    const added = editor.load(read.labels, keep);
    const replaces = !keep && !data.stored.some((/** @type {{used: boolean}} */ label) => label.used);
    if (replaces && ["", borrowed].includes(instructions.value.trim())) {
      instructions.value = borrowed = read.instructions.trim();
    }
    const skipped =
      added < read.labels.length ? " Those whose names the scheme has already were left out." : "";
    const loaded = `${added} label${added === 1 ? "" : "s"} loaded.${skipped}`;
    say([loaded, ...read.notes, "Nothing changes until you press Save."].join(" "), "success");
  } catch (error) {
    say(/** @type {Error} */ (error).message, "error");
  }
}

/** @param {string} text @param {string} tone */
function say(text, tone) {
  Object.assign(part(root, "notice"), { textContent: text, className: `notice ${tone}`, hidden: false });
}

const contents = () => JSON.stringify([...new FormData(form)]);
let saved = data.typed ? "" : contents();
form.addEventListener("submit", (event) => {
  if (!event.submitter?.hasAttribute("formtarget")) saved = contents();
});
addEventListener("beforeunload", (event) => contents() !== saved && event.preventDefault());
