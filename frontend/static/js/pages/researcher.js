// What every researcher's page does.
import { sendForm } from "../lib/forms.js";
import { followServer } from "../lib/live.js";

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  if (!form.dataset.method) return;
  event.preventDefault();
  sendForm(form);
});

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement && target.matches("[data-copy]"))) return;
  const field = /** @type {HTMLInputElement} */ (target.previousElementSibling);
  field.select();
  await navigator.clipboard.writeText(field.value);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

// On a phone the menu scrolls sideways, and may begin with the open section out of sight.
const current = document.querySelector(".menu [aria-current=page]");
if (current instanceof HTMLElement) current.parentElement?.scrollTo({ left: current.offsetLeft - 100 });

followServer();
