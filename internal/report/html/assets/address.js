// The page's state, which is kept in the fragment of its address: #severity=high&subject=sa:shop/ci.
// Controls change the address, and sections draw what it says. So a reload, a link and Back need no code of their own.

/**
 * One name that the address can have.
 * @typedef {object} Key
 * @property {(value: string) => boolean} [accepts] whether the value means something in this report
 * @property {(value: string) => string[]} [hiddenBy] the filters that a link to this value must drop
 * @property {() => void} [reveal] scrolls to what the value changes
 * @property {boolean} [isTemporary] whether every link drops it
 */

/** @typedef {Record<string, string>} Changes an empty value removes its key */

const sectionIds = ["verdict", "paths", "findings", "subjects", "gaps"];

/** @param {Changes} values */
function fragment(values) {
  return `#${new URLSearchParams(values)}`.replace(/%(3A|2F|2C)/g, decodeURIComponent);
}

class Address {
  /** @type {Map<string, Key>} */
  keys = new Map();
  /** @type {Map<string, string>} in the order of change, so that the last one says where the reader was */
  values = new Map();
  /** @type {{names: string[], draw: () => void, drawn?: string}[]} */
  watchers = [];
  /** The key that is being typed. Its changes share one entry of the history. */
  typing = "";

  /**
   * @param {string} name
   * @param {Key} key
   */
  define(name, key) {
    this.keys.set(name, key);
  }

  /** @param {string} name */
  get(name) {
    return this.values.get(name) ?? "";
  }

  /**
   * Calls draw at the start, and whenever one of these keys changes.
   * @param {string[]} names
   * @param {() => void} draw
   */
  watch(names, draw) {
    this.watchers.push({ names, draw });
  }

  /**
   * @param {Changes} changes
   * @param {{typed?: string, isDrawn?: boolean, section?: string}} [how] isDrawn if the page already shows the change
   */
  change(changes, { typed = "", isDrawn = false, section = "" } = {}) {
    for (const [name, value] of Object.entries(changes)) {
      this.values.delete(name);
      if (value) this.values.set(name, value);
    }
    const hash = [fragment(Object.fromEntries(this.values)).slice(1), section].filter(Boolean).join("&");
    const isSameEntry = hash === location.hash.slice(1) || (typed && typed === this.typing);
    this.typing = typed;
    // The history saves the scroll position, so this comes before anything moves.
    history[isSameEntry ? "replaceState" : "pushState"]("visited", "", location.href.split("#")[0] + (hash && `#${hash}`));
    this.tellIgnored([]);
    this.draw(isDrawn);
  }

  /**
   * Does what a link does: makes the changes, drops what would hide them, and scrolls there.
   * @param {Changes} changes
   * @param {string} [section]
   */
  go(changes, section) {
    const dropped = [
      ...[...this.keys].filter(([, key]) => key.isTemporary).map(([name]) => name),
      ...Object.entries(changes).flatMap(([name, value]) => this.keys.get(name)?.hiddenBy?.(value) ?? []),
    ];
    this.change({ ...without(dropped), ...changes }, { section });
    this.reveal(Object.keys(changes), section);
  }

  /** Draws the page, and from then on follows links and the history. */
  start() {
    const arrive = (/** @type {boolean} */ scrolls) => {
      const { values, section, ignored } = this.parse(location.hash);
      this.values = new Map(Object.entries(values));
      this.typing = "";
      history.replaceState("visited", "");
      this.tellIgnored(ignored);
      this.draw(false);
      if (scrolls) this.reveal(Object.keys(values), section);
    };
    // For an entry that was visited before, the browser restores the scroll position.
    addEventListener("popstate", ({ state }) => arrive(!state));
    addEventListener("click", (event) => {
      const link = event.target instanceof Element && event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      const { values, section } = this.parse(link.hash);
      this.go(values, section);
    });
    arrive(true);
    // After a reload, lists are folded again, so the old scroll position may not show what the address names.
    if (scrollY > 0) history.scrollRestoration = "manual";
    addEventListener("load", () => setTimeout(() => (history.scrollRestoration = "auto")));
  }

  /** @param {string} hash may be damaged, or from an older report */
  parse(hash) {
    /** @type {{values: Changes, section?: string, ignored: string[]}} */
    const parsed = { values: {}, ignored: [] };
    for (const [name, value] of new URLSearchParams(hash.slice(1))) {
      const key = this.keys.get(name);
      if (sectionIds.includes(name)) parsed.section = name;
      else if (key && value && (key.accepts?.(value) ?? true)) parsed.values[name] = value;
      else if (!key || value) parsed.ignored.push(value ? `${name}=${value}` : name);
    }
    return parsed;
  }

  /** @param {boolean} isDrawn */
  draw(isDrawn) {
    for (const watcher of this.watchers) {
      const state = JSON.stringify(watcher.names.map((name) => this.get(name)));
      if (state !== watcher.drawn && !isDrawn) watcher.draw();
      watcher.drawn = state;
    }
  }

  /**
   * @param {string[]} names the last one that has a place on the page counts
   * @param {string} [section]
   */
  reveal(names, section) {
    if (section) goTo(byId(section));
    else names.filter((name) => this.get(name)).flatMap((name) => this.keys.get(name)?.reveal ?? []).at(-1)?.();
  }

  /** @param {string[]} parts */
  tellIgnored(parts) {
    byId("ignored").hidden = parts.length === 0;
    fill(byId("ignored"), parts.length > 0 && [
      "This report does not have ", code(parts.join(", ").slice(0, 200)), ", so that part of the address was ignored. ",
      button("link", () => this.change({}), "Close"),
    ]);
  }
}

/**
 * @param {string[]} names
 * @returns {Changes} those that remove these keys
 */
function without(names) {
  return Object.fromEntries(names.map((name) => [name, ""]));
}

const address = new Address();
