// What every researcher's page does.
import { followUnfinishedWork } from "../lib/live.js";

document.addEventListener("submit", (event) => {
  const question =
    event.submitter?.dataset.confirm ?? /** @type {HTMLElement} */ (event.target).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement && target.matches("[data-copy]"))) return;
  const field = /** @type {HTMLInputElement} */ (target.previousElementSibling);
  field.select();
  await navigator.clipboard.writeText(field.value);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

followUnfinishedWork();
