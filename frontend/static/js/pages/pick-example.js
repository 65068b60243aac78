import { Editor } from "../editor/editor.js";
import { api } from "../lib/api.js";
import { find, pageData, part } from "../lib/dom.js";

const [start, end] = ["start_ms", "end_ms"].map((name) => find(`[name=${name}]`, HTMLInputElement));
const marks = start.value ? [{ start_ms: Number(start.value), end_ms: Number(end.value) }] : [];
const { model } = new Editor(
  part(document, "editor"),
  { clip: pageData("clip"), marks },
  { renew: () => api("?clip"), label: "Example" },
);

model.addEventListener("render", () => {
  const mark = model.marks.at(model.index);
  [start.value, end.value] = [String(mark?.start_ms ?? ""), String(mark?.end_ms ?? "")];
});
