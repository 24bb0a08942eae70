// The findings, grouped by the object that causes them, with their filters.

/** @type {Record<Status, string>} */
const statusLabels = { open: "open", baseline: "in the baseline", accepted: "accepted" };

/**
 * Reads as "RoleBinding shop/ci, for sa:shop/ci and 2 more".
 * @param {Finding[]} findings of one cause
 * @param {(name: string) => Part} show
 * @returns {Part[]}
 */
function causeParts(findings, show) {
  const [first, ...others] = [...new Set(findings.map((finding) => finding.subject))].filter(Boolean);
  const who = first ? [", for ", show(first), others.length > 0 && ` and ${others.length.toLocaleString("en")} more`] : [];
  return [...titleParts(findings[0].cause), ...who];
}

/**
 * @param {Finding} finding
 * @returns {Part[]}
 */
function remedyParts({ usage, unused, remedy }) {
  if (usage === "unused") return withCode("Remove the permission, because nothing uses it. `leastwise fix` with the same evidence writes the change.");
  if (!unused) return withCode(remedy);
  const parts = permissionLines(unused);
  return ["Remove the unused part: ", ...joined(parts.slice(0, 4), "; "), parts.length > 4 && `; and ${parts.length - 4} more`];
}

/**
 * Findings of different namespaces share their permissions, which then lack the namespace.
 * @param {Finding} finding
 */
function permissionsOf({ permissions, namespace }) {
  return namespace ? permissions.map((permission) => ({ ...permission, namespace })) : permissions;
}

/** @param {Finding} finding */
function usageBadge({ usage }) {
  return usage && badge(usage, usage === "unknown" ? "usage unknown" : usage);
}

/** @param {Finding[]} findings */
function unusedBadge(findings) {
  if (findings.every(({ usage }) => usage === "unused")) return badge("unused");
  return findings.some(({ unused }) => unused) && badge("partly", "partly unused");
}

/**
 * Spells out findings that differ only in their subject.
 * @param {Index} index
 * @param {Finding[]} alike
 */
function findingInFull(index, alike) {
  const [finding] = alike;
  const { acceptance, details, grants, installedBy, steps } = finding;
  return el("div", "finding",
    el("h3", "", badge(finding.severity), finding.title, code(finding.rule), usageBadge(finding)),
    facts([
      ["Found", details ? lines(details, (detail) => [detail.message, " ", place(detail)]) : [finding.message, " ", grants.length === 0 && place(finding)]],
      ["For", lines(alike.filter(({ subject }) => subject), ({ subject }) => [subjectLink(subject), pathLink(index.paths.get(subject))])],
      ["Permissions", lines(permissionLines(permissionsOf(finding)), (line) => line)],
      ["Granted by", !details && lines(grants, (i) => grantParts(index.data.grants[i]))],
      ["Installed by", installedBy && [`${installedBy.kind} `, code(`${installedBy.namespace}/${installedBy.name}`), " ", place(installedBy)]],
      [alike.length > 1 ? "One path" : "Path", steps && stepList(index.data, steps)],
      ["Usage", finding.usageReason && [capitalized(finding.usageReason), " ", place(finding.usageAt)]],
      ["Why", withCode(finding.why)],
      ["Fix", remedyParts(finding)],
      ["Accepted", acceptance && [acceptance.reason.replace(/\s+/g, " "), acceptance.expires && ` (until ${acceptance.expires})`, " ", place(acceptance)]],
    ]));
}

/**
 * A row for one cause, which opens to its findings.
 * @param {Index} index
 * @param {Finding[]} findings of one cause and one status
 */
function problemRow(index, findings) {
  const [first] = findings;
  const titles = [...new Set(findings.map((finding) => finding.title))];
  return disclosure("problem", [
    badge(worstOf(findings)),
    el("span", "", el("b", "", titles[0]), titles.length > 1 && el("span", "group", ` and ${count(titles.length - 1, "other risk")}`),
      el("span", "note", causeParts(findings, code))),
    el("span", "marks", place(first), unusedBadge(findings),
      first.status !== "open" && badge(first.status === "accepted" ? "good" : "plain", statusLabels[first.status])),
  ], () => {
    const body = el("div");
    const alike = groupBy(findings, (f) => JSON.stringify([f.advice, f.unused, f.acceptance]));
    fillPaged(body, [...alike.values()], 10, (same) => findingInFull(index, same));
    return [body];
  });
}

/** @param {Finding[]} findings at least one */
function worstOf(findings) {
  return severities.find((severity) => findings.some((finding) => finding.severity === severity)) ?? "info";
}

