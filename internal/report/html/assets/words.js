// How the things that every section speaks of are written.

/** @type {Severity[]} */
const severities = ["critical", "high", "medium", "low", "info"];

/** @type {Record<string, string>} */
const subjectKinds = { sa: "service account", user: "user", group: "group", node: "node" };

/**
 * Reads as "1 binding" or "3 bindings".
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * Starts a text with a capital, unless it starts with a name such as sa:shop/ci.
 * @param {string} text
 */
function capitalized(text) {
  return text.replace(/^[a-z](?=[a-z]*(-wide)?( |$))/, (letter) => letter.toUpperCase());
}

/** @param {string} text */
function code(text) {
  return el("code", "", text);
}

/**
 * Shows the `code` in one of Leastwise's own sentences.
 * @param {string} text
 */
function withCode(text) {
  return text.split("`").map((piece, i) => (i % 2 ? code(piece) : piece));
}

/**
 * @param {Part[]} parts
 * @param {string} separator
 */
function joined(parts, separator) {
  return parts.flatMap((part, i) => (i ? [separator, part] : [part]));
}

/**
 * @param {Place | undefined} at
 * @param {string} [what] is written there, such as "rule"
 */
function place(at, what) {
  return at?.file ? el("span", "place", what && `${what} at `, at.line ? `${at.file}:${at.line}` : at.file) : null;
}

/**
 * @param {string} tone a severity, or good or plain
 * @param {string} [text]
 */
function badge(tone, text = tone) {
  return el("span", `badge ${tone}`, text);
}

/** @param {string} name */
function subjectLink(name) {
  if (document.body.classList.contains("of-fleet")) return code(name);
  return el("a", { class: "subject", href: fragment({ subject: name }) }, name);
}

/**
 * Reads as resource.group/subresource, or is the URL.
 * @param {{url?: string, group?: string, resource?: string}} target
 */
function targetText({ url, group, resource = "" }) {
  return url ?? (group ? resource.replace(/^[^/]*/, (base) => `${base}.${group}`) : resource);
}

/** @param {Permission} permission */
function scopeText({ url, scope, namespace }) {
  if (url) return "";
  if (scope === "cluster") return "cluster-wide";
  return namespace ? `in ${namespace}` : "in one namespace known at run time";
}

const wildcardWords = new Map([["* *.*", "every verb on every resource"], ["* *", "every verb on every core resource"]]);

/**
 * Puts the verbs on each resource together: "get, list secrets in shop".
 * @param {Permission[]} permissions
 */
function permissionLines(permissions) {
  const byTarget = groupBy(permissions, (p) => JSON.stringify([targetText(p), p.name, scopeText(p)]));
  return [...byTarget.values()].map((same) => {
    const [first] = same;
    const verbs = same.map((p) => p.verb).join(", "), words = `${verbs} ${targetText(first)}`;
    if (first.url === "*") return el("span", "", verbs === "*" ? "every verb" : code(verbs), " on every non-resource URL");
    return el("span", "", wildcardWords.get(words) ?? code(words),
      first.name !== undefined && [" named ", code(first.name || '""')], " ", scopeText(first));
  });
}

/**
 * Shows the name in an object's title, such as "RoleBinding shop/ci", as code.
 * @param {string} title
 * @returns {Part[]}
 */
function titleParts(title) {
  const end = title.indexOf(" ") + 1;
  return [title.slice(0, end), code(title.slice(end))];
}

/** @param {Grant} grant */
function bindingTitle({ bindingKind, namespace, binding }) {
  return `${bindingKind} ${namespace ? `${namespace}/` : ""}${binding}`;
}

/**
 * Reads as "RoleBinding shop/ci → Role deployer  binding at rbac.yaml:20  rule at rbac.yaml:12".
 * @param {Grant} grant
 * @returns {Part[]}
 */
function grantParts(grant) {
  if (!grant.binding) return [grant.reason];
  return [
    ...titleParts(bindingTitle(grant)), ` → ${grant.roleKind} `, code(grant.role ?? ""),
    ...(grant.aggregatedFrom ? [", aggregated from ", code(grant.aggregatedFrom)] : []),
    " ", place(grant.bindingAt, "binding"), " ", place(grant, "rule") ?? (grant.default && el("span", "place", "a Kubernetes default")),
  ];
}

/** @param {Finding[]} findings at least one */
function worstOf(findings) {
  return severities.find((severity) => findings.some((finding) => finding.severity === severity)) ?? "info";
}

/**
 * Lays out labelled facts, leaving out those with nothing to say.
 * @param {[label: string, content: Part | Part[]][]} rows
 */
function facts(rows) {
  const said = rows.filter(([, content]) => [content].flat().some(Boolean));
  return el("dl", "facts", said.flatMap(([label, content]) => [el("dt", "", label), el("dd", "", content)]));
}
