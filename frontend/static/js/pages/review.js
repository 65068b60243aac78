// The review queue and its pages. A control with `data-key` is pressed by that key.

import { api } from "../lib/api.js";
import { bindCommands } from "../lib/commands.js";
import { find, pageData, part } from "../lib/dom.js";
import { playerCommands, seekOnClick } from "../player/controls.js";
import { Player } from "../player/player.js";
import { reviewRows } from "../review/rows.js";
import { COLOURS } from "../timeline/colours.js";
import { intervalRow } from "../timeline/rows.js";
import { Timeline, timelineCommands } from "../timeline/timeline.js";

/** @typedef {import("../lib/commands.js").Commands} Commands */

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @returns {Commands} */
function controlCommands() {
  return Object.fromEntries(
    all("[data-key]").map((control) => {
      const { key = "", label = "" } = control.dataset;
      return [key, { label, keys: [key], run: () => control.click() }];
    }),
  );
}

/** @returns {Commands} */
function showWork() {
  const { clip, renew, name, lanes, watched } = pageData("playback");
  const player = new Player(part(document, "player"), clip, () => api(renew));
  seekOnClick(find("main"), player);
  const watchedRow = intervalRow({ label: "Watched", spans: watched, colour: COLOURS.sky, height: 8 });
  const rows = [...reviewRows(name, lanes), watchedRow];
  const timeline = new Timeline(part(document, "timeline"), player, { rows });
  if (lanes.length > 1) find(".review").style.setProperty("--below-player", `${timeline.height + 245}px`);
  return { ...playerCommands(player), ...timelineCommands(timeline) };
}

/** Choosing a reason fills in its standard message, unless something has been typed. */
function offerReasons() {
  const grounds = all("[name=ground]");
  const offered = ["", ...grounds.map((ground) => ground.dataset.message)];
  for (const ground of grounds) {
    ground.addEventListener("change", () => {
      const reason = find("#reject textarea", HTMLTextAreaElement);
      if (offered.includes(reason.value)) reason.value = ground.dataset.message ?? "";
    });
  }
}

for (const button of all("[data-opens]")) {
  button.addEventListener("click", () => find(`#${button.dataset.opens}`, HTMLDialogElement).showModal());
}
offerReasons();
bindCommands(find("main"), { ...controlCommands(), ...(document.getElementById("playback") && showWork()) });
