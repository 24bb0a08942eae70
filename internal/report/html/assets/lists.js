// Lists that show their first part and the rest on request, so that a list of any length costs the same.

/** The most items that one click adds. */
const pageSize = 100;

let showsEverything = false;

/**
 * Builds elements in which every list is whole and every disclosure is open.
 * @template Built
 * @param {() => Built} build
 */
function inFull(build) {
  showsEverything = true;
  try {
    return build();
  } finally {
    showsEverything = false;
  }
}

/**
 * Says exactly how many items a click will add.
 * @param {number} left
 * @param {string} [what] follows the word "more"
 */
function moreLabel(left, what = "") {
  const more = `more ${what}`.trim();
  return left > pageSize ? `Show ${pageSize} of ${left.toLocaleString("en")} ${more}` : `and ${left} ${more}`;
}

/**
 * Fills a container with the first items and a button for more.
 * @template Item
 * @param {HTMLElement} container
 * @param {Item[]} items
 * @param {number} first how many to show at first
 * @param {(item: Item, i: number) => HTMLElement} show
 * @param {string} [what] the button's name for the items
 */
function fillPaged(container, items, first, show, what) {
  let shown = 0;
  const more = el(container.matches("ul") ? "li" : container.matches("span") ? "span" : "div", "more");
  /** @param {number} number */
  const extend = (number) => {
    const added = items.slice(shown, shown + number).map((item, i) => show(item, shown + i));
    for (const element of added) more.before(element);
    shown += added.length;
    if (shown === items.length) more.remove();
    else fill(more, " ", button("link", () => focusWithin(extend(pageSize)), moreLabel(items.length - shown, what)));
    return added[0];
  };
  fill(container, more);
  // A button for one or two rows would take as much room as the rows.
  extend(showsEverything || (first > 1 && items.length <= first + 2) ? items.length : first);
  return container;
}

/**
 * A plain list of the first few items, or nothing if there are none.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Part | Part[]} show
 */
function lines(items, show) {
  return items.length > 0 && fillPaged(el("ul", "lines"), items, 6, (item) => el("li", "", show(item)));
}

/**
 * A list within a sentence: "a, b and 10 more".
 * @template Item
 * @param {Item[]} items
 * @param {number} first
 * @param {(item: Item) => Part | Part[]} show
 * @param {{separator?: string, what?: string}} [words]
 */
function inSentence(items, first, show, { separator = ", ", what } = {}) {
  return fillPaged(el("span"), items, first, (item, i) => el("span", "", i > 0 && separator, show(item)), what);
}

/**
 * Moves an item that is past the first page to the end of that page.
 * @template Item
 * @param {Item[]} items
 * @param {number} first the size of the page
 * @param {(item: Item) => boolean} isWanted
 */
function onFirstPage(items, first, isWanted) {
  const i = items.findIndex(isWanted);
  return i < first ? items : [...items.slice(0, first - 1), items[i], ...items.slice(first - 1, i), ...items.slice(i + 1)];
}

/** @param {HTMLElement} element */
function focusWithin(element) {
  const target = element.matches("a") ? element : element.querySelector("a, button, summary");
  if (target instanceof HTMLElement) return target.focus();
  element.tabIndex = -1;
  element.focus();
}

/**
 * Makes a disclosure whose body is built when it is first opened.
 * @param {string} className
 * @param {Part[]} summary
 * @param {() => Part} body
 * @param {boolean} isOpen
 */
function disclosure(className, summary, body, isOpen) {
  const details = el("details", { class: className, open: isOpen || showsEverything }, el("summary", "", summary));
  const addBody = () => details.append(el("div", "body", body()));
  if (details.open) addBody();
  else details.addEventListener("toggle", addBody, { once: true });
  return details;
}