class FindingsSection {
  /** @param {Index} index */
  constructor(index) {
    const { findings } = index;
    const update = () => this.update();
    /** @type {(valueOf: (finding: Finding) => string | undefined, label?: (value: string) => string) => [string, string][]} */
    const choices = (valueOf, label = String) => [...new Set(findings.flatMap((f) => valueOf(f) ?? []))].sort().map((value) => [value, label(value)]);
    this.index = index;
    /** @type {string[]} what a search looks through, made at the first search */
    this.texts = [];
    /** @type {Map<Permission[], string>} */
    this.permissionTexts = new Map();
    this.search = searchBox("Search subjects, bindings, resources, files", update);
    this.rule = menu("Every rule", choices((f) => f.rule), update);
    this.status = menu("Any status", choices((f) => f.status, (status) => statusLabels[/** @type {Status} */ (status)]), update);
    this.usage = menu("Any usage", choices((f) => f.usage), update);
    this.chips = new Map(severities.filter((severity) => index.data.problems.some((problem) => problem.severity === severity)).map((severity) => {
      const chip = button({ class: severity, "aria-pressed": "false" }, () => {
        chip.ariaPressed = String(chip.ariaPressed !== "true");
        update();
      }, severity);
      return [severity, chip];
    }));
    this.total = el("output");
    this.list = el("div", "rows");
    fill(byId("findings"), el("h2", "", "Findings"),
      el("p", "note", "Findings are grouped by the object that causes them. Each row is one problem, which one change fixes."),
      el("div", "card",
        el("div", "tools", this.search, el("div", { class: "chips", role: "group", "aria-label": "Severity" }, [...this.chips.values()]),
          this.rule, this.status, this.usage, this.total),
        this.list));
    update();
  }

  /** @param {number} i */
  text(i) {
    const { data, findings } = this.index, f = findings[i];
    return (this.texts[i] ??= [f.rule, f.title, f.subject, f.cause, f.message, f.file, f.fingerprint,
      ...new Set(f.grants.map((grant) => data.grants[grant].role)), this.permissionText(f.permissions)].join(" ").toLowerCase());
  }

  /** @param {Permission[]} permissions which many findings share */
  permissionText(permissions) {
    const text = this.permissionTexts.get(permissions) ?? [...new Set(permissions.flatMap((p) => [p.verb, targetText(p)]))].join(" ");
    this.permissionTexts.set(permissions, text);
    return text;
  }

  update() {
    const { findings, data: { problems } } = this.index;
    const matches = matcher(this.search);
    const pressed = [...this.chips].filter(([, chip]) => chip.ariaPressed === "true").map(([severity]) => severity);
    /** @type {(select: HTMLSelectElement, value: string | undefined) => boolean} */
    const allows = (select, value) => !select.value || select.value === value;
    const shown = problems
      .filter((problem) => (pressed.length === 0 || pressed.includes(problem.severity)) && allows(this.status, problem.status))
      .map((problem) => problem.findings
        .filter((i) => allows(this.rule, findings[i].rule) && allows(this.usage, findings[i].usage) && (!this.search.value || matches(this.text(i))))
        .map((i) => findings[i]))
      .filter((matching) => matching.length > 0);
    fill(this.total, shown.length < problems.length && `${shown.length.toLocaleString("en")} of `, count(problems.length, "problem"));
    fillPaged(this.list, shown, 15, (matching) => problemRow(this.index, matching));
    if (shown.length === 0) fill(this.list, el("p", "empty", problems.length ? "No finding matches." : "No findings."));
    return shown;
  }

  /**
   * Goes to the list with these filters alone. A cause's row is opened.
   * @param {{severity?: Severity, status?: Status, cause?: string}} filters
   */
  only({ severity, status = "open", cause = "" }) {
    for (const [name, chip] of this.chips) chip.ariaPressed = String(name === severity);
    this.search.value = this.rule.value = this.usage.value = "";
    this.status.value = this.status.hidden || cause ? "" : status;
    const position = this.update().findIndex(([first]) => first.cause === cause);
    // A row that is past the first page is brought up by a search.
    if (position >= 0 && !(this.list.children[position] instanceof HTMLDetailsElement)) this.search.value = cause;
    const row = this.list.children[this.update().findIndex(([first]) => first.cause === cause)];
    if (!(row instanceof HTMLDetailsElement)) return goTo(byId("findings"));
    row.open = true;
    goTo(/** @type {HTMLElement} */ (row.firstElementChild));
  }
}
