// What the page reads of the API's reports. /api/openapi.json describes them in full.

/** @typedef {"loading" | "live" | "failed" | "orphaned"} State */

/** @typedef {(number | null)[]} Values One for each sample; null where it is not known. */

/**
 * @typedef {object} View
 * @property {string} view
 * @property {State} state
 * @property {"fast" | "complete" | null} refresh
 * @property {string | null} timing
 * @property {string | null} group
 * @property {number | null} lag_ms
 * @property {string | null} last_refresh
 * @property {string | null} next_refresh
 * @property {number} failures
 * @property {string | null} error
 * @property {number | null} state_bytes
 * @property {string[]} tables
 */

/** @typedef {{table: string, changes: number | null, state_bytes: number | null}} Table */

/** @typedef {{target: string, views: {view: string, state: State}[], retries: string[]}} Target */

/**
 * @typedef {object} Samples
 * @property {number[]} times_ms
 * @property {Values} backlog
 * @property {Values} held_bytes
 * @property {Record<string, Values>} changes_per_second
 * @property {Record<string, Values>} lag_ms
 * @property {Record<string, Values>} rows_per_second
 */

/**
 * @typedef {object} Overview
 * @property {View[]} views
 * @property {Table[]} tables
 * @property {Target[]} targets
 * @property {{process: string, roles: string[], active: string[]}[]} processes
 * @property {{rows: number, expected_rows: number} | null} load
 * @property {string[]} retries
 * @property {{held_bytes: number | null, limit_bytes: number | null, warnings: string[]} | null} source
 * @property {number | null} backlog
 * @property {Samples} trends
 */

/**
 * @typedef {object} Refresh
 * @property {string} reason
 * @property {string} started_at
 * @property {string} finished_at
 * @property {number} rows_inserted
 * @property {number} rows_deleted
 * @property {string | null} error
 */

/**
 * @typedef {object} Description
 * @property {string | null} sql
 * @property {string[]} reasons
 * @property {string[]} warnings
 * @property {string[]} plan
 * @property {string[]} state
 * @property {{target: string, refreshes: Refresh[]}[]} histories
 */

/**
 * @typedef {object} Verdict
 * @property {"equal" | "differs" | "repaired" | "undecided" | "failed"} outcome
 * @property {string} target
 * @property {boolean} bad
 * @property {number | null} rows
 * @property {number | null} missing
 * @property {number | null} extra
 * @property {string | null} note
 * @property {{side: string, count: number, values: (string | null)[]}[]} samples
 */

/** @typedef {{row: Record<string, string | null>, multiplicity: number, committed_at: string}} Delta */

/** @typedef {{columns: string[]} | Delta | {skipped: number}} TailLine */

export {};
