// The first screen, with the verdict and what to fix first. No filter changes it.

/**
 * @param {Index} index
 * @returns {Part[]}
 */
function verdictParts(index) {
  const { data } = index;
  const open = data.problems.filter((problem) => problem.status === "open");
  const own = open.filter(({ origin }) => !data.foldsAddOns || origin === "own"), others = open.slice(own.length);
  const providerAdmins = data.audit.providerAdmins ?? [], isApart = new Set(providerAdmins.map(({ subject }) => subject));
  const paths = data.paths.filter((path) => !path.builtIn && !isApart.has(path.from));
  const hasGap = (/** @type {string[]} */ ...kinds) => data.audit.gaps.some(({ kind = "" }) => kinds.includes(kind));
  const isRBACAlone = hasGap("other-authorizer");
  const isPartial = data.audit.gaps.some((gap) => gap.unreadable), { fleet, createdAt } = data.audit;
  const about = el("p", "note", "Audit of ", inSentence(data.inputs, 3, code), !fleet && `, for Kubernetes ${data.kubeVersion}`, createdAt && `, made at ${createdAt}`);
  if (fleet) return [about, ...fleetParts(index, fleet)];
  return [
    about,
    el("h1", "", headline(paths, isPartial, isApart.size > 0), isRBACAlone && ", by RBAC alone"),
    el("p", "lede", lede(data, open)),
    providerAdmins.length > 0 && el("p", "note", `Not counted in the headline: ${count(providerAdmins.length, "subject")} of `,
      new Intl.ListFormat("en").format(new Set(providerAdmins.map(({ provider }) => provider))), " with cluster-admin or a path to it."),
    evidenceNote(data),
    isPartial && el("p", "partial medium", "Some input could not be read, so this report is incomplete. ", el("a", { href: "#gaps" }, "See what is missing.")),
    isRBACAlone && el("p", "partial medium", "This cluster has another authorizer, whose grants are not counted. ", el("a", { href: "#gaps" }, "See how to add them.")),
    hasGap("cloud-unknown-role", "cloud-export-missing") && el("p", "partial medium", "The cloud may grant more. ", el("a", { href: "#gaps" }, "See what is not known.")),
    tally(index.findings),
    el("div", "opening",
      el("div", "column", adviceCard(data), own.length > 0 && firstProblems(index, own)),
      el("div", "column", paths.length > 0 && adminList(paths), installList("Add-ons", others.filter(({ origin }) => origin === "addon")),
        installList("Provider", others.filter(({ origin }) => origin === "provider")))),
  ];
}

/** @param {Index} index */
function showVerdict(index) {
  const note = el("p", "partial low");
  fill(byId("verdict"), verdictParts(index));
  byId("verdict").querySelector(".tally")?.before(note);
  address.watch(["namespace"], () => {
    note.hidden = !address.get("namespace");
    fill(note, "This summary is about every namespace. The ", el("a", { href: "#paths" }, "paths"), ", ", el("a", { href: "#findings" }, "findings"), " and ",
      el("a", { href: "#subjects" }, "subjects"), " below are limited to ", code(address.get("namespace")), ".");
  });
}

/**
 * @param {Path[]} paths
 * @param {boolean} isPartial
 * @param {boolean} leavesOutProvider
 */
function headline(paths, isPartial, leavesOutProvider) {
  const [direct, certain, assumed] = Object.values(reaches).map((reach) => paths.filter((path) => reachOf(path) === reach).length);
  /** @type {string[]} */
  const clauses = [];
  if (direct) clauses.push(`${count(direct, "subject")} ${direct === 1 ? "is" : "are"} cluster-admin`);
  for (const [number, verb] of /** @type {const} */ ([[certain, "can"], [assumed, "might"]])) {
    if (number) clauses.push(clauses.length ? `${number.toLocaleString("en")} more ${verb} become it` : `${count(number, "subject")} ${verb} become cluster-admin`);
  }
  if (clauses.length === 0) {
    return isPartial ? "Incomplete: some input was not read" : `${leavesOutProvider ? "None of your own subjects" : "No subject"} has a known path to cluster-admin`;
  }
  return (isPartial ? "Incomplete: at least " : "") + new Intl.ListFormat("en").format(clauses);
}

