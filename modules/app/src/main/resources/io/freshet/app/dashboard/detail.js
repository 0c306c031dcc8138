// All about the chosen view.

import { showActions } from "./actions.js";
import { Chart } from "./chart.js";
import { showDeltas } from "./deltas.js";
import { showDescription } from "./description.js";
import { byId, element, setChildren, setText, showText } from "./dom.js";
import { bytes, clock, count, rate, span } from "./format.js";

/** @import { View } from "./types.js" */
/** @import { Trends } from "./trends.js" */

const lagChart = new Chart(byId("lag-chart"), "Lag", span);
const rowsChart = new Chart(byId("rows-chart"), "Rows written", rate);

/** @param {View} view */
function facts(view) {
  /** @type {[string, string | null][]} */
  const all = [
    ["Method", view.refresh],
    ["Timing", view.timing],
    ["Group", view.group],
    ["Last refresh", view.last_refresh && clock(view.last_refresh)],
    ["Next refresh", view.next_refresh && clock(view.next_refresh)],
    ["Failures in a row", view.failures ? count(view.failures) : null],
    ["State size", view.refresh === "fast" ? bytes(view.state_bytes) : null],
    [
      "Orphaned",
      view.state === "orphaned"
        ? "It has left the views file. Its table stays until freshet drop."
        : null,
    ],
  ];
  return all.flatMap(([name, value]) =>
    value === null
      ? []
      : element("div", "", [element("dt", "quiet", name), element("dd", "", value)]),
  );
}

/**
 * @param {View | undefined} view
 * @param {Trends} trends
 */
export function showDetail(view, trends) {
  const kept = view?.state === "orphaned" ? undefined : view;
  byId("detail").hidden = !view;
  byId("actions").hidden = !kept;
  byId("kept").hidden = !kept;
  showDeltas(kept);
  if (!view) {
    return;
  }
  setText(byId("view-name"), view.view);
  setText(byId("view-state"), view.state);
  byId("view-state").className = `badge ${view.state}`;
  setChildren(byId("facts"), facts(view));
  showText(
    byId("view-error"),
    view.error && `${view.error}\nIts table is held at its last good state.`,
  );
  showActions(view.view);
  if (kept) {
    lagChart.draw(trends.times, trends.of("lag_ms", view.view));
    rowsChart.draw(trends.times, trends.of("rows_per_second", view.view));
    void showDescription(view);
  }
}
