// The chosen view's SQL, plan and last refreshes.

import { explain, read } from "./api.js";
import { byId, element, setChildren, setText, tableHead } from "./dom.js";
import { clock, count, span } from "./format.js";
import { highlight } from "./sql.js";

/** @import { Description, View } from "./types.js" */

/** Each reading asks the targets, so one that nothing calls for is rare. */
const REREAD_MS = 30_000;
const RETRY_MS = 3000;
const MOST_REFRESHES = 10;

/** @type {{view: string, standing: string, until: number} | null} */
let shown = null;

/** @param {Description["histories"]} histories */
function showRefreshes(histories) {
  const several = histories.length > 1;
  const rows = histories
    .flatMap(({ target, refreshes }) => refreshes.map((refresh) => ({ target, ...refresh })))
    .sort((a, b) => Date.parse(b.finished_at) - Date.parse(a.finished_at))
    .slice(0, MOST_REFRESHES)
    .map((refresh) =>
      element("tr", "", [
        element("td", "", clock(refresh.finished_at)),
        ...(several ? [element("td", "", refresh.target)] : []),
        element("td", "", refresh.reason),
        element(
          "td",
          "",
          span(Math.max(0, Date.parse(refresh.finished_at) - Date.parse(refresh.started_at))),
        ),
        refresh.error === null
          ? element("td", "", `+${count(refresh.rows_inserted)} −${count(refresh.rows_deleted)}`)
          : element("td", "failed", refresh.error),
      ]),
    );
  const head = tableHead(["Finished", ...(several ? ["Target"] : []), "Reason", "Took", "Rows"]);
  setChildren(byId("refreshes"), rows.length ? [head, element("tbody", "", rows)] : []);
  const absence = histories.length ? "None yet." : "No target has told of them.";
  setText(byId("refreshes-note"), rows.length ? "" : absence);
}

/** @param {Description} description */
function show({ sql, plan, state, reasons, warnings, histories }) {
  setChildren(byId("sql"), highlight(sql ?? "-- It could not be planned."));
  setText(
    byId("plan"),
    plan.length ? plan.join("\n") : "The source runs the query at each refresh.",
  );
  setChildren(
    byId("remarks"),
    [
      ...state.map((line) => `State: ${line}`),
      ...reasons.map((line) => `Not fast: ${line}`),
      ...warnings.map((line) => `Warning: ${line}`),
    ].map((line) => element("li", "quiet", line)),
  );
  showRefreshes(histories);
}

/** Has the next call of `showDescription` read it again. */
export function expireDescription() {
  shown &&= { ...shown, until: 0 };
}

/**
 * Reads the description if the view is another, or has been refreshed since.
 * @param {View} view
 */
export async function showDescription(view) {
  const refreshed = view.timing === "ON COMMIT" ? null : view.last_refresh;
  const standing = JSON.stringify([view.state, view.refresh, view.failures, refreshed]);
  if (shown?.view !== view.view) {
    for (const id of ["sql", "plan", "remarks", "refreshes", "refreshes-note"]) {
      byId(id).replaceChildren();
    }
  } else if (shown.standing === standing && performance.now() < shown.until) {
    return;
  }
  const asked = { view: view.view, standing, until: performance.now() + REREAD_MS };
  shown = asked;
  try {
    /** @type {Description} */
    const description = await read("view", { view: view.view });
    if (shown === asked) {
      show(description);
    }
    if (description.histories.length === 0) {
      asked.until = performance.now() + RETRY_MS;
    }
  } catch (fault) {
    asked.until = performance.now() + RETRY_MS;
    if (shown === asked) {
      setText(byId("refreshes-note"), explain(fault));
    }
  }
}
