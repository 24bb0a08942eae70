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
  return path && !path.direct && el("a", { class: "aside", href: pathAddress(path.from) }, "see its path");
}

/**
 * @param {Data} data
 * @param {number[]} steps
 */
function stepList(data, steps) {
  return el("ol", "steps", steps.map((i) => {
    const { text, uses, assumption } = data.steps[i];
    return el("li", "", el("p", "", text),
      uses.map((use) => el("p", "use", permissionLines([use.permission]), ", by ", grantParts(use.grant))),
      assumption && el("p", "use", badge("medium", "assumes"), " ", assumption));
  }));
}

class PathsSection {
  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    this.paths = rankedPaths(index.data.paths);
    /** @type {Path | undefined} */
    this.chosen = undefined;
    this.search = searchBox("Find a subject", () => this.update());
    this.builtIn = checkbox("Built-in subjects", () => this.update());
    this.total = el("output");
    this.graph = new Graph(index.data, (path) => this.choose(path));
    this.canvas = el("div", "canvas", this.graph.element);
    this.walk = el("div", { class: "walk", "aria-live": "polite" });
    fill(byId("paths"), el("h2", "", "Paths to cluster-admin"),
      el("p", "note", "The shortest path for each subject. Choose a subject to read its steps. A dashed step depends on an assumption."),
      el("div", "card", el("div", "tools", this.search, this.builtIn.element, this.total), this.canvas, this.walk));
    this.update();
  }

  update() {
    const matches = matcher(this.search);
    const paths = this.paths.filter((path) => (!path.builtIn || this.builtIn.input.checked) && matches(path.from.toLowerCase()));
    if (!this.chosen || !paths.includes(this.chosen)) this.chosen = paths.find((path) => !path.direct) ?? paths[0];
    const path = this.chosen;
    fill(this.total, count(paths.length, "path"));
    this.canvas.hidden = !path;
    if (!path) return fill(this.walk, el("p", "note", this.search.value ? "No subject of that name has a known path." : "Only Kubernetes' built-in subjects have a known path."));
    this.graph.show(paths, path);
    fill(this.walk, el("h3", "", "How ", subjectLink(path.from), " ", reachOf(path).words), stepList(this.index.data, path.steps));
  }

  /** @param {Path} path */
  choose(path) {
    this.chosen = path;
    this.update();
    if (this.walk.getBoundingClientRect().top > innerHeight - 2 * boxHeight) this.walk.scrollIntoView({ block: "nearest" });
  }

  /**
   * Goes to a subject's path, whatever the filters were.
   * @param {string} name
   */
  reveal(name) {
    this.chosen = this.index.paths.get(name);
    this.search.value = "";
    this.builtIn.input.checked ||= Boolean(this.chosen?.builtIn);
    this.update();
    goTo(byId("paths"));
  }
}
