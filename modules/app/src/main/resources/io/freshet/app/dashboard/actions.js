// The buttons refresh, verify and rebuild, and what came of them.

import { call, explain } from "./api.js";
import { expireDescription } from "./description.js";
import { byId, element, setChildren, setText, typed, valueCell } from "./dom.js";
import { clock, count, counted, span } from "./format.js";

/** @import { Verdict } from "./types.js" */

/** @typedef {(view: string, took: () => string) => Promise<HTMLElement[]>} Action */

/**
 * By view, since an action goes on while another view is looked at.
 * @type {Map<string, {busy: boolean, report: HTMLElement[]}>}
 */
const outcomes = new Map();
const question = typed("confirm", HTMLDialogElement);
let chosen = "";

/**
 * @param {string} tone
 * @param {string} text
 */
function notice(tone, text) {
  return element("div", `notice ${tone}`, text);
}

/** @param {Verdict} verdict */
function describe({ outcome, target, bad, rows, missing, extra, note, samples }) {
  const findings = {
    equal: `is equal to the source's answer: ${counted(rows ?? 0, "row")}`,
    differs: `differs from the source's answer: ${count(missing)} missing, ${count(extra)} extra`,
    repaired: "has been repaired",
    undecided: "could not be compared",
    failed: "is held at its last good state",
  };
  const good = outcome === "undecided" ? "loading" : "live";
  const report = notice(
    bad ? "failed" : good,
    `At ${clock(Date.now())}, the table in ${target} ${findings[outcome]}.${note ? `\n${note}` : ""}`,
  );
  const lines = samples.map((sample) =>
    element("tr", "", [
      element("td", "quiet", `${count(sample.count)} ${sample.side}`),
      ...sample.values.map(valueCell),
    ]),
  );
  report.append(element("div", "scroll", [element("table", "", [element("tbody", "", lines)])]));
  return report;
}

/** @type {Action} */
async function refresh(view, took) {
  await call("POST", "refresh", { name: view });
  return [notice("live", `Refreshed at ${clock(Date.now())}, in ${took()}.`)];
}

/** @type {Action} */
async function verify(view) {
  /** @type {{views: Verdict[]}} */
  const report = await call("POST", "verify", { view });
  return report.views.map(describe);
}

/** @type {Action} */
async function rebuild(view, took) {
  await call("POST", "rebuild", { view });
  return [notice("live", `Rebuilt at ${clock(Date.now())}, in ${took()}.`)];
}

/**
 * @param {string} view
 * @param {string} doing
 * @param {Action} action
 */
async function perform(view, doing, action) {
  if (outcomes.get(view)?.busy) {
    return;
  }
  outcomes.set(view, { busy: true, report: [notice("", doing)] });
  showActions(chosen);
  const began = performance.now();
  const report = await action(view, () => span(performance.now() - began)).catch((fault) => [
    notice("failed", explain(fault)),
  ]);
  outcomes.set(view, { busy: false, report });
  expireDescription();
  showActions(chosen);
}

/** @param {string} view */
export function showActions(view) {
  chosen = view;
  const outcome = outcomes.get(view);
  setChildren(byId("outcome"), outcome?.report.map((part) => part.cloneNode(true)) ?? []);
  for (const button of byId("actions").children) {
    // A disabled button would lose the focus.
    button.ariaDisabled = String(outcome?.busy ?? false);
  }
}

byId("refresh").addEventListener("click", () => perform(chosen, "Refreshing…", refresh));
byId("verify").addEventListener("click", () =>
  perform(chosen, "Comparing with the source…", verify),
);
byId("rebuild").addEventListener("click", () => {
  const view = chosen;
  if (outcomes.get(view)?.busy) {
    return;
  }
  setText(byId("confirm-view"), view);
  question.returnValue = "";
  question.showModal();
  question.addEventListener(
    "close",
    () => question.returnValue === "yes" && perform(view, "Rebuilding…", rebuild),
    { once: true },
  );
});
