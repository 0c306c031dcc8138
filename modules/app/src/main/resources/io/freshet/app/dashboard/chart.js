// Draws a figure over time.

import { element, setText, shape } from "./dom.js";
import { clock, span } from "./format.js";

/** @import { Values } from "./types.js" */

/** The width and the height, in the units of a plot's paths. */
const SIZE = 1000;
const SHORTEST_MS = 30_000;
const LONGEST_MS = 300_000;

/** Samples that lie further apart are not joined. */
const GAP_MS = 5000;

/**
 * A round number above a value, so that the scale seldom jumps.
 * @param {number} value
 */
function roundUp(value) {
  const wanted = Math.max(1, value * 1.1);
  const power = 10 ** Math.floor(Math.log10(wanted));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= wanted) ?? 10);
}

/** A bare curve, from zero up. */
export class Plot {
  root = shape("svg", "plot");
  #area = shape("path", "area");
  #curve = shape("path", "curve");

  constructor() {
    this.root.setAttribute("viewBox", `0 0 ${SIZE} ${SIZE}`);
    this.root.setAttribute("preserveAspectRatio", "none");
    this.root.setAttribute("aria-hidden", "true");
    this.root.append(this.#area, this.#curve);
  }

  /**
   * Returns the scales that it has chosen.
   * @param {number[]} times
   * @param {Values} values
   */
  draw(times, values) {
    const end = times.at(-1) ?? 0;
    const width = Math.min(LONGEST_MS, Math.max(SHORTEST_MS, end - (times[0] ?? 0)));
    const start = end - width;
    const points = times
      .map((time, i) => ({ time, value: values[i] ?? null }))
      .filter(({ time }) => time >= start);
    const top = roundUp(Math.max(0, ...points.map(({ value }) => value ?? 0)));

    /** @type {[number, number][][]} */
    const runs = [];
    let last = Number.NEGATIVE_INFINITY;
    for (const { time, value } of points) {
      if (value === null) {
        last = Number.NEGATIVE_INFINITY;
        continue;
      }
      if (time - last > GAP_MS) {
        runs.push([]);
      }
      runs
        .at(-1)
        ?.push([Math.round((SIZE * (time - start)) / width), Math.round(SIZE * (1 - value / top))]);
      last = time;
    }
    this.#curve.setAttribute("d", runs.map((run) => `M${run.join("L")}h0`).join(""));
    this.#area.setAttribute(
      "d",
      runs.map((run) => `M${run[0]?.[0]},${SIZE}L${run.join("L")}V${SIZE}Z`).join(""),
    );
    return { start, width, top, points };
  }
}

/** A plot with its title and scales, which tells the value under the pointer. */
export class Chart {
  #plot = new Plot();
  #cursor = shape("path", "cursor");
  #reading = element("span");
  #ceiling = element("span", "ceiling quiet");
  #since = element("span");
  #drawn = this.#plot.draw([], []);
  #format;

  /**
   * Where the pointer is, from 0 to 1.
   * @type {number | null}
   */
  #pointer = null;

  /**
   * @param {HTMLElement} parent
   * @param {string} title
   * @param {(value: number | null) => string} format
   */
  constructor(parent, title, format) {
    this.#format = format;
    this.#plot.root.append(this.#cursor);
    const frame = element("div", "frame", [this.#plot.root, this.#ceiling]);
    parent.append(
      element("figure", "chart", [
        element("figcaption", "spread", [element("strong", "", title), this.#reading]),
        frame,
        element("div", "spread quiet", [this.#since, element("span", "", "now")]),
      ]),
    );
    frame.addEventListener("pointermove", (event) => {
      const { left, width } = frame.getBoundingClientRect();
      this.#pointer = (event.clientX - left) / width;
      this.#tell();
    });
    frame.addEventListener("pointerleave", () => {
      this.#pointer = null;
      this.#tell();
    });
  }

  /**
   * @param {number[]} times
   * @param {Values} values
   */
  draw(times, values) {
    this.#drawn = this.#plot.draw(times, values);
    setText(this.#ceiling, this.#format(this.#drawn.top));
    setText(this.#since, `${span(this.#drawn.width)} ago`);
    this.#tell();
  }

  #tell() {
    const { start, width, points } = this.#drawn;
    const pointer = this.#pointer;
    const pointed =
      pointer === null ? undefined : points.find(({ time }) => time >= start + pointer * width);
    const value = this.#format((pointed ?? points.at(-1))?.value ?? null);
    setText(this.#reading, pointed ? `${value} at ${clock(pointed.time)}` : value);
    this.#cursor.setAttribute(
      "d",
      pointed ? `M${(SIZE * (pointed.time - start)) / width},0V${SIZE}` : "",
    );
  }
}
