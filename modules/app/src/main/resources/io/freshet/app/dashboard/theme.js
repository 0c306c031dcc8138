// Light or dark: as the system has it, until the button chooses the other.

import { byId, setText } from "./dom.js";

const KEY = "freshet-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

function systemTheme() {
  return system.matches ? "dark" : "light";
}

function otherTheme() {
  return (localStorage.getItem(KEY) ?? systemTheme()) === "dark" ? "light" : "dark";
}

function apply() {
  document.documentElement.setAttribute("data-theme", localStorage.getItem(KEY) ?? "system");
  setText(byId("theme"), otherTheme() === "dark" ? "Dark" : "Light");
}

export function startTheme() {
  apply();
  system.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    if (otherTheme() === systemTheme()) {
      localStorage.removeItem(KEY);
    } else {
      localStorage.setItem(KEY, otherTheme());
    }
    apply();
  });
}
