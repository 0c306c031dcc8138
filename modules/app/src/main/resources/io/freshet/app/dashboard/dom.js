// Builds the page. Text gets into it only as text nodes.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`The page has no ${type.name} #${id}.`);
  }
  return found;
}

/** @param {string} id */
export function byId(id) {
  return typed(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {string | Node[]} content
 */
export function element(tag, className = "", content = []) {
  const made = document.createElement(tag);
  made.className = className;
  if (typeof content === "string") {
    made.textContent = content;
  } else {
    made.append(...content);
  }
  return made;
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 */
export function shape(tag, className) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  made.setAttribute("class", className);
  return made;
}

/**
 * Leaves equal text alone, so that a selection survives and a screen reader stays quiet.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) {
    target.textContent = text;
  }
}

/**
 * Shows a text, or hides its element if there is none.
 * @param {HTMLElement} target
 * @param {string | null} text
 */
export function showText(target, text) {
  setText(target, text ?? "");
  target.hidden = !text;
}

/**
 * Replaces only the children that differ, for the same reason as `setText`.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function setChildren(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((child, i) => {
    const before = old[i];
    if (!before) {
      parent.append(child);
    } else if (!before.isEqualNode(child)) {
      before.replaceWith(child);
    }
  });
  for (const surplus of old.slice(children.length)) {
    surplus.remove();
  }
}

/** @param {string[]} names */
export function tableHead(names) {
  return element("thead", "", [
    element(
      "tr",
      "",
      names.map((name) => element("th", "", name)),
    ),
  ]);
}

const LONGEST_VALUE = 400;

/**
 * One of a row's values.
 * @param {string | null} value
 */
export function valueCell(value) {
  if (value === null) {
    return element("td", "null", "NULL");
  }
  const text = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value;
  const cell = element("td", "", text);
  cell.title = text;
  return cell;
}

/**
 * Keeps one element for each key, so that focus and animations outlast a redraw.
 * @template {{root: Element}} T
 */
export class Keyed {
  /** @type {Map<string, T>} */
  items = new Map();

  /**
   * @param {Element} parent
   * @param {(key: string) => T} create
   */
  constructor(parent, create) {
    this.parent = parent;
    this.create = create;
  }

  /**
   * @template V
   * @param {Map<string, V>} values
   * @param {(item: T, value: V) => void} update
   */
  show(values, update) {
    for (const [key, item] of this.items) {
      if (!values.has(key)) {
        item.root.remove();
        this.items.delete(key);
      }
    }
    let next = this.parent.firstChild;
    for (const [key, value] of values) {
      const item = this.items.get(key) ?? this.create(key);
      this.items.set(key, item);
      if (item.root === next) {
        next = next.nextSibling;
      } else {
        this.parent.insertBefore(item.root, next);
      }
      update(item, value);
    }
  }
}
