// The first screen, with the verdict and what to fix first, and the last, with what could not be seen.

/**
 * @param {Index} index
 * @param {FindingsSection} findings
 */
function showVerdict(index, findings) {
  const { data } = index;
  const { summary, gaps } = data.audit;
  const open = data.problems.filter((problem) => problem.status === "open");
  const paths = data.paths.filter((path) => !path.builtIn);
  const unreadable = gaps.filter((gap) => gap.unreadable).length;
  fill(byId("verdict"),
    el("p", "note", "Audit of ", joined(data.inputs.map(code), ", "), `, for Kubernetes ${data.kubeVersion}`),
    el("h1", "", headline(paths, unreadable > 0)),
    el("p", "lede", lede(data, open)),
    unreadable > 0 && el("p", "partial medium", "Some input could not be read, so this report is incomplete. ", el("a", { href: "#gaps" }, "See what is missing.")),
    el("div", "card tally",
      severities.map((severity) => tallyButton(severity, open.filter((problem) => problem.severity === severity).length, () => findings.only({ severity }))),
      summary.accepted > 0 && tallyButton("accepted", data.problems.filter((problem) => problem.status === "accepted").length, () => findings.only({ status: "accepted" }))),
    el("div", "opening", open.length > 0 && topFixes(index, open, findings), paths.length > 0 && adminList(paths)));
}

/**
 * @param {Path[]} paths
 * @param {boolean} isPartial
 */
function headline(paths, isPartial) {
  const [direct, certain, assumed] = Object.values(reaches).map((reach) => paths.filter((path) => reachOf(path) === reach).length);
  /** @type {string[]} */
  const clauses = [];
  if (direct) clauses.push(`${count(direct, "subject")} ${direct === 1 ? "is" : "are"} cluster-admin`);
  for (const [number, verb] of /** @type {const} */ ([[certain, "can"], [assumed, "might"]])) {
    if (number) clauses.push(clauses.length ? `${number.toLocaleString("en")} more ${verb} become it` : `${count(number, "subject")} ${verb} become cluster-admin`);
  }
  if (clauses.length === 0) return isPartial ? "Incomplete: some input was not read" : "No subject has a known path to cluster-admin";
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
 * @param {string} label
 * @param {number} number
 * @param {() => void} action
 */
function tallyButton(label, number, action) {
  return button({ class: label === "accepted" ? "good" : label, disabled: number === 0 }, action, el("b", "", number.toLocaleString("en")), label);
}

/**
 * The first problems. Among those of one rank, the ones that close most paths come first.
 * @param {Index} index
 * @param {Problem[]} open
 * @param {FindingsSection} findings
 */
function topFixes(index, open, findings) {
  const closes = new Map(index.data.audit.chokePoints.map(({ grant, closes }) => [bindingTitle(grant), closes.length]));
  const fixes = open.map((problem) => ({ problem, first: index.findings[problem.findings[0]], closed: closes.get(problem.cause) ?? 0 }));
  const ranks = groupBy(fixes, ({ first }) => `${first.usage === "unused"} ${first.severity}`);
  const top = [...ranks.values()].flatMap((same) => same.sort((a, b) => b.closed - a.closed)).slice(0, 3);
  return el("div", "card", el("h2", "", "Fix first"), el("ol", "rows fixes", top.map(({ problem, first, closed }) => el("li", "",
    el("div", "head",
      button("", () => findings.only({ cause: problem.cause }), first.title),
      el("span", "", closed > 0 && [badge("good", `removes ${count(closed, "path")}`), " "], first.usage === "unused" && [usageBadge(first), " "], badge(first.severity))),
    el("p", "note", causeParts(problem.findings.map((i) => index.findings[i]).filter((f) => f.rule === first.rule), subjectLink), " ", place(first)),
    el("p", "", el("b", "", "Found: "), first.message),
    el("p", "", el("b", "", "Fix: "), remedyParts(first))))));
}

/** @param {Path[]} paths */
function adminList(paths) {
  const groups = [...groupBy(rankedPaths(paths), reachOf)];
  const most = Math.floor(12 / groups.length);
  return el("div", "card", el("h2", "", "Who has cluster-admin access"), groups.map(([reach, same]) => {
    const shown = same.length > most + 1 ? same.slice(0, most) : same;
    return el("div", "reach", el("h3", "", badge(reach.tone, reach.words)), el("ul", "",
      shown.map((path) => el("li", "", subjectLink(path.from), pathLink(path))),
      shown.length < same.length && el("li", "", el("a", { href: "#paths" }, `and ${(same.length - most).toLocaleString("en")} more`))));
  }));
}

/** @param {Index} index */
function showGaps({ data: { audit } }) {
  /** @type {(title: string, remarks: Gap[]) => Part[]} */
  const part = (title, remarks) => {
    const list = el("ul", "rows");
    fillPaged(list, remarks, 10, (remark) => el("li", "",
      remark.unreadable && [badge("medium", "unreadable"), " "], capitalized(remark.message), " ", place(remark),
      remark.details && lines(remark.details, (detail) => [detail.message, " ", place(detail)]),
      remark.accepted ? el("p", "note", `Accepted: ${remark.accepted.replace(/\s+/g, " ")}`) : remark.remedy && el("p", "note", withCode(capitalized(remark.remedy)))));
    return remarks.length ? [title && el("h3", "", title), el("div", "card", list)] : [];
  };
  fill(byId("gaps"), el("h2", "", "Gaps"),
    el("p", "note", audit.gaps.length ? "Things that Leastwise could not read or analyse. A permission that a gap might affect is never called unused or safe." : "None: all of the input was read."),
    part("", audit.gaps), part("Acceptances to review", audit.lapses), part("Warnings", audit.warnings));
}
