// A recorder marks the stretches of their own video that nobody should see.
import { forget, keep, kept } from "../annotate/shelf.js";
import { Editor } from "../editor/editor.js";
import { plainState } from "../editor/scheme.js";
import { annotatorApi } from "../lib/api.js";
import { pageData, part } from "../lib/dom.js";

const data = pageData("data");
const editor = new Editor(
  part(document, "editor"),
  { clip: data.clip, labels: [plainState("Private")], marks: kept(data.hide_url)[0]?.[1] ?? [] },
  {
    renew: () => annotatorApi(data.clip_url),
    commands: { hide: { label: "Black out these stretches", keys: [], run: hide } },
  },
);
editor.model.addEventListener("change", () => {
  keep(data.hide_url, editor.model.marks);
  part(editor.root, "save-state").textContent = editor.model.marks.length ? "Not hidden yet" : "";
});

async function hide() {
  const { marks } = editor.model;
  if (editor.unfinished || !marks.length) return editor.say("Give each stretch a start and an end first.");
  try {
    await annotatorApi(data.hide_url, { stretches: marks });
    forget(data.hide_url);
    location.assign(data.home);
  } catch (error) {
    editor.say(`Nothing was hidden. ${/** @type {Error} */ (error).message}`);
  }
}
