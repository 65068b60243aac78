import { api } from "../lib/api.js";
import { refreshLiveParts } from "../lib/live.js";
import { part } from "../lib/parts.js";
import { GazeOverlay } from "./overlay.js";

/**
 * Brings gaze/panel.html to life, and draws its gaze on the player.
 * @param {import("../player/player.js").Player} player
 */
export function connectGaze(player) {
  const panel = part(document, "gaze");
  const overlay = new GazeOverlay(player);

  function followRun() {
    const run = /** @type {HTMLElement | null} */ (panel.querySelector("[data-run]"));
    part(panel, "gaze-layers").hidden = !run;
    part(panel, "gaze-truth-layer").hidden = !run?.hasAttribute("data-scored");
    overlay.load(run?.dataset.secondsUrl);
  }
  followRun();
  panel.querySelector("#gaze-results")?.addEventListener("refreshed", followRun);

  panel.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.dataset.layer)) return;
    overlay.layers[target.dataset.layer] = target.checked;
    overlay.draw();
  });

  panel.addEventListener("click", ({ target }) => {
    const thumbnail = /** @type {Element} */ (target).closest("[data-start-ms]");
    if (!thumbnail) return;
    player.seekMs(Number(thumbnail.getAttribute("data-start-ms")));
    player.root.scrollIntoView({ block: "nearest" });
  });

  // On the window, so that a declined `data-confirm` has had its say.
  window.addEventListener("submit", (event) => {
    if (!panel.contains(/** @type {Node} */ (event.target)) || event.defaultPrevented) return;
    event.preventDefault();
    send(/** @type {HTMLFormElement} */ (event.target), part(panel, "gaze-error"));
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} notice
 */
async function send(form, notice) {
  const data = new FormData(form);
  notice.hidden = true;
  form.inert = true;
  form.ariaBusy = "true";
  try {
    await api(form.action, form.dataset.method, data.has("file") ? data : Object.fromEntries(data));
    if (data.has("file")) form.reset();
    await refreshLiveParts();
  } catch (error) {
    notice.textContent = /** @type {Error} */ (error).message;
    notice.hidden = false;
  }
  form.inert = false;
  form.ariaBusy = null;
}
