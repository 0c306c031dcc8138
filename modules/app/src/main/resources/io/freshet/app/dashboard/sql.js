// Colours SQL. It only splits the text, so a mistake here costs a colour and no character.

import { element } from "./dom.js";

const KEYWORDS = new Set(
  `all and as asc between by case cast cross desc distinct else end except exists fetch filter from
  full group having in inner intersect interval is join lateral left like limit not null offset on or
  order outer over partition recursive right select then union using values when where window with`.split(
    /\s+/,
  ),
);

const TOKEN = /--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?|[\p{L}\p{N}_$]+|\s+|[\s\S]/gu;

/** @param {string} token */
function kindOf(token) {
  if (token.startsWith("--") || token.startsWith("/*")) {
    return "comment";
  }
  if (/^['\d]/.test(token)) {
    return "literal";
  }
  return KEYWORDS.has(token.toLowerCase()) ? "keyword" : null;
}

/**
 * A query's first line has lost its indentation, so the others lose as much.
 * @param {string} sql
 */
function outdent(sql) {
  const indents = [...sql.matchAll(/\n([ \t]*)\S/g)].map((found) => found[1]?.length ?? 0);
  const least = indents.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  return new RegExp(`\\n[ \\t]{0,${indents.length ? least : 0}}`, "g");
}

/** A longer query is shown plain, since each token would be a node. */
const LONGEST = 50_000;

/**
 * @param {string} sql
 * @returns {Node[]}
 */
export function highlight(sql) {
  if (sql.length > LONGEST) {
    return [new Text(sql)];
  }
  const indentation = outdent(sql);
  return (sql.match(TOKEN) ?? []).map((token) => {
    const kind = kindOf(token);
    return kind
      ? element("span", kind, token)
      : new Text(token.trim() ? token : token.replace(indentation, "\n"));
  });
}
