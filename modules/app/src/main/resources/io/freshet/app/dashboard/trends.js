// The pipeline's samples of the last five minutes, which arrive a few at a time.

/** @import { Samples, Values } from "./types.js" */

const KEPT = 300;

/** @typedef {"backlog" | "held_bytes" | "changes_per_second" | "lag_ms" | "rows_per_second"} Figure */

export class Trends {
  /** @type {number[]} */
  times = [];

  /** @type {Map<string, Values>} */
  #series = new Map();

  /** @param {Samples} samples */
  add(samples) {
    /** @type {Map<string, Values>} */
    const next = new Map();
    /** @type {(figure: Figure, name: string, values: Values) => void} */
    const extend = (figure, name, values) => {
      next.set(`${figure} ${name}`, [...this.of(figure, name), ...values].slice(-KEPT));
    };
    extend("backlog", "", samples.backlog);
    extend("held_bytes", "", samples.held_bytes);
    for (const figure of /** @type {const} */ ([
      "changes_per_second",
      "lag_ms",
      "rows_per_second",
    ])) {
      for (const [name, values] of Object.entries(samples[figure])) {
        extend(figure, name, values);
      }
    }
    this.#series = next;
    this.times = [...this.times, ...samples.times_ms].slice(-KEPT);
  }

  /**
   * @param {Figure} figure
   * @param {string} name a table's or a view's, if the figure is not the whole pipeline's
   * @returns {Values}
   */
  of(figure, name = "") {
    return this.#series.get(`${figure} ${name}`) ?? this.times.map(() => null);
  }

  /**
   * Makes one series of several.
   * @param {Figure} figure
   * @param {string[]} names
   * @param {(a: number, b: number) => number} combine
   * @returns {Values}
   */
  across(figure, names, combine) {
    const all = names.map((name) => this.of(figure, name));
    return this.times.map((_, i) => {
      const known = all.flatMap((values) => values[i] ?? []);
      return known.length ? known.reduce((a, b) => combine(a, b)) : null;
    });
  }
}

/**
 * The mean of the last three samples, which is steadier to read than the last.
 * @param {Values} values
 */
export function lately(values) {
  const known = values.slice(-3).filter((value) => value !== null);
  return known.length ? known.reduce((a, b) => a + b) / known.length : null;
}
