// The token. It is kept for this tab alone, and never put in a URL or a cookie.

import { byId, typed } from "./dom.js";

const KEY = "freshet-token";
const dialog = typed("login", HTMLDialogElement);
const field = typed("token", HTMLInputElement);

export function token() {
  return sessionStorage.getItem(KEY);
}

/**
 * Returns once the question has been answered or dismissed.
 * @returns {Promise<void>}
 */
export function askForToken() {
  if (!dialog.open) {
    byId("login-refused").hidden = token() === null;
    field.value = "";
    dialog.showModal();
  }
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(), { once: true }),
  );
}

dialog.addEventListener("submit", () => sessionStorage.setItem(KEY, field.value));
