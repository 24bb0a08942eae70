// The list of subjects, and the panel that opens for one of them.

/**
 * @param {Subject} subject
 * @returns {Part[]}
 */
function usageSummary({ usage }) {
  const byState = groupBy(usage?.verdicts ?? [], stateOf);
  const badges = /** @type {const} */ (["missing", "unused", "partly", "unknown"]).flatMap((state) => {
    const same = byState.get(state);
    return same ? badge(state, `${same.length} ${cellStates[state].label}`) : [];
  });
  return usage && badges.length === 0 ? [badge("needed", "all needed")] : joined(badges, " ");
}

/** @param {Index} index */
function showSubjects(index) {
  const hasUsage = index.data.subjects.some((subject) => subject.usage);
  const entries = index.data.subjects.map((subject) => {
    const path = index.paths.get(subject.name);
    const open = (index.findingsOf.get(subject.name) ?? []).filter((finding) => finding.status === "open");
    const rank = [!subject.usage, !path?.direct, !path, open.length ? severities.indexOf(worstOf(open)) : severities.length, !subject.bindings].map(Number);
    const grants = subject.bindings?.map((i) => index.data.bindings[i]).map(({ role, namespace }) => [index.data.roles[role].ruleList, namespace]);
    const likeness = !grants || subject.defaults || subject.workloadCount ? subject.name
      : JSON.stringify([subject.name.split(":")[0], grants, subject.groups, rank, path?.assumed, open.length, subject.usage?.verdicts.map(stateOf)]);
    return { subject, path, open, rank, likeness, text: subject.name.toLowerCase() };
  }).sort((a, b) => a.rank.map((value, i) => value - b.rank[i]).find(Boolean) ?? 0);

  const list = el("div", "rows subjects"), total = el("output");
  const update = () => {
    const matches = matcher(search);
    const shown = entries.filter(({ subject, text }) => (!subject.builtIn || builtIn.input.checked) && text.startsWith(kind.value) && matches(text));
    fill(total, count(shown.length, "subject"));
    // Each match of a search has its own row, so that every subject can be opened.
    const rows = [...groupBy(shown, (entry) => (search.value ? entry.subject.name : entry.likeness)).values()];
    fillPaged(list, rows, 15, ([{ subject, path, open }, ...others]) => el("a", { href: subjectAddress(subject.name) },
      el("span", "subject", subject.name, others.length > 0 && el("span", { class: "note", title: others.slice(0, 20).map((other) => other.subject.name).join("\n") },
        ` and ${others.length.toLocaleString("en")} more with the same permissions`)),
      el("span", "", path && reachBadge(path)),
      el("span", "", open.length > 0 && badge(worstOf(open), count(open.length, "finding"))),
      el("span", "number", (subject.bindings?.length ?? 0) + (subject.defaults?.length ?? 0)),
      el("span", "number", subject.workloadCount ?? 0),
      hasUsage && el("span", "", usageSummary(subject))));
    if (shown.length === 0) fill(list, el("p", "empty", "No subject matches."));
  };
  const search = searchBox("Find a subject", update);
  const builtIn = checkbox("Built-in subjects", update);
  const kind = menu("Every kind", Object.entries(subjectKinds).map(([prefix, noun]) => [`${prefix}:`, `${noun}s`]), update);
  const titles = ["Subject", "Admin access", "Open findings", "Bindings", "Workloads", ...(hasUsage ? ["Usage"] : [])];
  fill(byId("subjects"), el("h2", "", "Subjects"),
    el("p", "note", hasUsage ? "Open a subject to compare its granted permissions with its required permissions." : "Open a subject to see its permissions, and the bindings that grant them."),
    el("div", hasUsage ? "card with-usage" : "card", el("div", "tools", search, kind, builtIn.element, total),
      el("div", { class: "columns", "aria-hidden": "true" }, titles.map((title) => el("span", "", title))), list));
  update();
}

