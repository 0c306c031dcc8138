// Calls the API. Its paths are relative, so the page works under a proxy's prefix.

import { askForToken, token } from "./login.js";

/** A failure that the pipeline has reported. */
export class Refusal extends Error {
  /** @param {{code: string, message: string, fix: string}} error */
  constructor(error) {
    super(error.message);
    this.code = error.code;
    this.fix = error.fix;
  }
}

/**
 * What went wrong with a call, and how to mend it.
 * @param {unknown} fault
 */
export function explain(fault) {
  return fault instanceof Refusal
    ? `${fault.message.charAt(0).toUpperCase()}${fault.message.slice(1)}. ${fault.fix}`
    : "The pipeline does not answer.";
}

/**
 * Hands over the lines of an answer as they come, and throws the failure that may end it.
 * @template T
 * @param {"GET" | "POST"} method
 * @param {string} route
 * @param {Record<string, string>} parameters
 * @param {(line: T) => void} onLine
 * @param {AbortSignal | null} signal
 */
export async function follow(method, route, parameters, onLine, signal = null) {
  const presented = token();
  const response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, {
    method,
    signal,
    headers: {
      Accept: "application/x-ndjson",
      ...(presented ? { Authorization: `Bearer ${presented}` } : {}),
    },
  });
  if (!response.ok || !response.body) {
    throw new Refusal((await response.json()).error);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter(Boolean)) {
      const report = JSON.parse(line);
      if (report.error) {
        throw new Refusal(report.error);
      }
      onLine(report);
    }
  }
}

/**
 * Returns a call's report, however long that takes.
 * @template T
 * @param {"GET" | "POST"} method
 * @param {string} route
 * @param {Record<string, string>} parameters
 * @param {AbortSignal | null} signal
 * @returns {Promise<T>}
 */
export async function call(method, route, parameters, signal = null) {
  /** @type {T[]} */
  const reports = [];
  await follow(method, route, parameters, (/** @type {T} */ line) => reports.push(line), signal);
  const [report] = reports;
  if (report === undefined) {
    throw new Error("The answer ended before its report.");
  }
  return report;
}

const PATIENCE_MS = 10_000;

/**
 * Reads something that is quickly told. If the token is refused, it asks for another.
 * @template T
 * @param {string} route
 * @param {Record<string, string>} parameters
 * @returns {Promise<T>}
 */
export async function read(route, parameters = {}) {
  try {
    return await call("GET", route, parameters, AbortSignal.timeout(PATIENCE_MS));
  } catch (fault) {
    if (!(fault instanceof Refusal && fault.code === "LOGIN_REFUSED")) {
      throw fault;
    }
    await askForToken();
    return read(route, parameters);
  }
}
