// The owner's list of videos: adding files, and changing a video in its row.
import { api } from "../lib/api.js";
import { part } from "../lib/dom.js";
import { refreshLiveParts } from "../lib/live.js";
import { Transfers } from "../videos/transfers.js";

const drop = part(document, "drop");
const chooser = part(drop, "files", HTMLInputElement);
const transfers = new Transfers(drop.dataset.url ?? "");

chooser.addEventListener("change", () => {
  for (const file of chooser.files ?? []) transfers.add(file);
  chooser.value = "";
});

// The whole page takes files: a near miss would otherwise have the browser leave it to play one.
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
  if (await send(url, method, body && JSON.parse(body))) await refreshLiveParts();
});

document.addEventListener("change", async ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.dataset.url)) return;
  target.classList.toggle("saved", await send(target.dataset.url, "PATCH", { [target.name]: target.value }));
});

// The list stands still while one of its fields has the focus.
document.addEventListener("keyup", ({ key, target }) => {
  if (key === "Enter" && target instanceof HTMLInputElement && target.dataset.url) target.blur();
});

/**
 * Says whether the server took the change, and shows why if not.
 * @param {string} url
 * @param {string} method
 * @param {object} [body]
 */
async function send(url, method, body) {
  const trouble = part(document, "trouble");
  try {
    await api(url, method, body);
    return (trouble.hidden = true);
  } catch (error) {
    trouble.textContent = `That was not saved. ${/** @type {Error} */ (error).message}`;
    trouble.hidden = false;
    trouble.scrollIntoView({ block: "nearest" });
    return false;
  }
}
