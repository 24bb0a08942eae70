// All that the page says about needed and unused permissions, and about the evidence behind it.
// A trusted log is still a gap, so "unused" never stands alone where a log decides it.

/** Each state has a shape of its own, so that none is told by colour alone. */
const cellStates = {
  granted: { mark: "●", label: "granted" },
  needed: { mark: "✓", label: "needed" },
  partly: { mark: "◐", label: "too wide" },
  unused: { mark: "✕", label: "unused" },
  unlogged: { mark: "✕", label: "unused in the log" },
  unknown: { mark: "?", label: "unknown" },
  missing: { mark: "!", label: "missing" },
  conditional: { mark: "○", label: "missing if a feature is on" },
};

/**
 * @param {Verdict | undefined} verdict
 * @returns {keyof typeof cellStates}
 */
function stateOf(verdict) {
  if (verdict?.state === "needed" && verdict.narrower) return "partly";
  return verdict?.state ?? "granted";
}

/**
 * Names the audit log and its time window.
 * @param {Data} data
 * @returns {Part[]}
 */
function logParts({ logs, logFiles, needsFiles }) {
  if (logs.length === 0) return [];
  return [
    "the audit log", logFiles.length > 0 && " ", inSentence(logFiles, 3, code),
    needsFiles.length > 0 && (logFiles.length ? " and any log saved in " : " saved in "), inSentence(needsFiles, 3, code),
    `, with ${logs.map(({ kind, requests, window }) => `${count(requests, `${kind} request`)} from ${window}`).join(", and ")}`,
  ];
}

/**
 * Names the evidence about some subjects, and says what it cannot show.
 * @param {Data} data
 * @param {Usage[]} usages
 * @returns {Part[]}
 */
function evidenceParts(data, usages) {
  const programs = [...new Set(usages.flatMap((usage) => usage.programs ?? []))];
  const kinds = [
    programs.length ? ["the source of ", inSentence(programs, 3, code)] : [],
    usages.some((usage) => usage.applies) ? ["the applied manifests"] : [],
    usages.some((usage) => usage.logged) ? logParts(data) : [],
  ].filter((parts) => parts.length > 0);
  const hasOnlyLog = usages.some((usage) => usage.logged && !usage.programs && !usage.applies && !usage.trustsLog);
  return [
    ...kinds.flatMap((parts, i) => [i > 0 && "; ", ...parts]), ". ",
    ...(usages.some((usage) => usage.trustsLog)
      ? withCode("Because of `--trust-log`, a permission that was not used in that time is called unused in the log. It might be needed at another time. ") : []),
    hasOnlyLog && "A log alone cannot show that a permission is unused, so a permission that is not in the log is called unknown. ",
  ];
}

/**
 * The summary's note on the evidence, if there is any.
 * @param {Data} data
 */
function evidenceNote(data) {
  const usages = data.subjects.flatMap((subject) => subject.usage ?? []);
  return usages.length > 0 && el("p", "note evidence-note", el("b", "", `Evidence about ${count(usages.length, "subject")}: `),
    evidenceParts(data, usages), "The usage of other subjects is unknown.");
}

/**
 * @param {Index} index
 * @param {Subject} subject
 * @returns {Part[]}
 */
function usageSummary(index, subject) {
  const { usage } = subject;
  if (!usage) return [];
  const byState = groupBy(usage.verdicts, stateOf);
  const badges = /** @type {const} */ (["missing", "unused", "unlogged", "partly", "unknown"]).flatMap((state) => {
    const same = byState.get(state);
    return same ? badge(state, `${same.length} ${cellStates[state].label}`) : [];
  });
  if (badges.length > 0) return joined(badges, " ");
  // Input that was not read may grant more.
  const isComplete = !index.data.audit.gaps.some((gap) => gap.unreadable) && !bindingsOf(index, subject, true).some(({ role }) => role.missing);
  return [usage.allNeeded && isComplete ? badge("needed", "all needed") : badge("unknown", "partly unknown")];
}

/** @param {Finding} finding */
function unusedWords({ trustsLog }) {
  return cellStates[trustsLog ? "unlogged" : "unused"].label;
}

/** @param {Finding} finding */
function usageBadge(finding) {
  const { usage, uses } = finding;
  return usage && badge(usage, { needed: uses ? `uses ${uses.used} of ${uses.granted}` : "needed", unknown: "usage unknown", unused: unusedWords(finding) }[usage]);
}

/** @param {Finding[]} findings of one problem */
function unusedBadge(findings) {
  const unused = findings.filter(({ usage, unused }) => unused || usage === "unused");
  if (unused.length === 0) return null;
  const words = unusedWords(unused.find((finding) => finding.trustsLog) ?? unused[0]);
  return findings.every(({ usage }) => usage === "unused") ? badge("unused", words) : badge("partly", `partly ${words}`);
}

/**
 * @param {Finding} finding
 * @returns {Part[]}
 */
function remedyParts({ usage, unused, remedy, trustsLog }) {
  const remove = trustsLog ? "If the log covers all that the subject does, remove" : "Remove";
  if (usage === "unused") return withCode(`${remove} the unused permission. \`leastwise fix\` with the same evidence writes the change.`);
  if (!unused) return withCode(remedy);
  return [`${remove} the unused part: `, inSentence(permissionLines(unused), 4, (line) => line, { separator: "; " })];
}
