import { part } from "./dom.js";

/**
 * Has each button with `data-opens` open the dialog of that name.
 * @param {() => void} opening
 */
export function connectDialogs(opening) {
  for (const button of document.querySelectorAll("[data-opens]")) {
    button.addEventListener("click", (event) => {
      // Closing the dialog would give the focus, and with it Space, back to a clicked button.
      if (event instanceof MouseEvent && event.detail && button instanceof HTMLElement) button.blur();
      opening();
      part(document, button.getAttribute("data-opens") ?? "", HTMLDialogElement).showModal();
    });
  }
}
