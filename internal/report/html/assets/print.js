// The report on paper. It is a second copy, built for each printing and whole, so the page itself does not change.

// A problem in full takes most of a page, and a browser needs many minutes for thousands of pages.
const mostInFull = 200, mostSubjects = 1000;

/**
 * Draws the graph as an indented tree, which fits the width of a page and can break between pages.
 * @param {Vertex} vertex
 * @returns {HTMLElement}
 */
function printedVertex({ label, step, children }) {
  return el("li", step?.assumption ? "assumed" : "",
    el("div", "move", el("span", step ? "box" : "box goal", label), step && stepParts(step)),
    children.size > 0 && el("ul", "", [...children.values()].sort(byInterest).map(printedVertex)));
}

/**
 * A problem with one line for each of its findings.
 * @param {Index} index
 * @param {Finding[]} findings
 */
function briefProblem(index, findings) {
  const [first] = findings;
  return el("div", "brief",
    el("h3", "", first.cause, first.status !== "open" && ` (${statusLabels[first.status]})`, " ", findingPlace(index.data, first)),
    alikeFindings(findings).map((alike) => {
      const [finding] = alike, { severity, rule, message, details, subject, acceptance } = finding;
      const found = details ? details.map((detail) => detail.message).join("; ") : message;
      return el("p", "", el("b", severity, severity), ` ${rule}: ${found}.`, finding.cluster && ` In ${[...new Set(alike.map((other) => other.cluster))].join(", ")}.`, subject && ` For ${alike.map((other) => other.subject).join(", ")}.`,
        acceptance && ` Accepted: ${acceptance.reason.replace(/\s+/g, " ")}`, " ", usageBadge(finding));
    }));
}

/**
 * Gives the reason and the fixes of each rule once.
 * @param {Finding[]} findings
 */
function ruleNotes(findings) {
  return [...groupBy(findings, (finding) => finding.rule)].map(([rule, same]) => el("div", "finding",
    el("h3", "", same[0].title, code(rule)),
    facts([["Why", withCode(same[0].why)], ["Fix", lines([...new Set(same.map((finding) => finding.remedy))], withCode)]])));
}

/** @param {Index} index */
function printedReport(index) {
  const { data, findings } = index;
  const paths = rankedPaths(data.paths.filter((path) => !path.builtIn)), subjects = rankedSubjects(index).filter(({ subject }) => !subject.builtIn);
  const problems = [...groupBy(findings, (finding) => finding.problem).values()], isBrief = problems.length > mostInFull;
  return el("div", "paper",
    el("section", "", verdictParts(index)),
    paths.length > 0 && el("section", "", el("h2", "", "Paths to cluster-admin"),
      el("p", "note", `${count(paths.length, "path")}, without Kubernetes' built-in subjects. Each box leads to the box that it is indented under. A dashed box depends on an assumption.`),
      el("ul", "tree", printedVertex(mergePaths(data, paths)))),
    el("section", "", el("h2", "", "Findings"),
      el("p", "note", `${count(problems.length, "problem")}, ${count(findings.length, "finding")}.`,
        isBrief && " Because there are so many, each finding has one line. The reason and the fix for each rule follow the list."),
      isBrief ? [...problems.map((same) => briefProblem(index, same)), ...ruleNotes(findings)] : problems.map((same) => problemRow(index, same))),
    !data.audit.fleet && el("section", "", el("h2", "", "Subjects"), subjects.length > mostSubjects
      ? el("p", "note", `The ${count(subjects.length, "subject")} are too many to print. The HTML file lists them.`)
      : [el("p", "note", "Without Kubernetes' built-in subjects."), subjectTable(index, subjects.map((entry) => [entry]))]),
    el("section", "", gapsParts(data)));
}

/** @param {Index} index */
function offerPrinting(index) {
  const remove = () => document.querySelector(".paper")?.remove();
  addEventListener("beforeprint", () => {
    remove();
    document.querySelector("main")?.before(inFull(() => printedReport(index)));
  });
  addEventListener("afterprint", remove);
}
