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
 * Returns a function that computes each result once.
 * @template Key, Value
 * @param {(key: Key) => Value} compute
 * @returns {(key: Key) => Value}
 */
function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

/**
 * Brings an element to the top of the window, and the keyboard's focus with it.
 * @param {HTMLElement} element
 */
function goTo(element) {
  element.scrollIntoView();
  element.focus({ preventScroll: true });
}
