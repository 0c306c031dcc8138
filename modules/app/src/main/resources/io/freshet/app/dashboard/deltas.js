// The chosen view's deltas as they come. It takes one of the pipeline's tails, while it is watched.

import { explain, follow, Refusal } from "./api.js";
import { byId, element, setText, tableHead, valueCell } from "./dom.js";
import { clock, count, counted } from "./format.js";

/** @import { Delta, TailLine, View } from "./types.js" */

const MOST_ROWS = 12;
const PER_SECOND = 8;
const RETRY_MS = 2000;

const table = byId("deltas");
const note = byId("deltas-note");
const pause = byId("pause");

/** @type {View | undefined} */
let chosen;

/** @type {AbortController | null} */
let tail = null;
let paused = false;
let retryAt = 0;

/**
 * @param {Delta} delta
 * @param {string[]} columns
 */
function rowOf({ row, multiplicity, committed_at }, columns) {
  return element("tr", "", [
    element("td", "quiet", clock(committed_at)),
    element(
      "td",
      multiplicity > 0 ? "gained" : "lost",
      `${multiplicity > 0 ? "+" : "−"}${count(Math.abs(multiplicity))}`,
    ),
    ...columns.map((column) => valueCell(row[column] ?? null)),
  ]);
}

/**
 * Keeps the rows of an earlier tail, if they have the same columns.
 * @param {string[]} columns
 */
function startTable(columns) {
  const head = tableHead(["Committed", "±", ...columns]);
  if (!head.isEqualNode(table.firstChild)) {
    table.replaceChildren(head, element("tbody"));
  }
}

/**
 * @param {string} view
 * @param {AbortController} own
 */
async function listen(view, own) {
  /** @type {string[]} */
  let columns = [];
  let skipped = 0;
  /** @param {TailLine} line */
  const take = (line) => {
    if (own.signal.aborted) {
      return;
    }
    if ("columns" in line) {
      columns = line.columns;
      startTable(columns);
      setText(note, "Waiting for a change.");
      return;
    }
    if ("skipped" in line) {
      skipped += line.skipped;
    } else {
      const body = table.lastElementChild;
      body?.prepend(rowOf(line, columns));
      body?.children[MOST_ROWS]?.remove();
    }
    setText(
      note,
      skipped
        ? `A sample: ${counted(skipped, "more delta")} went by. freshet tail prints all.`
        : "",
    );
  };
  try {
    await follow("GET", "tail", { view, per_second: String(PER_SECOND) }, take, own.signal);
  } catch (fault) {
    // A view that is filled anew ends its tail, and the next one follows the new fill.
    if (!own.signal.aborted && !(fault instanceof Refusal && fault.code === "STOPPED")) {
      setText(note, explain(fault));
    }
  }
  if (tail === own) {
    tail = null;
    retryAt = performance.now() + RETRY_MS;
  }
}

function stop() {
  tail?.abort();
  tail = null;
  retryAt = 0;
}

/**
 * Why a view's deltas are not followed, if they are not.
 * @param {View} view
 */
function hindrance(view) {
  if (view.refresh !== "fast") {
    return "A view that is refreshed completely has no deltas.";
  }
  if (paused || document.hidden) {
    return "Paused.";
  }
  return view.state === "loading" ? "They begin once the view is filled." : null;
}

/** @param {View | undefined} view */
export function showDeltas(view) {
  if (view?.view !== chosen?.view) {
    stop();
    table.replaceChildren();
    setText(note, "");
  }
  chosen = view;
  pause.hidden = view?.refresh !== "fast";
  const why = view && hindrance(view);
  if (!view || why) {
    stop();
    setText(note, why ?? "");
  } else if (tail === null && performance.now() >= retryAt) {
    tail = new AbortController();
    void listen(view.view, tail);
  }
}

pause.addEventListener("click", () => {
  paused = !paused;
  setText(pause, paused ? "Resume" : "Pause");
  showDeltas(chosen);
});
document.addEventListener("visibilitychange", () => showDeltas(chosen));
