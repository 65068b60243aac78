import { api } from "./api.js";
import { part } from "./dom.js";
import { refreshLiveParts } from "./live.js";

/**
 * Sends a form to the API by its `data-method`, without leaving the page. Its section shows a refusal.
 * @param {HTMLFormElement} form
 */
export async function sendForm(form) {
  const refusal = part(form.closest("section") ?? form, "refusal");
  const data = new FormData(form);
  const fields = Object.fromEntries([...data].map(([name, value]) => [name, value || null]));
  refusal.hidden = form.inert = true;
  form.ariaBusy = "true";
  try {
    await api(form.action, form.dataset.method, data.has("file") ? data : fields);
    if (data.has("file")) form.reset();
    await refreshLiveParts();
  } catch (error) {
    refusal.textContent = /** @type {Error} */ (error).message;
    refusal.hidden = false;
  }
  form.inert = false;
  form.ariaBusy = null;
}
