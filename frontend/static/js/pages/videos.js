// The owner's list of videos: adding files, and changing a video in its row.
import { api } from "../lib/api.js";
import { part } from "../lib/dom.js";
import { refreshLiveParts } from "../lib/live.js";
import { saveFields } from "../videos/fields.js";
import { Transfers } from "../videos/transfers.js";

const drop = part(document, "drop");
const chooser = part(drop, "files", HTMLInputElement);
const transfers = new Transfers(drop.dataset.url ?? "");

chooser.addEventListener("change", () => {
  for (const file of chooser.files ?? []) transfers.add(file);
  chooser.value = "";
});

// Files can be dropped anywhere. Otherwise a near miss would make the browser open the file.
for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.toggle("over", name === "dragover");
    if (name === "drop") for (const file of event.dataTransfer.files) transfers.add(file);
  });
}

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLButtonElement && target.dataset.method)) return;
  const { url = "", method, body } = target.dataset;
  try {
    await api(url, method, body && JSON.parse(body));
    say("");
    await refreshLiveParts();
  } catch (error) {
    say(`That was not done. ${/** @type {Error} */ (error).message}`);
  }
});

saveFields(part(document, "unsaved"));

/** @param {string} text */
function say(text) {
  const trouble = Object.assign(part(document, "trouble"), { textContent: text, hidden: !text });
  trouble.scrollIntoView({ block: "nearest" });
}
