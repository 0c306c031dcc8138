// Draws the flow from tables through views to targets. The views are buttons.

import { Plot } from "./chart.js";
import { byId, element, Keyed, setText, shape, typed } from "./dom.js";
import { bytes, count, counted, rate, span } from "./format.js";
import { lately } from "./trends.js";

/** @import { Overview, Table, Target, View } from "./types.js" */
/** @import { Trends } from "./trends.js" */

/** More make no picture. The filter finds the rest. */
const MOST_VIEWS = 40;

/** Stands for the tables of a complete view that watches none. No table has this name. */
const QUERIES = "Source queries";

/** @typedef {{from: Element | undefined, to: Element | undefined, className: string}} Edge */

/** @param {string} name */
function plainNode(name) {
  const note = element("span", "quiet clipped");
  const root = element("li", "node", [element("strong", "clipped", name), note]);
  root.title = name;
  return { root, note };
}

/** @param {string} name */
function viewNode(name) {
  const note = element("span", "quiet clipped");
  const state = element("span", "state");
  const plot = new Plot();
  const button = element("button", "", [
    element("span", "", [element("strong", "clipped", name), note]),
    plot.root,
    state,
  ]);
  button.value = name;
  button.title = name;
  button.addEventListener("click", () => choose(name));
  return { root: element("li", "", [button]), button, note, state, plot };
}

const filter = typed("filter", HTMLInputElement);
const tableNodes = new Keyed(byId("tables"), plainNode);
const viewNodes = new Keyed(byId("views"), viewNode);
const targetNodes = new Keyed(byId("targets"), plainNode);
const edgePaths = new Keyed(typed("edges", SVGSVGElement), () => ({ root: shape("path", "edge") }));

/** @type {Map<string, Edge>} */
let edges = new Map();

/**
 * The choice is the URL's fragment, so that a link can name a view.
 * @param {string} name
 */
function choose(name) {
  location.replace(`#${new URLSearchParams({ view: name })}`);
}

/** The name of the view that was chosen, if one was. */
export function choice() {
  return new URLSearchParams(location.hash.slice(1)).get("view");
}

/**
 * Chooses and focuses a view before or after the present one.
 * @param {number} by
 */
export function step(by) {
  const buttons = [...byId("views").querySelectorAll("button")];
  const at = buttons.findIndex((button) => button.value === choice());
  const next = buttons[Math.max(0, Math.min(buttons.length - 1, at + by))];
  next?.focus();
  next?.click();
}

/**
 * Returns the view to show in detail. If none was chosen, that is one which has failed, or the first.
 * @param {View[]} views
 */
export function chosenAmong(views) {
  const chosen =
    views.find(({ view }) => view === choice()) ??
    views.find(({ state }) => state === "failed") ??
    views[0];
  if (chosen && chosen.view !== choice()) {
    choose(chosen.view);
  }
  return chosen;
}

/** @param {View} view */
function inputsOf(view) {
  return view.refresh === "complete" && view.tables.length === 0 ? [QUERIES] : view.tables;
}

/**
 * @param {Table | undefined} table
 * @param {Trends} trends
 */
function tableNote(table, trends) {
  if (!table) {
    return "run at each refresh";
  }
  return table.changes === null
    ? "watched for changes"
    : `${rate(lately(trends.of("changes_per_second", table.table)))} · mirror ${bytes(table.state_bytes)}`;
}

/** @param {View} view */
function viewNote({ refresh, timing, lag_ms }) {
  return refresh === null
    ? "no longer kept"
    : `${refresh}, ${timing?.toLowerCase()} · lag ${span(lag_ms)}`;
}

/** @param {Target} target */
function targetNote({ views, retries }) {
  const live = views.filter(({ state }) => state === "live").length;
  return retries.length
    ? "being retried"
    : `${count(live)} of ${counted(views.length, "view")} live`;
}

/**
 * Those that match the filter. If they are too many, the ones that are not live go first.
 * @param {View[]} views
 */
