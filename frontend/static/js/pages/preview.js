import { Editor } from "../editor/editor.js";
import { api } from "../lib/api.js";
import { pageData, part } from "../lib/dom.js";

const task = pageData("task");
const renew = async () => (await api(task.clip_url)).clip;
new Editor(part(document, "editor"), task, { label: "Your marks", renew });
