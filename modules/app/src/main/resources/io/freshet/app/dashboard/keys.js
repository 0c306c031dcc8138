// The keyboard. A button's key is its aria-keyshortcuts.

import { byId, typed } from "./dom.js";
import { step } from "./flow.js";

const STEPS = new Map([
  ["j", 1],
  ["k", -1],
]);
const ARROWS = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
  ["End", Number.POSITIVE_INFINITY],
  ["Home", Number.NEGATIVE_INFINITY],
]);

/**
 * Returns whether the key meant something.
 * @param {KeyboardEvent} event
 */
function press({ key, repeat }) {
  const focused = document.activeElement;
  if (focused instanceof HTMLInputElement) {
    const leaves = key === "Enter" || key === "ArrowDown";
    if (leaves) {
      step(Number.NEGATIVE_INFINITY);
    }
    return leaves;
  }
  const by = STEPS.get(key) ?? (byId("views").contains(focused) ? ARROWS.get(key) : undefined);
  if (by !== undefined) {
    step(by);
    return true;
  }
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (repeat || !(control instanceof HTMLElement) || !control.checkVisibility()) {
    return false;
  }
  if (control instanceof HTMLInputElement) {
    control.focus();
  } else {
    control.click();
  }
  return true;
}

export function startKeys() {
  byId("show-keys").addEventListener("click", () => typed("keys", HTMLDialogElement).showModal());
  document.addEventListener("keydown", (event) => {
    const meantForOthers =
      event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
    if (!meantForOthers && press(event)) {
      event.preventDefault();
    }
  });
}
