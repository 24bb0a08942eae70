// The last section: what could not be read or analysed.

/**
 * @param {Data} data
 * @returns {Part[]}
 */
function gapsParts(data) {
  const { gaps, lapses, warnings } = data.audit;
  /** @type {(title: string, remarks: Gap[]) => Part[]} */
  const part = (title, remarks) => (remarks.length === 0 ? [] : [title && el("h3", "", title), el("div", "card", fillPaged(el("ul", "rows"), remarks, 10, gapRow))]);
  const effect = data.subjects.some((subject) => subject.usage?.trustsLog)
    ? "Because of `--trust-log`, a permission is called unused in the log although it might be needed outside the log's time window. " +
      "A permission that another gap in the evidence might affect is called unknown."
    : "A permission that a gap in the evidence might affect is called unknown, and never unused.";
  return [
    el("h2", "", "Gaps"),
    el("p", "note", gaps.length ? withCode(`Things that Leastwise could not read or analyse. ${effect}`) : "None: all of the input was read.",
      data.logs.length > 0 && [" Leastwise read ", ...logParts(data), "."]),
    ...part("", gaps), ...part("Acceptances to review", lapses), ...part("Warnings", warnings),
  ];
}

/** @param {Gap} gap */
function gapRow(gap) {
  return el("li", "",
    gap.unreadable && [badge("medium", "unreadable"), " "], capitalized(gap.message), " ", place(gap),
    gap.details && lines(gap.details, (detail) => [detail.message, " ", place(detail)]),
    gap.accepted ? el("p", "note", `Accepted: ${gap.accepted.replace(/\s+/g, " ")}`) : gap.remedy && el("p", "note", withCode(capitalized(gap.remedy))));
}
