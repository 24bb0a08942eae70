// The section that draws the paths to cluster-admin and spells out the chosen one.

const reaches = {
  direct: { tone: "critical", words: "is cluster-admin" },
  certain: { tone: "high", words: "can become cluster-admin" },
  assumed: { tone: "medium", words: "might become cluster-admin" },
};

/** @param {Path} path */
function reachOf(path) {
  if (path.direct) return reaches.direct;
  return path.assumed ? reaches.assumed : reaches.certain;
}

/**
 * Puts first who is cluster-admin, then who surely can become it, and nodes, which come in thousands, last.
 * @param {Path[]} paths
 */
function rankedPaths(paths) {
  const rank = (/** @type {Path} */ path) => Number(!path.direct) + Number(Boolean(path.assumed)) + 3 * Number(path.from.startsWith("node:"));
  return [...paths].sort((a, b) => rank(a) - rank(b) || a.steps.length - b.steps.length);
}

/** @param {Path} path */
function reachBadge(path) {
  return badge(reachOf(path).tone, reachOf(path).words);
}

/** @param {Path | undefined} path */
function pathLink(path) {
  return path && !path.direct && el("a", { class: "aside", href: fragment({ path: path.from }) }, "see its path");
}

/**
 * @param {Step} step
 * @returns {Part[]}
 */
function stepParts({ text, uses, assumption }) {
  return [
    el("p", "", text),
    ...uses.map((use) => el("p", "use", permissionLines([use.permission]), ", by ", grantParts(use.grant))),
    assumption && el("p", "use", badge("medium", "assumes"), " ", assumption),
  ];
}

/**
 * @param {Data} data
 * @param {number[]} steps
 */
function stepList(data, steps) {
  return el("ol", "steps", steps.map((i) => el("li", "", stepParts(data.steps[i]))));
}

class PathsSection {
  /** @param {Index} index */
  constructor(index) {
    const key = filterOf("paths");
    this.index = index;
    this.paths = rankedPaths(index.data.paths);
    this.namespace = new NamespaceFilter("paths", "path", (/** @type {Path} */ path) => pathExtent(index.data, path));
    this.total = el("output");
    this.graph = new Graph(index.data, (path) => {
      address.change({ path: path.from });
      this.showSteps();
    });
    this.canvas = el("div", "canvas", this.graph.element);
    this.walk = el("div", { class: "walk", "aria-live": "polite" });
    fill(byId("paths"), el("h2", "", "Paths to cluster-admin"),
      el("p", "note", "The shortest path for each subject. Choose a subject to read its steps. A dashed step depends on an assumption."),
      el("div", "card",
        el("div", "tools", searchBox("pathsSearch", key, "Find a subject"), checkbox("pathsBuiltIn", key, "Built-in subjects"), this.total),
        this.namespace.element, el("div", "", this.canvas, this.walk)));
    address.define("path", {
      accepts: (name) => index.paths.has(name),
      hiddenBy: (name) => {
        const path = index.paths.get(name);
        return path && this.namespace.allows(path) ? ["pathsSearch"] : ["pathsSearch", "namespace"];
      },
      reveal: () => {
        goTo(byId("paths"));
        this.showSteps();
      },
    });
    address.watch(["path", "pathsSearch", "pathsBuiltIn", ...this.namespace.keys], () => this.draw());
  }

  draw() {
    const search = address.get("pathsSearch"), matches = matcher(search), named = this.index.paths.get(address.get("path"));
    const paths = this.namespace.apply(this.paths.filter((path) =>
      (!path.builtIn || path === named || address.get("pathsBuiltIn")) && matches(path.from.toLowerCase())));
    const path = paths.find((other) => other === named) ?? paths.find((other) => !other.direct) ?? paths[0];
    fill(this.total, count(paths.length, "path"));
    this.canvas.hidden = !path;
    if (!path) {
      return fill(this.walk, el("p", "note", search || address.get("namespace") ? "No known path matches." : "Only Kubernetes' built-in subjects have a known path."));
    }
    this.graph.show(paths, path);
    fill(this.walk, el("h3", "", "How ", subjectLink(path.from), " ", reachOf(path).words), stepList(this.index.data, path.steps));
    // Steps that leave room for the graph stay at the bottom of the window.
    this.walk.classList.toggle("pinned", path === named && this.walk.offsetHeight < 0.6 * innerHeight);
    this.canvas.style.setProperty("--covered", `${this.walk.matches(".pinned") ? this.walk.offsetHeight : 0}px`);
  }

  /** Scrolls as little as it takes to show the steps and, if there is room, the chosen subject in the graph. */
  showSteps() {
    const { walk } = this;
    if (walk.matches(".pinned")) [...this.canvas.querySelectorAll("[aria-pressed=true]")].at(-1)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    else walk.scrollIntoView({ block: walk.offsetHeight > innerHeight - byId("bar").offsetHeight ? "start" : "nearest" });
  }
}
