// The overview of several clusters. Such a report has their findings, but not their paths and subjects.

/**
 * Says which clusters have something, and which are not like most.
 * @param {Spread} spread
 * @param {string[]} read the clusters that were read
 * @returns {Part[]}
 */
function whereParts({ clusters, differs = [], varies }, read) {
  const lacking = read.filter((name) => !clusters.includes(name)), odd = differs.filter((name) => clusters.includes(name));
  const where = lacking.length === 0 ? [`in all ${clusters.length}`]
    : lacking.length < clusters.length ? ["in all ", badge("medium", "but"), " ", inSentence(lacking, 3, code)]
    : [badge("medium", "only"), " in ", inSentence(clusters, 3, code)];
  if (!varies) return where;
  return [...where, ", ", ...(odd.length > 0 && odd.length < clusters.length ? [badge("medium", "different"), " in ", inSentence(odd, 3, code)] : [badge("medium", "not the same"), " in each"])];
}

/** @param {AuditedCluster} cluster */
function clusterRow({ name, read, incomplete, kubeVersion, problems, clusterAdmins, canBecomeAdmin, differences }) {
  if (!read) return el("tr", "", el("th", "", code(name)), el("td", { colspan: "9" }, badge("critical", "not read"), " ", el("a", { href: "#gaps" }, "See why.")));
  return el("tr", "",
    el("th", "", button("link", () => showOnlyFindings({ cluster: name }), name), incomplete && [" ", badge("medium", "incomplete")]), el("td", "", kubeVersion),
    severities.map((severity) => el("td", "", problems[severity] ? badge(severity, String(problems[severity])) : 0)),
    [clusterAdmins, canBecomeAdmin, differences].map((number) => el("td", "", number)));
}

/**
 * @param {Index} index
 * @param {Fleet} fleet
 * @returns {Part[]}
 */
function fleetParts(index, { clusters, problems, clusterAdmins }) {
  const { data, findings } = index, read = clusters.filter((cluster) => cluster.read).map(({ name }) => name);
  const columns = ["Cluster", "Version", ...severities.map(capitalized), "Admins", "Can become", "Differences"];
  const firstOf = new Map([...findings].reverse().map((finding) => [`${finding.origin} ${finding.cause}`, finding]));
  return [
    el("h1", "", `${count(problems.length, "problem")} in ${read.length < clusters.length ? `${read.length} of ` : ""}${count(clusters.length, "cluster")}`),
    el("p", "lede", lede(data, data.problems.filter((problem) => problem.status === "open"))),
    data.audit.gaps.some((gap) => gap.unreadable) && el("p", "partial medium", "Some input could not be read, so this report is incomplete. ", el("a", { href: "#gaps" }, "See what is missing.")),
    data.audit.gaps.some(({ kind }) => kind === "other-authorizer") && el("p", "partial medium", "By RBAC alone: a cluster has another authorizer, whose grants are not counted. ", el("a", { href: "#gaps" }, "See how to add them.")),
    el("div", "card fleet", el("table", "", el("thead", "", el("tr", "", columns.map((title) => el("th", "", title)))), el("tbody", "", clusters.map(clusterRow)))),
    el("div", "opening",
      el("div", "column", problems.length > 0 && el("div", "card", el("h2", "", "Problems"),
        fillPaged(el("ol", "rows fixes"), [...problems].sort((a, b) => Number(a.origin !== "own") - Number(b.origin !== "own")), 10, (problem) => {
          const first = firstOf.get(`${problem.origin} ${problem.cause}`);
          return el("li", "", el("div", "head", el("a", { href: first && findingAddress(first) }, problem.cause), badge(problem.severity)),
            el("p", "note", inSentence(problem.rules, 3, code), problem.subjects.length > 0 && [", for ", inSentence(problem.subjects, 2, code)]), el("p", "", whereParts(problem, read)));
        }))),
      el("div", "column", clusterAdmins.length > 0 && el("div", "card", el("h2", "", "Is cluster-admin"),
        el("div", "reach", fillPaged(el("ul"), clusterAdmins, 12, (admin) => el("li", "", code(admin.subject), el("span", "", whereParts(admin, read)))))))),
  ];
}
