import { Editor } from "../editor/editor.js";
import { plainState } from "../editor/scheme.js";
import { api } from "../lib/api.js";
import { find, pageData, part } from "../lib/dom.js";

const [start, end] = ["start_ms", "end_ms"].map((name) => find(`[name=${name}]`, HTMLInputElement));
const marks = start.value ? [{ start_ms: Number(start.value), end_ms: Number(end.value) }] : [];
const { model } = new Editor(
  part(document, "editor"),
  { clip: pageData("clip"), labels: [plainState("Example")], marks },
  { renew: () => api("?clip") },
);

model.addEventListener("render", () => {
  const mark = model.chosen ?? model.marks.at(-1);
  [start.value, end.value] = [String(mark?.start_ms ?? ""), String(mark?.end_ms ?? "")];
});
