// The paths to cluster-admin, merged from their common end into a tree, which no edge crosses.

/**
 * @typedef {object} Vertex
 * @property {string} label
 * @property {string} key the same for the same vertex in every drawing
 * @property {Step} [step] the move from here to the parent
 * @property {Path} [path] its own path, or else one that passes through it
 * @property {Map<string, Vertex>} children
 * @property {number} size how many paths pass through it
 */

/**
 * A vertex as drawn or, with `hidden`, a stand-in for those of a vertex's children.
 * @typedef {{vertex: Vertex, parent?: Box, depth: number, row: number, order: number, hidden?: Vertex[]}} Box
 */

const boxHeight = 42;

/**
 * @param {Data} data
 * @param {Path[]} paths
 */
function mergePaths(data, paths) {
  /** @type {Vertex} */
  const root = { label: "cluster-admin", key: "", children: new Map(), size: paths.length };
  for (const path of paths) {
    let vertex = root;
    for (let i = path.steps.length - 1; i >= 0; i--) {
      const step = data.steps[path.steps[i]];
      const label = i ? data.steps[path.steps[i - 1]].to : path.from;
      const key = JSON.stringify([label, Boolean(step.assumption)]);
      const child = vertex.children.get(key) ?? { label, key: vertex.key + key, step, path, children: new Map(), size: 0 };
      vertex.children.set(key, child);
      child.size++;
      if (i === 0) Object.assign(child, { step, path });
      vertex = child;
    }
  }
  return root;
}

/**
 * @param {Vertex} root
 * @param {Path | undefined} path
 * @returns {Set<Vertex>} the vertices that a path passes through
 */
function verticesOn(root, path) {
  const pending = [[root]];
  for (const chain of pending) {
    const last = chain[chain.length - 1];
    if (last.path === path && last.label === path?.from) return new Set(chain);
    for (const child of last.children.values()) pending.push([...chain, child]);
  }
  return new Set();
}

/**
 * Puts certain steps before assumed ones, nodes after other subjects, and then the busiest first.
 * @param {Vertex} a
 * @param {Vertex} b
 */
function byInterest(a, b) {
  const rank = (/** @type {Vertex} */ vertex) => 2 * Number(Boolean(vertex.step?.assumption)) + Number(vertex.label.startsWith("node:"));
  return rank(a) - rank(b) || b.size - a.size;
}

/** @param {Vertex[]} vertices */
function pathsThrough(vertices) {
  return vertices.reduce((sum, vertex) => sum + vertex.size, 0);
}

/**
 * Gives a row to each leaf that is shown, and puts each other vertex amid its children.
 * @param {Vertex} root
 * @param {Set<string>} kept the keys of vertices that are shown whatever the limit
 * @param {(box: Box) => number} limit how many of its children a vertex shows
 */
function arrange(root, kept, limit) {
  /** @type {Box[]} */
  const boxes = [];
  let rows = 0;
  /** @type {(vertex: Vertex, parent?: Box, hidden?: Vertex[]) => Box} */
  const add = (vertex, parent, hidden) => {
    const box = { vertex, parent, hidden, depth: parent ? parent.depth + 1 : 0, row: 0, order: boxes.length };
    boxes.push(box);
    const children = hidden ? [] : [...vertex.children.values()].sort(byInterest), most = limit(box);
    // A stand-in for one child would take as much room as the child.
    /** @type {(child: Vertex, i: number) => boolean} */
    const isShown = (child, i) => i < most || kept.has(child.key) || (children.length === most + 1 && child.size === 1);
    const below = children.filter(isShown).map((child) => add(child, box));
    if (below.length < children.length) below.push(add(vertex, box, children.filter((child, i) => !isShown(child, i))));
    box.row = below.length ? (below[0].row + below[below.length - 1].row) / 2 : rows++;
    return box;
  };
  add(root);
  return { boxes, rows };
}

/**
 * Where the boxes go, and each edge with the start of its label.
 * @typedef {object} Geometry
 * @property {number} width
 * @property {number} height
 * @property {(box: Box) => {x: number, y: number, width: number}} at
 * @property {(box: Box, parent: Box) => {line: string, x: number, y: number}} edge
 */

/**
 * Columns that lead from left to right. They may be wider than what is available.
 * @param {Box[]} boxes
 * @param {number} rows
 * @param {number} available the width in pixels
 * @returns {Geometry}
 */
function inColumns(boxes, rows, available) {
  const depth = boxes.reduce((deepest, box) => Math.max(deepest, box.depth), 0);
  /** @type {(least: number, value: number, most: number) => number} */
  const clamp = (least, value, most) => Math.max(least, Math.min(Math.floor(value), most));
  const width = clamp(132, (available - depth * 140) / (depth + 1), 280), gap = clamp(118, (available - (depth + 1) * width) / depth || 0, 220);
  const total = (depth + 1) * width + depth * gap, margin = Math.max(0, (available - total) / 2), pitch = boxHeight + 10;
  /** @type {Geometry["at"]} */
  const at = (box) => ({ x: margin + (depth - box.depth) * (width + gap), y: box.row * pitch, width });
  /** @type {Geometry["edge"]} */
  const edge = (box, parent) => {
    const x = at(box).x + width, y = at(box).y + boxHeight / 2, endX = at(parent).x - 2, endY = at(parent).y + boxHeight / 2;
    const trunk = endX - 18, bend = Math.min(8, Math.abs(endY - y) / 2), turn = Math.sign(endY - y) * bend;
    return { line: `M${x} ${y}H${trunk - bend}q${bend} 0 ${bend} ${turn}V${endY - turn}q0 ${turn} ${bend} ${turn}H${endX}`, x: x + 8, y: y - 6 };
  };
  return { at, edge, width: Math.max(total, available), height: (rows - 1) * pitch + boxHeight };
}