/**
 * @param {Data} data
 * @param {Problem[]} open
 * @returns {Part[]}
 */
function lede({ audit: { summary, gaps } }, open) {
  const noun = summary.baseline ? "new problem" : "problem";
  return [
    `${open.length ? count(open.length, noun) : `No ${noun}s`} found by auditing ${count(summary.bindings, "binding")}. Kubernetes' defaults are not counted. `,
    summary.only && `Findings are limited to ${summary.only.join(", ")}. `,
    summary.baseline && `Compared with ${summary.baseline}: ${count(summary.inBaseline, "finding")} already known and not worse, ${summary.resolved} resolved. `,
    gaps.length > 0 && el("span", "", el("a", { href: "#gaps" }, count(gaps.length, "gap")), " in the analysis. "),
    summary.failing > 0 && badge("critical", `Failed: ${count(summary.failing, "finding")} at or above ${summary.failOn}`),
    summary.failOn && !summary.failing && !gaps.some((gap) => gap.unreadable) && badge("good", `Passed: no open finding at or above ${summary.failOn}`),
  ];
}

/**
 * Each button counts exactly the findings that it leads to.
 * @param {Finding[]} findings
 */
function tally(findings) {
  const open = findings.filter(({ status }) => status === "open"), accepted = findings.filter(({ status }) => status === "accepted");
  /** @type {(label: string, tone: string, same: Finding[], filters: Changes) => Part} */
  const tallyButton = (label, tone, same, filters) => button({ class: tone, disabled: same.length === 0 }, () => showOnlyFindings(filters),
    el("b", "", same.length.toLocaleString("en")), label, el("small", "", same.length === 1 ? " finding" : " findings"));
  return el("div", "card tally",
    severities.map((severity) => tallyButton(severity, severity, open.filter((finding) => finding.severity === severity),
      { status: open.length < findings.length ? "open" : "", severity })),
    accepted.length > 0 && tallyButton("accepted", "good", accepted, { status: "accepted" }));
}

/**
 * @param {Index} index
 * @param {Problem[]} problems
 */
function firstProblems(index, problems) {
  const title = index.data.foldsAddOns ? "Your own problems" : "Worst problems";
  return el("div", "card", el("h2", "", title), fillPaged(el("ol", "rows fixes"), problems.slice(0, index.data.foldsAddOns ? 14 : 3), 7, (problem) => {
    const findings = problem.findings.map((i) => index.findings[i]), [first] = findings;
    return el("li", "",
      el("div", "head", el("a", { href: findingAddress(first) }, first.title), el("span", "", first.usage === "unused" && [usageBadge(first), " "], badge(first.severity))),
      el("p", "note", causeParts(findings.filter((f) => f.rule === first.rule), subjectLink), " ", findingPlace(index.data, first)),
      el("p", "", el("b", "", "Found: "), first.message),
      !index.data.foldsAddOns && el("p", "", el("b", "", "Fix: "), remedyParts(first)));
  }));
}

/**
 * @param {string} title
 * @param {Problem[]} problems those that came with add-ons, or with the cluster
 */
function installList(title, problems) {
  return problems.length > 0 && el("div", "card", el("h2", "", title), el("div", "reach", fillPaged(el("ul", "add-ons"), [...groupBy(problems, ({ install = "" }) => install)], 16, ([install, same]) =>
    el("li", "", el("span", "", badge(severities.find((severity) => same.some((problem) => problem.severity === severity)) ?? "info"), " ", code(install)),
      button("link", () => showOnlyFindings({ origin: same[0].origin, install }), count(same.length, "problem"))))));
}

/** @param {Path[]} paths */
function adminList(paths) {
  const groups = [...groupBy(rankedPaths(paths), reachOf)];
  const most = Math.floor(12 / groups.length);
  return el("div", "card", el("h2", "", "Who has cluster-admin access"), groups.map(([reach, same]) => el("div", "reach",
    el("h3", "", badge(reach.tone, reach.words)), fillPaged(el("ul"), same, most, (path) => el("li", "", subjectLink(path.from), pathLink(path))))));
}
