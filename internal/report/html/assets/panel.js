// The panel that opens for one subject.

/** Words of a filter that are about a cell's state or scope, and not about a request. */
const stateWords = /(?<!\S)(granted|needed|too wide|unused( in the log)?|unknown|missing|cluster-wide)(?!\S)/gi;

class SubjectPanel {
  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    this.dialog = /** @type {HTMLDialogElement} */ (byId("subject"));
    this.permissions = el("div");
    this.tools = el("div", "tools",
      searchBox("permission", { isTemporary: true }, "Filter, such as: delete secrets"),
      checkbox("common", { isTemporary: true }, "Permissions that everyone has"));
    address.define("subject", { isTemporary: true, accepts: (name) => index.subjects.has(name) || index.findingsOf.has(name) });
    address.watch(["subject"], () => this.draw());
    address.watch(["subject", "permission", "common", "namespace"], () => address.get("subject") && this.drawPermissions());
    const close = () => address.change(without(["subject", "permission", "common"]));
    this.closeButton = button("button", close, "Close");
    this.dialog.addEventListener("close", () => address.get("subject") && !this.dialog.open && close());
    this.dialog.addEventListener("click", ({ target, clientX }) => target === this.dialog && clientX < this.dialog.getBoundingClientRect().left && close());
  }

  /** Returns the subject that the address names, with its findings and those of its groups. */
  chosen() {
    const name = address.get("subject"), subject = this.index.subjects.get(name) ?? { name };
    return { subject, findings: [name, ...(subject.groups ?? [])].flatMap((holder) => this.index.findingsOf.get(holder) ?? []) };
  }

  draw() {
    const { index, dialog } = this;
    if (!address.get("subject")) return dialog.close();
    const { subject, findings } = this.chosen(), { name, usage } = subject, path = index.paths.get(name);
    const problems = [...groupBy(findings, (finding) => finding.problem).values()];
    fill(dialog,
      el("header", "",
        el("div", "", el("small", "", capitalized(subjectKinds[name.split(":")[0]] ?? "")), el("h2", { id: "subject-name", tabindex: "-1" }, name)),
        this.closeButton),
      facts([
        ["Admin access", path ? [reachBadge(path), pathLink(path)] : "No known path to cluster-admin"],
        ["Bindings", lines(bindingsOf(index, subject, false), sourceParts)],
        ["Workloads", lines(subject.workloads ?? [], (workload) => [`${workload.kind} `, code(workload.name), !workload.token && ", with no token", " ", place(workload)])],
      ]),
      el("h3", "", usage ? "Granted and required permissions" : "Granted permissions"),
      el("p", "note", "Choose a mark to see its evidence. ",
        usage ? ["The required permissions are from ", ...evidenceParts(index.data, [usage])]
          : withCode("There is no evidence about the permissions that this subject uses. `--source` or `--audit-log` can give it. "),
        name.startsWith("node:") && withCode("This table shows only RBAC. `leastwise show` also lists the permissions from the Node authorizer.")),
      this.tools, this.permissions,
      problems.length > 0 && [el("h3", "", "Findings"), el("div", "card", fillPaged(el("div", "rows"), problems, 6, (same) => problemRow(index, same)))]);
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    byId("subject-name").focus();
  }

  drawPermissions() {
    const { index } = this, { subject, findings } = this.chosen();
    const typed = address.get("permission"), hasState = matcher(typed.match(stateWords)?.join(" ") ?? "");
    const query = readQuery(index.vocabulary, typed.replace(stateWords, "")), { unknownWord } = query;
    const namespace = query.namespace ?? address.get("namespace");
    const isInScope = (/** @type {{namespace?: string}} */ item) => !namespace || !item.namespace || item.namespace === namespace;
    const sources = bindingsOf(index, subject, Boolean(address.get("common"))).filter(({ binding }) => isInScope(binding));
    const verdicts = (subject.usage?.verdicts ?? []).filter(isInScope), risks = findings.filter((finding) => finding.status !== "accepted" && isInScope(finding));
    const alike = alikeNamespaces(sources, verdicts, risks);
    const isShown = (/** @type {{namespace?: string}} */ item) => !item.namespace || alike.has(item.namespace);
    /** @type {(cell: Cell, word: string) => boolean} */
    const mentions = ({ permission: p, sources }, word) => permits(p, { ...query, targets: [] })
      && [p.verb, targetText(p), p.name, p.namespace, ...sources.map(({ binding }) => binding.title)].join(" ").toLowerCase().includes(word);
    const cells = cellsOf(index.data, sources.filter(({ binding }) => isShown(binding)), verdicts.filter(isShown)).filter((cell) =>
      hasState(`${cellStates[stateOf(cell.verdict)].label} ${cell.permission.scope === "cluster" ? "cluster-wide" : ""}`)
      && (permits(cell.permission, query) || (unknownWord && mentions(cell, unknownWord))));
    fill(this.permissions,
      el("p", "note understood", queryParts(query), namespace && !query.namespace && [
        "Only permissions in ", code(namespace), " and cluster-wide permissions are shown. ", button("link", () => address.change({ namespace: "" }), "Show every namespace"),
      ]),
      legend(cells), matrices(index.data, cells, risks.filter(isShown), alike));
  }
}
