// Building blocks. Everything from the report becomes a text node here, and never markup.

/** @typedef {Node | string | number | false | null | undefined} Part */
/** @typedef {Record<string, string | boolean | undefined>} Attributes */

/**
 * Spells out the characters that would hide or reorder text, as the terminal view does.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u${(c.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`);
}

/**
 * Replaces an element's content. Parts that are false, null or undefined are left out.
 * @param {Element} element
 * @param {...(Part | Part[])} content
 */
function fill(element, ...content) {
  element.replaceChildren();
  for (const part of content.flat()) {
    if (part instanceof Node) element.append(part);
    else if (part || part === 0) element.append(printable(String(part)));
  }
}

/**
 * @param {Element} element
 * @param {Attributes} attributes
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : printable(value));
  }
}

/**
 * Makes an element. A string in place of the attributes is its class.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} [attributes]
 * @param {...(Part | Part[])} content
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function el(tag, attributes = {}, ...content) {
  const element = document.createElement(tag);
  setAttributes(element, typeof attributes === "string" ? { class: attributes || undefined } : attributes);
  fill(element, ...content);
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string | Attributes} attributes
 * @param {() => void} action
 * @param {...(Part | Part[])} content
 */
function button(attributes, action, ...content) {
  const element = el("button", attributes, ...content);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} changed
 */
function searchBox(label, changed) {
  const input = el("input", { type: "search", placeholder: label, "aria-label": label, autocomplete: "off", spellcheck: "false" });
  input.addEventListener("input", changed);
  return input;
}

/**
 * Returns a test of whether a lower-case text has every word that was typed.
 * @param {HTMLInputElement} input
 * @returns {(text: string) => boolean}
 */
function matcher(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}

/**
 * @param {string} label
 * @param {() => void} changed
 */
function checkbox(label, changed) {
  const input = el("input", { type: "checkbox" });
  input.addEventListener("change", changed);
  return { input, element: el("label", "check", input, label) };
}

/**
 * Makes a menu whose first choice, of value "", leaves everything in.
 * @param {string} everything
 * @param {[value: string, label: string][]} choices
 * @param {() => void} changed
 */
function menu(everything, choices, changed) {
  const select = el("select", { "aria-label": everything, hidden: choices.length < 2 },
    el("option", { value: "" }, everything), choices.map(([value, label]) => el("option", { value }, label)));
  select.addEventListener("change", changed);
  return select;
}

/**
 * Fills a container with the first items and a button for more, so that a list of any length costs the same.
 * @template Item
 * @param {HTMLElement} container
 * @param {Item[]} items
 * @param {number} first how many to show at first
 * @param {(item: Item) => HTMLElement} show
 */
function fillPaged(container, items, first, show) {
  const pageSize = 100;
  let shown = 0;
  const more = el(container instanceof HTMLUListElement ? "li" : "div", "more");
  /** @param {number} number */
  const extend = (number) => {
    const added = items.slice(shown, shown + number).map(show);
    more.before(...added);
    shown += added.length;
    const left = items.length - shown;
    const label = left > pageSize ? `Show ${pageSize} more of ${left.toLocaleString("en")}` : `Show ${left} more`;
    fill(more, button("link", () => focusWithin(extend(pageSize)), label));
    if (left === 0) more.remove();
    return added[0];
  };
  fill(container, more);
  extend(items.length <= first + 2 ? items.length : first);
}

/** @param {HTMLElement} element */
function focusWithin(element) {
  const target = element.matches("a") ? element : element.querySelector("a, button, summary");
  if (target instanceof HTMLElement) target.focus();
}

/**
 * Makes a disclosure whose body is built when it is first opened.
 * @param {string} className
 * @param {Part[]} summary
 * @param {() => Part[]} body
 */
function disclosure(className, summary, body) {
  const details = el("details", className, el("summary", "", summary));
  details.addEventListener("toggle", () => details.append(el("div", "body", body())), { once: true });
  return details;
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * Brings an element to the top of the window, and the keyboard's focus with it.
 * @param {HTMLElement} element
 */
function goTo(element) {
  element.scrollIntoView();
  element.focus({ preventScroll: true });
}