/**
 * An indented list, for a narrow window.
 * @param {Box[]} boxes
 * @param {number} available the width in pixels
 * @returns {Geometry}
 */
function indented(boxes, available) {
  const indent = 22, pitch = boxHeight + 24;
  /** @type {Geometry["at"]} */
  const at = (box) => ({ x: box.depth * indent, y: box.order * pitch, width: available - box.depth * indent });
  /** @type {Geometry["edge"]} */
  const edge = (box, parent) => {
    const { x, y } = at(box);
    return { line: `M${x} ${y + boxHeight / 2}h-5q-6 0-6-6V${at(parent).y + boxHeight + 2}`, x: x + 2, y: y - 5 };
  };
  return { at, edge, width: available, height: (boxes.length - 1) * pitch + boxHeight };
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Part | Part[])} content
 */
function svg(tag, attributes, ...content) {
  const element = document.createElementNS(byId("markers").namespaceURI, tag);
  setAttributes(element, attributes);
  fill(element, ...content);
  return element;
}

/**
 * Splits "sa:shop/ci" into a caption and a name.
 * @param {string} label
 */
function vertexParts(label) {
  const [, kind, name] = /^(sa|user|group|node):(.*)$/s.exec(label) ?? [];
  if (!kind) return [el("small", "", label === "cluster-admin" ? "every permission" : "gains"), el("span", "", label)];
  const slash = kind === "sa" ? name.indexOf("/") : -1;
  return [el("small", "", slash < 0 ? subjectKinds[kind] : `account in ${name.slice(0, slash)}`), el("span", "", name.slice(slash + 1))];
}

/** A drawing of some paths, of which one is chosen. */
class Graph {
  /**
   * @param {Data} data
   * @param {(path: Path) => void} choose
   */
  constructor(data, choose) {
    this.data = data;
    this.choose = choose;
    this.element = el("div", "graph");
    this.root = mergePaths(data, []);
    /** @type {Set<Vertex>} */
    this.chosen = new Set();
    /** @type {Set<string>} what was once chosen or asked for stays in the drawing, so that nothing moves under the pointer */
    this.kept = new Set();
    this.width = 0;
    addEventListener("resize", () => this.element.clientWidth !== this.width && this.draw());
  }

  /**
   * @param {Path[]} paths
   * @param {Path | undefined} chosen
   */
  show(paths, chosen) {
    this.root = mergePaths(this.data, paths);
    this.chosen = verticesOn(this.root, chosen);
    for (const { key } of this.chosen) this.kept.add(key);
    this.draw();
  }

  /** Shows all of a small tree, and of a large one the first columns with as many rows as fill a screen. */
  fitted() {
    const mostRows = 11, isLarge = this.root.size > 2 * mostRows;
    let most = mostRows;
    const limit = (/** @type {Box} */ { depth }) => (isLarge ? [most, most, 1][depth] ?? 0 : most);
    while (most > 2 && arrange(this.root, new Set(), limit).rows > mostRows) most--;
    return arrange(this.root, this.kept, limit);
  }

  draw() {
    const focused = [...this.element.querySelectorAll("button")].findIndex((element) => element === document.activeElement);
    const { boxes, rows } = this.fitted();
    this.width = this.element.clientWidth;
    const columns = inColumns(boxes, rows, this.width);
    const { at, edge, width, height } = columns.width > this.width && this.width < 720 ? indented(boxes, this.width) : columns;
    const isChosen = (/** @type {Box} */ box) => !box.hidden && this.chosen.has(box.vertex);
    // The chosen path is drawn last, over the stretches that it shares.
    const edges = [...boxes].sort((a, b) => Number(isChosen(a)) - Number(isChosen(b))).flatMap((box) => {
      if (!box.parent) return [];
      const { line, x, y } = edge(box, box.parent);
      const step = box.hidden ? undefined : box.vertex.step;
      return svg("g", { class: `edge${isChosen(box) ? " chosen" : ""}${step?.assumption ? " assumed" : ""}` },
        svg("path", { d: line }), step && svg("text", { x: String(x), y: String(y) }, step.route === "held" ? "is" : step.route.replaceAll("-", " ")));
    });
    fill(this.element, svg("svg", { width: String(width), height: String(height), "aria-hidden": "true" }, edges), boxes.map((box) => {
      const element = this.boxElement(box, isChosen(box));
      const { x, y, width } = at(box);
      Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${boxHeight}px` });
      return element;
    }));
    this.element.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }

  /**
   * Adds a page of the paths through these vertices to the drawing, each from its start.
   * @param {Vertex[]} vertices
   */
  unfold(vertices) {
    let left = pageSize;
    const keep = (/** @type {Vertex} */ vertex) => {
      if (left <= 0) return;
      const children = [...vertex.children.values()].sort(byInterest);
      this.kept.add(vertex.key);
      left -= vertex.size - pathsThrough(children);
      children.forEach(keep);
    };
    vertices.forEach(keep);
    this.draw();
  }

  /**
   * @param {Box} box
   * @param {boolean} isChosen
   */
  boxElement({ vertex, hidden }, isChosen) {
    const { label, path } = vertex;
    if (hidden) {
      const words = moreLabel(pathsThrough(hidden));
      return button({ class: "vertex rest", "aria-label": `${words}: paths to ${label}` }, () => this.unfold(hidden), words);
    }
    if (!path) return el("div", "vertex goal", vertexParts(label));
    return button({ class: "vertex", title: label, "aria-pressed": String(isChosen) }, () => this.choose(path), vertexParts(label));
  }
}
