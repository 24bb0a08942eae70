// The namespace filter. A thing is in a namespace if it grants something there, or is about a service account from there.
// What is cluster-wide can affect every namespace, so a section that leaves it out says so.

/** @typedef {{namespaces: (string | undefined)[], isClusterWide: boolean}} Extent */

/** @param {string} subject */
function homeOf(subject) {
  return /^(?:sa:|group:system:serviceaccounts:)([^/]+)/.exec(subject)?.[1];
}

/**
 * @param {Data} data
 * @param {number[]} steps
 */
function namespacesOnPath(data, steps) {
  return steps.map((i) => data.steps[i]).flatMap(({ to, uses }) => [homeOf(to), ...uses.map((use) => use.grant.namespace)]);
}

/**
 * @param {Data} data
 * @param {Path} path
 * @returns {Extent}
 */
function pathExtent(data, path) {
  return { namespaces: [homeOf(path.from), ...namespacesOnPath(data, path.steps)], isClusterWide: true };
}

/**
 * @param {Data} data
 * @param {Finding} finding
 * @returns {Extent}
 */
function findingExtent(data, { cause, subject, namespace, grants, steps = [] }) {
  const causeIsIn = /^(?!Cluster)\w+ ([^/ ]+)\//.exec(cause)?.[1];
  const grantsAreIn = grants.map((i) => data.grants[i].namespace);
  return {
    namespaces: [causeIsIn, homeOf(subject), namespace, ...grantsAreIn, ...namespacesOnPath(data, steps)],
    isClusterWide: (grants.length ? grantsAreIn.includes(undefined) : !causeIsIn) || steps.some((i) => data.steps[i].to === "cluster-admin"),
  };
}

/**
 * @param {Index} index
 * @param {Subject} subject
 * @returns {Extent}
 */
function subjectExtent(index, subject) {
  const boundIn = bindingsOf(index, subject, false).map(({ binding }) => binding.namespace);
  return { namespaces: [homeOf(subject.name), ...boundIn], isClusterWide: boundIn.includes(undefined) || index.paths.has(subject.name) };
}

/**
 * @param {Data} data
 * @param {Finding[]} findings
 */
function namespacesOf(data, findings) {
  return [...new Set([
    ...data.bindings.map((binding) => binding.namespace), ...data.subjects.map((subject) => homeOf(subject.name)),
    ...findings.flatMap((finding) => findingExtent(data, finding).namespaces),
  ])].flatMap((namespace) => namespace || []).sort();
}

/**
 * One section's part of the filter, with the note that says what it left out.
 * @template Item
 */
class NamespaceFilter {
  /**
   * @param {string} id the section's
   * @param {string} noun for one item
   * @param {(item: Item) => Extent} extentOf
   */
  constructor(id, noun, extentOf) {
    this.noun = noun;
    this.extentOf = remembered(extentOf);
    this.clusterWideKey = `${id}ClusterWide`;
    this.keys = ["namespace", this.clusterWideKey];
    this.inside = el("span");
    this.outside = el("span");
    this.toggle = checkbox(this.clusterWideKey, filterOf(id), this.outside);
    this.element = el("p", "namespace-note", this.inside, this.toggle);
  }

  /** @param {Item} item */
  allows(item) {
    if (!address.get("namespace")) return true;
    const { namespaces, isClusterWide } = this.extentOf(item);
    return namespaces.includes(address.get("namespace")) || (isClusterWide && Boolean(address.get(this.clusterWideKey)));
  }

  /**
   * Returns the items to show, and counts the others in the note.
   * @param {Item[]} items those that pass the section's other filters
   */
  apply(items) {
    const namespace = address.get("namespace");
    this.element.hidden = !namespace;
    if (!namespace) return items;
    const extents = items.map(this.extentOf), elsewhere = extents.filter(({ namespaces }) => !namespaces.includes(namespace));
    const clusterWide = elsewhere.filter((extent) => extent.isClusterWide).length;
    fill(this.inside, count(items.length - elsewhere.length, this.noun), " in ", code(namespace), ".");
    fill(this.outside, `Show ${count(clusterWide, `more ${this.noun}`)} with cluster-wide access, which can affect `, code(namespace), " too");
    this.toggle.hidden = clusterWide === 0;
    return items.filter((item) => this.allows(item));
  }
}
