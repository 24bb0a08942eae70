// Reads a filter such as "delete secrets in shop", and matches it as RBAC does. A test compares this with package rbac.

/**
 * @typedef {object} Vocabulary
 * @property {Set<string>} verbs
 * @property {Set<string>} groups
 * @property {Set<string>} namespaces
 * @property {Map<string, Resource[]>} resources by each of their names
 */

/**
 * A URL, or a resource of one group or, with no `group`, of any.
 * @typedef {{url?: string, group?: string, resource?: string, known?: Resource}} Asked
 */

/**
 * A permission matches if it has one of the verbs on one of the targets. What is absent or empty does not limit it.
 * @typedef {object} Query
 * @property {string[]} verbs
 * @property {Asked[]} targets
 * @property {string} [group]
 * @property {string} [name]
 * @property {string} [namespace]
 * @property {string} [unknownWord] was taken for a resource, but may be a part of any name
 * @property {string[]} others the words that are neither a verb nor a known target
 */

/**
 * @param {Data} data
 * @param {string[]} namespaces
 * @returns {Vocabulary}
 */
function vocabularyOf(data, namespaces) {
  const targets = data.rules.flat();
  const named = groupBy(data.resources.flatMap((resource) => [...new Set([resource.name, ...(resource.aliases ?? [])])].map((name) => ({ name, resource }))), ({ name }) => name);
  return {
    verbs: new Set([...data.verbs, ...targets.flatMap((target) => target.verbs)].filter((verb) => verb !== "*")),
    groups: new Set([...data.resources, ...targets].flatMap(({ group }) => (group && group !== "*" ? group : []))),
    namespaces: new Set(namespaces),
    resources: new Map([...named].map(([name, same]) => [name, same.map(({ resource }) => resource)])),
  };
}

/**
 * Reads resource[.version][.group][/subresource], by any of the resource's names, or a URL.
 * @param {Vocabulary} vocabulary
 * @param {string} word
 * @returns {{targets: Asked[], isKnown: boolean}}
 */
function readTarget(vocabulary, word) {
  if (word.startsWith("/")) return { targets: [{ url: word }], isKnown: true };
  const [, name, written, subresource = ""] = /^([^./]*)(?:\.(?:v\d\w*(?:\.|(?=\/|$)))?([^/]*))?(\/.*)?$/s.exec(word.toLowerCase()) ?? [];
  const group = written === "core" ? "" : written;
  const called = (vocabulary.resources.get(name) ?? []).filter((resource) => group === undefined || resource.group === group);
  if (called.length === 0) return { targets: [{ group, resource: name + subresource }], isKnown: name === "*" };
  const served = called.filter((resource) => !resource.unserved);
  return {
    targets: (served.length ? served : called).map((known) => ({ group: known.group, resource: known.name + subresource, known })),
    isKnown: !subresource || called.some((resource) => resource.subresources?.includes(subresource.slice(1))),
  };
}

/**
 * Takes the words in any order. "in" and "named" say what the next word is.
 * @param {Vocabulary} vocabulary
 * @param {string} text
 */
function readQuery(vocabulary, text) {
  /** @type {Query} */
  const query = { verbs: [], targets: [], others: [] };
  const words = text.split(/[\s,]+/).filter(Boolean);
  words.forEach((word, i) => {
    const lower = word.toLowerCase(), after = words[i - 1];
    const { targets, isKnown } = readTarget(vocabulary, word);
    if (after === "in") query.namespace = lower;
    else if (after === "named") query.name = word;
    else if (word === "in" || word === "named") return;
    else if (vocabulary.verbs.has(lower) || (word === "*" && query.verbs.length === 0)) return void query.verbs.push(lower);
    else if (isKnown) return void query.targets.push(...targets);
    else if (vocabulary.namespaces.has(lower)) query.namespace = lower;
    else if (vocabulary.groups.has(lower)) query.group = lower;
    else if (query.targets.length > 0) query.name = word;
    else Object.assign(query, { targets, unknownWord: lower });
    query.others.push(word);
  });
  return query;
}

/**
 * @param {string} pattern
 * @param {string | undefined} word
 */
function wordCovers(pattern, word) {
  return word === undefined || pattern === word || pattern === "*";
}

/**
 * Knows RBAC's only two wildcards for a resource: a star alone, and a star before a subresource.
 * @param {string} pattern
 * @param {string} resource
 */
function resourceCovers(pattern, resource) {
  return wordCovers(pattern, resource) || (/^[^/]*\/./.test(resource) && pattern === resource.replace(/^[^/]*/, "*"));
}

/**
 * @param {Permission} p
 * @param {Asked} target
 * @param {string[]} verbs those of the query that p has
 */
function targetCovers(p, { url, group, resource = "", known }, verbs) {
  if (p.url || url) return Boolean(p.url && url && (p.url === url || (p.url.endsWith("*") && url.startsWith(p.url.replace(/\*+$/, "")))));
  const isInert = known?.clusterScoped && p.scope === "namespace" && !known.verbsInNamespace?.some((verb) => verbs.some((asked) => wordCovers(asked, verb)));
  return !isInert && wordCovers(p.group ?? "", group) && resourceCovers(p.resource ?? "", resource);
}

/**
 * Tells whether a permission allows some request that the query describes.
 * @param {Permission} p
 * @param {Query} query
 */
function permits(p, { verbs, targets, group, name, namespace }) {
  const allowed = verbs.length ? verbs.filter((verb) => wordCovers(p.verb, verb)) : [p.verb];
  return allowed.length > 0 && (targets.length === 0 || targets.some((target) => targetCovers(p, target, allowed)))
    && (!group || wordCovers(p.group ?? "", group))
    && (!name || p.name === undefined || p.name === name)
    && (!namespace || !p.namespace || p.namespace === namespace);
}

/**
 * Says how the words were understood.
 * @param {Query} query
 * @returns {Part[]}
 */
function queryParts({ verbs, targets, group, name, namespace, unknownWord }) {
  if (verbs.length + targets.length === 0 && !group && !name && !namespace) return [];
  return [
    "Permissions that allow ", ...(verbs.length ? joined(verbs.map(code), " or ") : ["some verb"]),
    ...(targets.length ? [" on ", ...joined(targets.map((target) => code(targetText(target))), " or ")] : []),
    ...(group ? [" in the API group ", code(group)] : []), ...(name ? [" named ", code(name)] : []), ...(namespace ? [" in ", code(namespace)] : []),
    ", with wildcards. ", ...(unknownWord ? [code(unknownWord), " is not a known resource, so rows with that text are shown too."] : []),
  ];
}
