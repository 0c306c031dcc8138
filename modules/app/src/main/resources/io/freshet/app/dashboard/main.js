// Asks the pipeline for its overview once a second, and has the page's parts draw it.

import { explain, read } from "./api.js";
import { showDetail } from "./detail.js";
import { byId, setText } from "./dom.js";
import { chosenAmong, showFlow } from "./flow.js";
import { startKeys } from "./keys.js";
import { showOffline, showSummary } from "./summary.js";
import { startTheme } from "./theme.js";
import { Trends } from "./trends.js";

/** @import { Overview } from "./types.js" */

const POLL_MS = 1000;
const trends = new Trends();

/** @type {Overview | null} */
let overview = null;
let connected = false;

function showViews() {
  if (overview) {
    const chosen = chosenAmong(overview.views);
    showFlow(overview, trends);
    showDetail(chosen, trends);
  }
}

/** Returns null if the pipeline has not answered. */
async function ask() {
  try {
    if (!connected) {
      /** @type {{name: string, source: string}} */
      const { name, source } = await read("pipeline");
      setText(byId("identity"), `${name} · ${source}`);
    }
    /** @type {Overview} */
    const answer = await read("overview", { after_ms: String(trends.times.at(-1) ?? 0) });
    connected = true;
    return answer;
  } catch (fault) {
    connected = false;
    showOffline(explain(fault));
    return null;
  }
}

async function poll() {
  const answer = document.hidden ? null : await ask();
  setTimeout(poll, POLL_MS);
  if (answer) {
    overview = answer;
    trends.add(answer.trends);
    byId("main").hidden = false;
    showSummary(answer, trends);
    showViews();
  }
}

startTheme();
startKeys();
addEventListener("hashchange", showViews);
byId("filter").addEventListener("input", showViews);
void poll();
