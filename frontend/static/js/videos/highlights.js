// The form that asks for a film of highlights.
import { api } from "../lib/api.js";
import { refreshLiveParts } from "../lib/live.js";
import { part } from "../lib/parts.js";

const form = part(document, "highlights", HTMLFormElement);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { basis, max_seconds } = Object.fromEntries(new FormData(form));
  try {
    await api(form.dataset.url ?? "", "POST", { basis, max_seconds: max_seconds || null });
    part(form, "refusal").textContent = "";
    await refreshLiveParts();
  } catch (error) {
    part(form, "refusal").textContent = /** @type {Error} */ (error).message;
  }
});