function visible(views) {
  const wanted = filter.value.trim().toLowerCase();
  const matching = views.filter(
    ({ view, state }) => view.toLowerCase().includes(wanted) || state === wanted,
  );
  let note = "";
  if (matching.length > MOST_VIEWS) {
    matching.sort((a, b) => Number(a.state === "live") - Number(b.state === "live"));
    note = `${counted(matching.length - MOST_VIEWS, "more view")} not drawn. Filter by name or state.`;
  } else if (matching.length === 0) {
    note = views.length
      ? "No view matches the filter."
      : "No view is kept. Add some with freshet apply.";
  }
  setText(byId("flow-note"), note);
  return matching.slice(0, MOST_VIEWS);
}

/**
 * @param {View[]} views
 * @param {Target[]} targets
 * @param {Trends} trends
 */
function connect(views, targets, trends) {
  edges = new Map();
  for (const view of views.filter(({ state }) => state !== "orphaned")) {
    const node = viewNodes.items.get(view.view)?.root;
    const chosen = view.view === choice() ? " chosen" : "";
    for (const table of inputsOf(view)) {
      const moving = view.refresh === "fast" && lately(trends.of("changes_per_second", table));
      edges.set(JSON.stringify(["in", table, view.view]), {
        from: tableNodes.items.get(table)?.root,
        to: node,
        className: (moving ? "moving" : "") + chosen,
      });
    }
    const written = lately(trends.of("rows_per_second", view.view)) ? "moving" : "";
    for (const target of targets) {
      const state = target.views.find((there) => there.view === view.view)?.state;
      edges.set(JSON.stringify(["out", view.view, target.target]), {
        from: node,
        to: targetNodes.items.get(target.target)?.root,
        className: (state === "failed" || target.retries.length ? "failed" : written) + chosen,
      });
    }
  }
  drawEdges();
}

function drawEdges() {
  const origin = byId("flow").getBoundingClientRect();
  const boxes = new Map(
    [tableNodes, viewNodes, targetNodes].flatMap(({ parent }) =>
      [...parent.children].map((node) => [node, node.getBoundingClientRect()]),
    ),
  );
  edgePaths.show(edges, ({ root }, { from, to, className }) => {
    const a = from && boxes.get(from);
    const b = to && boxes.get(to);
    if (a && b) {
      const [x1, y1] = [a.right - origin.left, a.top + a.height / 2 - origin.top];
      const [x2, y2] = [b.left - origin.left, b.top + b.height / 2 - origin.top];
      const middle = (x1 + x2) / 2;
      root.setAttribute("d", `M${x1},${y1}C${middle},${y1} ${middle},${y2} ${x2},${y2}`);
    }
    root.setAttribute("class", `edge ${className}`);
  });
}

/**
 * @param {Overview} overview
 * @param {Trends} trends
 */
export function showFlow(overview, trends) {
  const views = visible(overview.views);
  const tables = new Map(overview.tables.map((table) => [table.table, table]));
  const current = views.find(({ view }) => view === choice());
  setText(byId("view-count"), count(overview.views.length));

  tableNodes.show(new Map(views.flatMap(inputsOf).map((name) => [name, name])), (node, name) => {
    setText(
      node.note,
      name === QUERIES || tables.has(name) ? tableNote(tables.get(name), trends) : "not captured",
    );
  });
  viewNodes.show(new Map(views.map((view) => [view.view, view])), (node, view) => {
    node.button.className = `node view ${view.state}`;
    node.button.ariaCurrent = String(view === current);
    // The list is one stop for Tab, and the arrows move within it.
    node.button.tabIndex = view === (current ?? views[0]) ? 0 : -1;
    setText(node.note, viewNote(view));
    setText(node.state, view.state);
    node.plot.draw(trends.times, trends.of("rows_per_second", view.view));
  });
  targetNodes.show(
    new Map(overview.targets.map((target) => [target.target, target])),
    (node, target) => {
      node.root.classList.toggle("failed", target.retries.length > 0);
      setText(node.note, targetNote(target));
    },
  );
  connect(views, overview.targets, trends);
}

new ResizeObserver(drawEdges).observe(byId("flow"));
