// Figures and times in words.

export const UNKNOWN = "–";

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const BRIEF = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });

/** @param {number | null} value */
export function count(value) {
  return value === null ? UNKNOWN : WHOLE.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function counted(value, noun) {
  return `${count(value)} ${noun}${Math.round(value) === 1 ? "" : "s"}`;
}

/** @param {number | null} value */
export function rate(value) {
  return value === null ? UNKNOWN : `${count(value)}/s`;
}

/** @param {number | null} value */
export function bytes(value) {
  if (value === null) {
    return UNKNOWN;
  }
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return `${BRIEF.format(value / 1024 ** power)} ${units[power]}`;
}

/** @type {[number, string][]} */
const SPANS = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
];

/** @param {number | null} millis */
export function span(millis) {
  if (millis === null) {
    return UNKNOWN;
  }
  const [size, unit] = SPANS.find(([least]) => millis >= least) ?? [1, "ms"];
  const amount = millis / size;
  return `${amount < 10 && size > 1 ? Number(amount.toFixed(1)) : Math.round(amount)} ${unit}`;
}

/**
 * The time of day, after the date if that is not today's.
 * @param {string | number} time
 */
export function clock(time) {
  const date = new Date(time);
  const day = DAY.format(date);
  return `${day === DAY.format(new Date()) ? "" : `${day}, `}${CLOCK.format(date)}`;
}
