import { Session } from "../annotate/session.js";
import { keep } from "../annotate/shelf.js";
import { annotatorApi } from "../lib/api.js";
import { connectDialogs } from "../lib/dialogs.js";
import { pageData, part } from "../lib/dom.js";

const { task, home, open_token, feedback } = pageData("data");
const session = new Session(document.body, task, home);
if (feedback) session.showFeedback(feedback);
if (open_token) keep(`came by ${open_token}`, home);

connectDialogs(() => session.editor.player.pause());

const form = part(document, "problem-form", HTMLFormElement);
form.addEventListener("submit", async (event) => {
  if (event.submitter?.hasAttribute("formmethod")) return;
  event.preventDefault();
  const fields = new FormData(form);
  const [text, skip, error] = [fields.get("text"), fields.has("skip"), part(form, "problem-error")];
  try {
    await session.autosave.flush();
    const { next } = await annotatorApi(`${session.task.url}report`, { text, skip });
    error.hidden = true;
    form.reset();
    form.closest("dialog")?.close();
    if (skip) session.goTo(next);
    session.editor.say("Your report was sent. Thank you.");
  } catch (failure) {
    error.textContent = /** @type {Error} */ (failure).message;
    error.hidden = false;
  }
});
