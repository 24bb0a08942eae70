// The section of findings, with its filters. A filter keeps findings, and a problem shows those that are left.

/**
 * Each entry is a menu, a key of the address and a filter.
 * @type {{name: string, everything: string, choiceOf: (finding: Finding) => string | undefined, label?: (choice: string) => string}[]}
 */
const findingMenus = [
  { name: "cluster", everything: "Every cluster", choiceOf: (finding) => finding.cluster },
  { name: "rule", everything: "Every rule", choiceOf: (finding) => finding.rule },
  { name: "origin", everything: "Any origin", choiceOf: (finding) => finding.origin, label: (origin) => originLabels[origin] },
  { name: "install", everything: "Any install", choiceOf: (finding) => finding.install },
  { name: "status", everything: "Any status", choiceOf: (finding) => finding.status, label: (status) => statusLabels[status] },
  { name: "usage", everything: "Any usage", choiceOf: (finding) => finding.usage },
];

const findingFilters = ["namespace", "search", "severity", ...findingMenus.map(({ name }) => name)];

/**
 * Goes to the findings with these filters alone.
 * @param {Changes} filters
 */
function showOnlyFindings(filters) {
  address.go({ ...without([...findingFilters, "finding"]), ...filters });
}

class FindingsSection {
  /** @param {Index} index */
  constructor(index) {
    const { data, findings } = index, key = filterOf("findings");
    this.index = index;
    this.byFingerprint = new Map(findings.map((finding) => [finding.fingerprint, finding]));
    this.namespace = new NamespaceFilter("findings", "finding", (/** @type {Finding} */ finding) => findingExtent(data, finding));
    this.total = el("output");
    this.list = el("div", "rows");
    fill(byId("findings"), el("h2", "", "Findings"),
      el("p", "note", "Findings are grouped by the object that causes them. Each row is one problem, which one change fixes."),
      el("div", "card",
        el("div", "tools", searchBox("search", key, "Search names, permissions and files"),
          chips("severity", key, severities.filter((severity) => findings.some((finding) => finding.severity === severity))),
          findingMenus.map(({ name, everything, choiceOf, label }) => menu(name, key, everything, [...new Set(findings.flatMap((f) => choiceOf(f) ?? []))].sort(), label)),
          this.total),
        this.namespace.element, this.list));
    address.define("finding", {
      accepts: (fingerprint) => this.byFingerprint.has(fingerprint),
      hiddenBy: (fingerprint) => {
        const finding = this.byFingerprint.get(fingerprint);
        return finding && !(this.filter()(finding) && this.namespace.allows(finding)) ? findingFilters : [];
      },
      reveal: () => this.reveal(),
    });
    address.watch([...findingFilters, ...this.namespace.keys, "finding"], () => this.draw());
  }

  /** @returns {(finding: Finding) => boolean} a test for every filter but the namespace */
  filter() {
    const pressed = pressedIn("severity"), menus = findingMenus.filter(({ name }) => address.get(name));
    const isFound = this.search(address.get("search"));
    return (finding) => (pressed.length === 0 || pressed.includes(finding.severity))
      && menus.every(({ name, choiceOf }) => choiceOf(finding) === address.get(name)) && isFound(finding);
  }

  /**
   * Words are looked for as text. A resource also finds the wildcards that cover it, and with a verb it finds only grants of both.
   * @param {string} typed
   * @returns {(finding: Finding) => boolean}
   */
  search(typed) {
    if (!typed) return () => true;
    const { data, vocabulary } = this.index, { verbs, targets, unknownWord, others } = readQuery(vocabulary, typed);
    const hasWords = matcher(typed);
    if (targets.length === 0 || unknownWord) return (finding) => hasWords(this.text(finding));
    // Without "in", a namespace's name is text, because many subjects and bindings have the same name.
    const namespace = /(?:^|\s)in\s+(\S+)/.exec(typed)?.[1];
    const request = { verbs, targets, others }, hasOthers = matcher(others.filter((word) => word !== namespace).join(" "));
    const isPermitted = remembered((/** @type {Permission[]} */ permissions) => permissions.some((p) => permits(p, request)));
    return (finding) => {
      const { permissions, steps } = finding, text = this.text(finding);
      const grants = isPermitted(permissions) || (steps && data.steps[steps[0]].uses.some((use) => permits(use.permission, request)));
      const isThere = !namespace || text.includes(namespace) || permissions.some((p) => p.scope === "cluster");
      return Boolean(grants && isThere && hasOthers(text)) || (verbs.length === 0 && hasWords(text));
    };
  }

  /** What a search looks through. */
  text = remembered((/** @type {Finding} */ f) => [f.rule, f.title, f.subject, f.cause, f.message, f.file, f.fingerprint,
    ...new Set(f.grants.map((grant) => this.index.data.grants[grant].role)), this.permissionText(f.permissions)].join(" ").toLowerCase());

  /** Many findings share their permissions. */
  permissionText = remembered((/** @type {Permission[]} */ permissions) => [...new Set(permissions.flatMap((p) => [p.verb, targetText(p)]))].join(" "));

  draw() {
    const { findings, data: { problems } } = this.index, firstPage = 15;
    const matching = this.namespace.apply(findings.filter(this.filter())), chosen = this.byFingerprint.get(address.get("finding"));
    const shown = [...groupBy(matching, (finding) => finding.problem).values()];
    fill(this.total, shown.length < problems.length && `${shown.length.toLocaleString("en")} of `, count(problems.length, "problem"), `, ${count(matching.length, "finding")}`);
    if (shown.length === 0) return fill(this.list, el("p", "empty", problems.length ? "No finding matches." : "No findings."));
    fillPaged(this.list, onFirstPage(shown, firstPage, ([first]) => first.problem === chosen?.problem), firstPage, (same) => this.row(same, chosen));
  }

  /**
   * A row that the reader opens puts its first finding in the address.
   * @param {Finding[]} findings
   * @param {Finding} [chosen]
   */
  row(findings, chosen) {
    const row = problemRow(this.index, findings, chosen);
    row.firstElementChild?.addEventListener("click", (event) => {
      const isNamed = findings.some(({ fingerprint }) => fingerprint === address.get("finding"));
      if (event.target instanceof HTMLButtonElement || (row.open && !isNamed)) return;
      this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      address.change({ finding: row.open ? "" : findings[0].fingerprint }, { isDrawn: true });
    });
    return row;
  }

  reveal() {
    // A row that the reader opened does not mark its finding.
    if (!this.list.querySelector("[aria-current]")) this.draw();
    const chosen = this.list.querySelector("[aria-current]");
    // The first finding of a problem is shown with its row, which names the cause.
    const target = chosen && !chosen.previousElementSibling ? chosen.closest("details")?.firstElementChild : chosen;
    goTo(target instanceof HTMLElement ? target : byId("findings"));
  }
}
