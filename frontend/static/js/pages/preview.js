import { Editor } from "../editor/editor.js";
import { pageData, part } from "../lib/dom.js";

new Editor(part(document, "editor"), pageData("task"), { label: "Your marks" });
