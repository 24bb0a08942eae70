// The card of advice. Each item says what exactly its own changes close.

/** @param {Data} data */
function adviceCard({ audit: { advice, gaps } }) {
  const items = advice.filter(({ disruption }) => disruption !== "breaks-addon");
  const isPartial = gaps.some((gap) => gap.unreadable);
  return items.length > 0 && el("div", "card", el("h2", "", "Advice"), fillPaged(el("ol", "rows fixes advice"), items, 3, (item) => el("li", "",
    el("div", "head", el("b", "", item.text), el("span", "", badge("good", `closes ${count(item.closes.length, "subject")}`),
      item.disruption !== "low" && [" ", badge("high", "takes access away")])),
    el("p", "", el("b", "", "No known path is left for: "), inSentence(item.closes, 3, subjectLink), ".",
      item.together && " These changes work only together.", isPartial && " The input that was not read may have other paths."),
    el("p", "", el("b", "", "Might break: "), inSentence([...new Set(item.changes.flatMap((change) => change.mightBreak))], 3, withCode, { separator: " " })),
    disclosure("commands", [count(item.changes.flatMap((change) => change.commands).length, "command")], () => lines(item.changes, changeParts), false))));
}

/**
 * @param {AdvisedChange} change
 * @returns {Part[]}
 */
function changeParts({ commands, installedBy, ...position }) {
  return [
    installedBy && `${installedBy.kind} ${installedBy.namespace}/${installedBy.name} would undo the command. Make the change in the repository. `,
    place(position), ...commands.map((command) => el("pre", "command", command)),
  ];
}