/**
 * @param {Index} index
 * @param {HTMLDialogElement} panel
 * @param {string} name
 */
function showSubject(index, panel, name) {
  const subject = index.subjects.get(name) ?? { name };
  const path = index.paths.get(name);
  const findings = [name, ...(subject.groups ?? [])].flatMap((holder) => index.findingsOf.get(holder) ?? []);
  const problems = el("div", "rows");
  fillPaged(problems, [...groupBy(findings, (f) => f.status + f.cause).values()], 6, (same) => problemRow(index, same));
  const moreWorkloads = (subject.workloadCount ?? 0) - (subject.workloads?.length ?? 0);
  fill(panel,
    el("header", "",
      el("div", "", el("small", "", capitalized(subjectKinds[name.split(":")[0]] ?? "")), el("h2", { id: "subject-name", tabindex: "-1" }, name)),
      button("button", () => panel.close(), "Close")),
    facts([
      ["Admin access", path ? [reachBadge(path), pathLink(path)] : "No known path to cluster-admin"],
      ["Bindings", lines(bindingsOf(index, subject, false), sourceParts)],
      ["Workloads", [
        lines(subject.workloads ?? [], (workload) => [`${workload.kind} `, code(workload.name), !workload.token && ", with no token", " ", place(workload)]),
        moreWorkloads > 0 && `and ${count(moreWorkloads, "more workload")}`,
      ]],
    ]),
    permissionsPart(index, subject, findings.filter((finding) => finding.status !== "accepted")),
    findings.length > 0 && [el("h3", "", "Findings"), el("div", "card", problems)]);
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
  byId("subject-name").focus();
}

/**
 * @param {Index} index
 * @param {Subject} subject
 * @param {Finding[]} findings
 * @returns {Part[]}
 */
function permissionsPart(index, subject, findings) {
  const key = el("div"), tables = el("div");
  const update = () => {
    const matches = matcher(search), words = search.value.toLowerCase().split(/\s+/);
    const sources = bindingsOf(index, subject, common.input.checked), verdicts = subject.usage?.verdicts ?? [];
    const alike = alikeNamespaces(sources, verdicts, findings);
    // A namespace that the filter names gets a table of its own, with its own evidence.
    for (const [first, namespaces] of [...alike]) {
      const others = namespaces.filter((namespace) => !words.includes(namespace));
      alike.delete(first);
      for (const same of [...namespaces.filter((namespace) => words.includes(namespace)).map((namespace) => [namespace]), others]) {
        if (same.length) alike.set(same[0], same);
      }
    }
    const namesOf = new Map([...alike].map(([first, same]) => [first, same.join(" ")]));
    const isShown = (/** @type {{namespace?: string}} */ { namespace }) => !namespace || alike.has(namespace);
    const cells = cellsOf(index.data, sources.filter(({ binding }) => isShown(binding)), verdicts.filter(isShown))
      .filter(({ permission: p, verdict }) => matches(`${p.verb} ${targetText(p)} ${p.name ?? ""} ${scopeText(p)} ${namesOf.get(p.namespace ?? "") ?? ""} ${cellStates[stateOf(verdict)].label}`.toLowerCase()));
    fill(key, legend(cells));
    fill(tables, matrices(cells, findings.filter(isShown), alike));
  };
  const search = searchBox("Filter by resource, verb or state", update);
  const common = checkbox("Permissions that everyone has", update);
  update();
  return [
    el("h3", "", subject.usage ? "Granted and required permissions" : "Granted permissions"),
    el("p", "note", "Choose a mark to see its evidence. ",
      !subject.usage && withCode("To also see the required permissions, run the audit with `--source` or `--audit-log`. "),
      subject.name.startsWith("node:") && withCode("This table shows only RBAC. `leastwise show` also lists the permissions from the Node authorizer.")),
    el("div", "tools", search, common.element), key, tables,
  ];
}
