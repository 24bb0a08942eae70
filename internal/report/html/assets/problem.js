// One problem: a row for the object that causes it, which opens to its findings.

/** @type {Record<string, string>} */
const statusLabels = { open: "open", baseline: "in the baseline", accepted: "accepted" };

/** @type {Record<string, string>} */
const originLabels = { own: "your own", addon: "came with an add-on", provider: "came with the cluster" };

/**
 * Reads as "RoleBinding shop/ci, for sa:shop/ci and 2 more".
 * @param {Finding[]} findings of one cause
 * @param {(name: string) => Part} show
 * @returns {Part[]}
 */
function causeParts(findings, show) {
  const subjects = [...new Set(findings.map((finding) => finding.subject))].filter(Boolean);
  return [...titleParts(findings[0].cause), ...(subjects.length ? [", for ", inSentence(subjects, 1, show)] : [])];
}

/**
 * Findings of different namespaces share their permissions, which then lack the namespace.
 * @param {Finding} finding
 */
function permissionsOf({ permissions, namespace }) {
  return namespace ? permissions.map((permission) => ({ ...permission, namespace })) : permissions;
}

/**
 * The line to change, and whether it is in a rule or in the binding. It can also be in another kind of object.
 * @param {Data} data
 * @param {Finding} finding
 */
function findingPlace(data, finding) {
  const { file, line = 0, cause } = finding, grants = finding.grants.map((i) => data.grants[i]);
  if (grants.some((grant) => grant.file === file && (grant.line ?? 0) === line)) return place(finding, "rule");
  const isInBinding = grants.some((grant) => bindingTitle(grant) === cause && grant.bindingAt?.file === file && (grant.bindingAt?.line ?? 0) <= line);
  return place(finding, isInBinding ? "binding" : undefined);
}

/** @param {Finding} finding */
function findingAddress({ fingerprint }) {
  return fragment({ finding: fingerprint });
}

/**
 * Groups the findings that differ only in their subject.
 * @param {Finding[]} findings of one problem
 */
function alikeFindings(findings) {
  return [...groupBy(findings, (f) => JSON.stringify([f.wording, f.unused, f.acceptance, f.trustsLog])).values()];
}

/**
 * Spells out findings that differ only in their subject.
 * @param {Index} index
 * @param {Finding[]} alike
 * @param {Finding} [chosen] the one that the address names
 */
function findingInFull(index, alike, chosen) {
  const finding = alike.find((other) => other === chosen) ?? alike[0];
  const { acceptance, details, grants, installedBy, steps } = finding;
  return el("div", { class: "finding", tabindex: "-1", "aria-current": finding === chosen && "true" },
    el("h3", "", badge(finding.severity), finding.title, code(finding.rule), usageBadge(finding),
      el("a", { class: "aside own-address", href: findingAddress(finding), title: "The address of this finding" }, "link")),
    facts([
      ["Found", details ? lines(details, (detail) => [detail.message, " ", place(detail)]) : [finding.message, " ", grants.length === 0 && place(finding)]],
      ["For", lines([...new Set(onFirstPage(alike, 1, (other) => other === finding).map(({ subject }) => subject))].filter(Boolean), (subject) => [subjectLink(subject), pathLink(index.paths.get(subject))])],
      ["In", finding.cluster && inSentence([...new Set(alike.map(({ cluster = "" }) => cluster))], 5, code)],
      ["Permissions", lines(permissionLines(permissionsOf(finding)), (line) => line)],
      ["Includes", finding.includes],
      ["Granted by", !details && lines(grants, (i) => grantParts(index.data.grants[i]))],
      ["Install", finding.install && [code(finding.install), finding.origin === "own" ? " (your own grant)" : " (the grant came with it)"]],
      ["Installed by", installedBy && [`${installedBy.kind} `, code(`${installedBy.namespace}/${installedBy.name}`), " ", place(installedBy)]],
      [alike.length > 1 ? "One path" : "Path", steps && stepList(index.data, steps)],
      ["Usage", finding.usageReason && [capitalized(finding.usageReason), " ", place(finding.usageAt)]],
      ["According to", finding.trustsLog && (finding.unused || finding.usage === "unused") && logParts(index.data)],
      ["Why", withCode(finding.why)],
      ["Fix", remedyParts(finding)],
      ["Accepted", acceptance && [acceptance.reason.replace(/\s+/g, " "), acceptance.expires && ` (until ${acceptance.expires})`, " ", place(acceptance)]],
    ]));
}

/**
 * @param {Index} index
 * @param {Finding[]} findings of one cause and one status
 * @param {Finding} [chosen] opens the row, if it is among them
 */
function problemRow(index, findings, chosen) {
  const [first] = findings, mostFindings = 20;
  const titles = [...new Set(findings.map((finding) => finding.title))];
  const hasChosen = (/** @type {Finding[]} */ some) => some.some((finding) => finding === chosen);
  return disclosure("problem", [
    badge(worstOf(findings)),
    el("span", "", el("b", "", titles[0]), titles.length > 1 && el("span", "group", ` and ${count(titles.length - 1, "other risk")}`),
      el("span", "note", causeParts(findings, code))),
    el("span", "marks", findingPlace(index.data, first), index.data.foldsAddOns && first.origin !== "own" && badge("plain", first.install), unusedBadge(findings),
      first.status !== "open" && badge(first.status === "accepted" ? "good" : "plain", statusLabels[first.status])),
  ], () => fillPaged(el("div"), onFirstPage(alikeFindings(findings), mostFindings, hasChosen), mostFindings, (same) => findingInFull(index, same, chosen)),
  hasChosen(findings));
}
