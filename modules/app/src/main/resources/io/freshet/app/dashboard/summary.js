// What tells at a glance whether all is well: the badge, the notices, the load and four figures.

import { Plot } from "./chart.js";
import { byId, element, setChildren, setText, showText, typed } from "./dom.js";
import { bytes, count, counted, rate, span } from "./format.js";
import { lately } from "./trends.js";

/** @import { Overview, State, Values } from "./types.js" */
/** @import { Trends } from "./trends.js" */

/**
 * @param {string} title
 * @param {string} className
 */
function tile(title, className = "") {
  const figure = element("span", "figure");
  const note = element("span", "quiet clipped");
  const plot = new Plot();
  byId("tiles").append(
    element("div", `card tile ${className}`, [
      element("h2", "quiet", title),
      element("p", "spread", [figure, note]),
      plot.root,
    ]),
  );
  /** @type {(value: string, remark: string, times: number[], values: Values) => void} */
  return (value, remark, times, values) => {
    setText(figure, value);
    setText(note, remark);
    plot.draw(times, values);
  };
}

const showChanges = tile("Changes in the source");
const showLag = tile("Lag, commit to view", "delay");
const showBacklog = tile("Backlog");
const showHeld = tile("Log held in the source");

/**
 * @param {State} tone
 * @param {string} text
 */
function showHealth(tone, text) {
  byId("health").className = `badge ${tone}`;
  setText(byId("health"), text);
  document.title = `${text} · Freshet`;
}

/** Past this, a view that follows every commit is called behind. */
const BEHIND_MS = 30_000;

/**
 * @param {Overview} overview
 * @param {number | null} lag
 * @returns {[State, string]}
 */
function health({ views, retries }, lag) {
  /** @param {State} state */
  const number = (state) => views.filter((view) => view.state === state).length;
  if (number("failed")) {
    return ["failed", `${counted(number("failed"), "view")} failed`];
  }
  if (retries.length || views.some((view) => view.failures)) {
    return ["loading", "Held back"];
  }
  if (number("loading")) {
    return ["loading", `${counted(number("loading"), "view")} loading`];
  }
  if (lag !== null && lag > BEHIND_MS) {
    return ["loading", "Behind the source"];
  }
  return number("live")
    ? ["live", `${counted(number("live"), "view")} live`]
    : ["orphaned", "No views"];
}

/** @param {Overview["load"]} load */
function showLoad(load) {
  byId("load").hidden = load === null;
  if (load) {
    const share = Math.min(1, load.rows / Math.max(1, load.expected_rows));
    typed("load-bar", HTMLProgressElement).value = share;
    setText(
      byId("load-text"),
      `${Math.floor(share * 100)}%, ${count(load.rows)} of about ${count(load.expected_rows)} rows`,
    );
  }
}

/** @param {Overview["source"]} source */
function heldRemark(source) {
  if (source === null) {
    return "not told";
  }
  if (source.held_bytes === null) {
    return "freed by age";
  }
  return source.limit_bytes === null ? "no limit" : `of ${bytes(source.limit_bytes)}`;
}

/** @param {Overview["processes"][number]} process */
function describeProcess({ process, roles, active }) {
  return `${process}: ${roles.map((role) => (active.includes(role) ? role : `${role} (standing by)`)).join(", ")}`;
}

/**
 * @param {Overview} overview
 * @param {Trends} trends
 */
export function showSummary(overview, trends) {
  const { source, tables, processes } = overview;
  const following = overview.views.filter((view) => view.timing === "ON COMMIT");
  const lags = following.flatMap((view) => view.lag_ms ?? []);
  const lag = lags.length ? Math.max(...lags) : null;

  showText(byId("offline"), null);
  showHealth(...health(overview, lag));
  setChildren(
    byId("notices"),
    [...overview.retries, ...(source?.warnings ?? [])].map((text) =>
      element("li", "notice loading", text),
    ),
  );
  showLoad(overview.load);

  const changes = trends.across(
    "changes_per_second",
    tables.map(({ table }) => table),
    (a, b) => a + b,
  );
  showChanges(
    rate(lately(changes)),
    `in ${counted(tables.length, "table")}`,
    trends.times,
    changes,
  );
  showLag(
    span(lag),
    "slowest view",
    trends.times,
    trends.across(
      "lag_ms",
      following.map(({ view }) => view),
      Math.max,
    ),
  );
  showBacklog(count(overview.backlog), "changes to apply", trends.times, trends.of("backlog"));
  showHeld(
    bytes(source?.held_bytes ?? null),
    heldRemark(source),
    trends.times,
    trends.of("held_bytes"),
  );
  setText(
    byId("processes"),
    processes.length > 1 ? processes.map(describeProcess).join(" · ") : "",
  );
}

/** @param {string} why */
export function showOffline(why) {
  showHealth("failed", "No answer");
  showText(byId("offline"), `${why} This page keeps trying.`);
}
