// The list of subjects.

/** @typedef {{subject: Subject, path?: Path, open: Finding[], likeness: string}} SubjectEntry */

/**
 * Puts first the subjects with evidence, and then the most powerful.
 * @param {Index} index
 * @returns {SubjectEntry[]}
 */
function rankedSubjects(index) {
  return index.data.subjects.map((subject) => {
    const path = index.paths.get(subject.name);
    const open = (index.findingsOf.get(subject.name) ?? []).filter((finding) => finding.status === "open");
    const rank = [!subject.usage, !path?.direct, !path, open.length ? severities.indexOf(worstOf(open)) : severities.length, !subject.bindings].map(Number);
    const grants = subject.bindings?.map((i) => index.data.bindings[i]).map(({ role, namespace }) => [index.data.roles[role].ruleList, namespace]);
    const likeness = !grants || subject.defaults || subject.workloads ? subject.name
      : JSON.stringify([subject.name.split(":")[0], grants, subject.groups, rank, path?.assumed, open.length, subject.usage?.verdicts.map(stateOf)]);
    return { subject, path, open, rank, likeness };
  }).sort((a, b) => a.rank.map((value, i) => value - b.rank[i]).find(Boolean) ?? 0);
}

/**
 * @param {Index} index
 * @param {SubjectEntry[][]} groups each shows its first subject, and the others on request
 */
function subjectTable(index, groups) {
  const hasUsage = index.data.subjects.some((subject) => subject.usage);
  const titles = ["Subject", "Admin access", "Open findings", "Bindings", "Workloads", ...(hasUsage ? ["Usage"] : [])];
  const row = (/** @type {SubjectEntry} */ { subject, path, open }) => el("a", { href: fragment({ subject: subject.name }) },
    el("span", "subject", subject.name),
    el("span", "", path && reachBadge(path)),
    el("span", "", open.length > 0 && badge(worstOf(open), count(open.length, "finding"))),
    el("span", "number", (subject.bindings?.length ?? 0) + (subject.defaults?.length ?? 0)),
    el("span", "number", subject.workloads?.length ?? 0),
    hasUsage && el("span", "", usageSummary(index, subject)));
  return el("div", hasUsage ? "with-usage" : "",
    el("div", { class: "columns", "aria-hidden": "true" }, titles.map((title) => el("span", "", title))),
    groups.length === 0 ? el("p", "empty", "No subject matches.")
      : fillPaged(el("div", "rows subjects"), groups, 15, (alike) => fillPaged(el("div", "alike"), alike, 1, row, "with the same permissions")));
}

/** @param {Index} index */
function showSubjects(index) {
  const entries = rankedSubjects(index), key = filterOf("subjects");
  const namespace = new NamespaceFilter("subjects", "subject", (/** @type {SubjectEntry} */ { subject }) => subjectExtent(index, subject));
  const table = el("div"), total = el("output");
  fill(byId("subjects"), el("h2", "", "Subjects"),
    el("p", "note", entries.some(({ subject }) => subject.usage)
      ? "Open a subject to compare its granted permissions with its required permissions." : "Open a subject to see its permissions, and the bindings that grant them."),
    el("div", "card",
      el("div", "tools", searchBox("subjectsSearch", key, "Find a subject"), menu("kind", key, "Every kind", Object.keys(subjectKinds), (kind) => `${subjectKinds[kind]}s`),
        checkbox("subjectsBuiltIn", key, "Built-in subjects"), total),
      namespace.element, table));
  address.watch(["subjectsSearch", "kind", "subjectsBuiltIn", ...namespace.keys], () => {
    const search = address.get("subjectsSearch"), matches = matcher(search), kind = address.get("kind");
    const shown = namespace.apply(entries.filter(({ subject: { name, builtIn } }) =>
      (!builtIn || address.get("subjectsBuiltIn")) && (!kind || name.startsWith(`${kind}:`)) && matches(name.toLowerCase())));
    fill(total, count(shown.length, "subject"));
    fill(table, subjectTable(index, [...groupBy(shown, (entry) => (search ? entry.subject.name : entry.likeness)).values()]));
  });
}
