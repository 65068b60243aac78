// Marking a video's private stretches. Saving remakes its films, so it waits for a button.
import { Editor } from "../editor/editor.js";
import { plainState } from "../editor/scheme.js";
import { api } from "../lib/api.js";
import { pageData, part } from "../lib/dom.js";
import { gaps } from "../lib/time.js";

/** @type {{clip: import("../player/player.js").Clip | null, stretches: number[][], url: string}} */
const { clip, stretches, url } = pageData("task");
const REOPENING = "Some time that is private now will be shown again, to annotators too. Go on?";

if (clip) edit(clip);
else
  document.addEventListener(
    "refreshed",
    () => document.querySelector("[data-part=remaking]") || location.reload(),
  );

/** @param {import("../player/player.js").Clip} clip */
function edit(clip) {
  const saved = stretches.map(([start_ms, end_ms]) => ({ start_ms, end_ms }));
  const options = { hatched: false, renew: () => api(`${url}clip/`) };
  const editor = new Editor(
    part(document, "editor"),
    { clip, labels: [plainState("Private")], marks: saved },
    options,
  );
  const save = part(editor.root, "save", HTMLButtonElement);

  editor.model.addEventListener("change", () => (save.disabled = false));
  addEventListener("beforeunload", (event) => save.disabled || event.preventDefault());
  save.addEventListener("click", async () => {
    const { marks } = editor.model;
    if (editor.unfinished) return editor.say(editor.unfinished);
    if (saved.some((stretch) => gaps(marks, stretch).length) && !confirm(REOPENING)) return;
    try {
      const add = marks.map((mark) => [mark.start_ms, mark.end_ms]);
      await api(`${url}private/`, "POST", { add, remove: stretches });
      save.disabled = true;
      location.reload();
    } catch (error) {
      editor.say(`Not saved. ${/** @type {Error} */ (error).message}`);
    }
  });
}
