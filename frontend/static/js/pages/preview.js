import { Editor } from "../editor/editor.js";
import { pageData } from "../lib/dom.js";
import { part } from "../lib/parts.js";

new Editor(part(document, "editor"), pageData("task"), { label: "Your marks" });
