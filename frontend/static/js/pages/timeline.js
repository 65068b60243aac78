// A video's results page.
import { connectGaze } from "../gaze/panel.js";
import { api, ApiError } from "../lib/api.js";
import { bindCommands } from "../lib/commands.js";
import { find, pageData, part } from "../lib/dom.js";
import { playerCommands } from "../player/controls.js";
import { Player } from "../player/player.js";
import { ResultsView } from "../results/view.js";
import { timelineCommands } from "../timeline/timeline.js";

const RETRY_MS = 3000;

/**
 * Starts the player, and returns the function that brings the results up to date.
 * @param {object} setup
 * @param {string} setup.name
 * @param {string} setup.url of the results
 * @param {import("../player/player.js").Clip} setup.clip
 * @param {string} setup.clip_url
 * @param {boolean} setup.several_labels
 */
function open({ name, url, clip, clip_url, several_labels }) {
  const root = part(document, "results");
  const player = new Player(part(root, "player"), clip, () => api(clip_url));
  const view = new ResultsView(root, player);
  connectGaze(player);

  bindCommands(root, {
    nextDisagreement: { label: "Next disagreement", keys: ["n"], run: () => view.disagreements.jump(1) },
    previousDisagreement: {
      label: "Previous disagreement",
      keys: ["p"],
      run: () => view.disagreements.jump(-1),
    },
    ...(several_labels && {
      nextLabel: { label: "Open the next label", keys: ["]"], run: () => view.labels.step(1) },
      previousLabel: { label: "Open the previous label", keys: ["["], run: () => view.labels.step(-1) },
    }),
    ...playerCommands(player),
    ...timelineCommands(view.timeline),
    saveSvg: { label: "Save the timeline as it is shown", keys: [], run: () => view.saveSvg(name) },
  });

  const correct = document.querySelector("[data-part=correct]");
  if (correct instanceof HTMLAnchorElement) {
    player.addEventListener("frame", () => (correct.search = `t=${player.ms / 1000}`));
    correct.search = `t=${player.ms / 1000}`;
  }

  let asked = 0;
  async function load() {
    const turn = ++asked;
    const results = await api(`${url}?${view.query}`).catch((error) => {
      if (error instanceof ApiError && error.status === 400 && view.labels.key) view.labels.open(""); // it is gone
    });
    if (turn !== asked) return;
    part(root, "hint").hidden = !results;
    part(root, "trouble-loading").hidden = Boolean(results);
    if (results) view.load(results);
    else setTimeout(load, RETRY_MS);
  }
  view.labels.addEventListener("change", load);
  load();
  return load;
}

const version = () => find("#video-state [data-part=version]").textContent;
const update = document.getElementById("setup") ? open(pageData("setup")) : () => location.reload();
let shownVersion = version();
find("#video-state").addEventListener("refreshed", () => {
  if (shownVersion !== version()) update();
  shownVersion = version();
});
