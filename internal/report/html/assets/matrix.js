// One subject's matrix of resources by verbs: what is granted and, with evidence, what is needed.

/** @typedef {{data: Data, columns: string[], hasOthers: boolean, risks: Map<string, {finding: Finding}[]>}} Layout */

const standardVerbs = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];

/** @param {Cell[]} cells */
function legend(cells) {
  const byState = groupBy(cells, (cell) => String(stateOf(cell.verdict)));
  return el("p", "legend", Object.entries(cellStates).map(([state, { mark, label }]) => {
    const same = byState.get(state);
    return same && el("span", "", el("span", `cell ${state}`, mark), `${same.length.toLocaleString("en")} ${label}`);
  }));
}

/**
 * Draws a table for each scope, all with the same columns.
 * @param {Data} data
 * @param {Cell[]} cells
 * @param {Finding[]} findings mark the rows that they are about
 * @param {Map<string, string[]>} alike
 */
function matrices(data, cells, findings, alike) {
  if (cells.length === 0) return el("p", "empty", "No permission to show.");
  const verbs = new Set(cells.map((cell) => cell.permission.verb));
  const columns = [...(verbs.has("*") ? ["*"] : []), ...standardVerbs];
  const risks = groupBy(findings.flatMap((finding) => permissionsOf(finding).map((p) => ({ finding, row: rowKey(p) }))), ({ row }) => row);
  const layout = { data, columns, hasOthers: [...verbs].some((verb) => !columns.includes(verb)), risks };
  const byScope = [...groupBy(cells, (cell) => capitalized(scopeText(cell.permission)) || "URLs")].sort(([a], [b]) => (a < b ? -1 : 1));
  return fillPaged(el("div"), byScope, 8, ([scope, inScope]) => {
    const same = alike.get(inScope[0].permission.namespace ?? "");
    return matrix(same ? ["In ", inSentence(same, 1, String, { what: same.length === 2 ? "namespace" : "namespaces" })] : [scope], inScope, layout);
  });
}

/**
 * @param {Part[]} scope
 * @param {Cell[]} cells
 * @param {Layout} layout
 */
function matrix(scope, cells, layout) {
  const titles = layout.columns.map((verb) => ({ "*": "every verb", deletecollection: "delete all" })[verb] ?? verb);
  if (layout.hasOthers) titles.push("other");
  const rows = [...groupBy(cells, (cell) => rowKey(cell.permission))].sort(([a], [b]) => (a < b ? -1 : 1));
  const table = el("table", "matrix",
    el("thead", "", el("tr", "", el("th", { scope: "col" }, scope), titles.map((title) => el("th", { scope: "col" }, el("span", "", title))))),
    el("tbody", "", rows.map(([, row]) => matrixRow(row, layout))));
  table.querySelector("button.cell")?.setAttribute("tabindex", "0");
  table.addEventListener("keydown", (event) => moveInMatrix(table, event));
  return el("div", "scope", table);
}

/**
 * Names the bindings behind a row, each with its verbs unless it gives all of them.
 * @param {Cell[]} cells
 */
function rowBindings(cells) {
  const granted = cells.filter((cell) => cell.sources.length > 0);
  const byBinding = groupBy(granted.flatMap(({ sources, permission }) => sources.map(({ binding }) => ({ binding, verb: permission.verb }))), ({ binding }) => binding.title);
  return el("span", "by", granted.length === 0 ? "no binding" : inSentence([...byBinding], 2, ([title, same]) => {
    const verbs = new Set(same.map(({ verb }) => verb));
    return [title, verbs.size < granted.length && ` (${[...verbs].join(", ")})`];
  }));
}

/**
 * @param {Cell[]} cells those of one resource
 * @param {Layout} layout
 */
function matrixRow(cells, { data, columns, hasOthers, risks }) {
  const { url, group, resource, name } = cells[0].permission;
  const byVerb = new Map(cells.map((cell) => [cell.permission.verb, cell]));
  const others = cells.filter((cell) => !columns.includes(cell.permission.verb));
  const findings = risks.get(rowKey(cells[0].permission))?.map(({ finding }) => finding);
  return el("tr", "",
    el("th", { scope: "row" }, el("div", "",
      el("span", "", resource === "*" ? "every resource" : code(url ?? resource ?? ""),
        group && [" ", el("span", "group", group === "*" ? "every API group" : group)], findings && badge(worstOf(findings)),
        name !== undefined && el("span", "named", "named ", code(name || '""'))),
      rowBindings(cells))),
    columns.map((verb) => {
      const cell = byVerb.get(verb);
      return el("td", !cell && byVerb.has("*") ? "implied" : "", cell && cellButton(data, cell, ""));
    }),
    hasOthers && el("td", "others", others.map((cell) => cellButton(data, cell, ` ${cell.permission.verb}`))));
}

/**
 * @param {Data} data
 * @param {Cell} cell
 * @param {string} caption
 */
function cellButton(data, cell, caption) {
  const state = stateOf(cell.verdict);
  const label = `${cell.permission.verb} ${targetText(cell.permission)}: ${cellStates[state].label}`;
  const element = button({ class: `cell ${state}`, tabindex: "-1", title: label, "aria-label": label, "aria-expanded": "false" },
    () => toggleEvidence(element, cellEvidence(data, cell)), cellStates[state].mark, caption);
  return element;
}

/**
 * Opens a cell's evidence below its row, and closes any other in that table.
 * @param {HTMLButtonElement} element
 * @param {HTMLElement} evidence
 */
function toggleEvidence(element, evidence) {
  const row = /** @type {HTMLTableRowElement} */ (element.closest("tr"));
  const wasOpen = element.ariaExpanded === "true";
  row.parentElement?.querySelector(".evidence")?.remove();
  row.parentElement?.querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
  if (wasOpen) return;
  element.ariaExpanded = "true";
  row.after(el("tr", "evidence", el("td", { colspan: String(row.cells.length) }, evidence)));
}

/**
 * @param {Data} data
 * @param {Cell} cell
 */
function cellEvidence(data, { permission, sources, verdict }) {
  return facts([
    ["Permission", permissionLines([permission])],
    [capitalized(cellStates[stateOf(verdict)].label), verdict && [capitalized(verdict.reason), " ", !verdict.needs && place(verdict)]],
    ["Keep only", lines(verdict?.narrower ?? [], code)],
    ["According to", verdict?.state === "unlogged" && logParts(data)],
    ["Or change the code", verdict?.unlock],
    ["Granted by", lines(sources, sourceParts)],
    ["Evidence", lines(verdict?.needs ?? [], needParts)],
  ]);
}

/**
 * @param {Source} source
 * @returns {Part[]}
 */
function sourceParts({ binding, role, origin, via }) {
  return [
    ...titleParts(binding.title), " → ", ...titleParts(role.title), role.missing && ", which does not exist",
    ...(origin?.aggregatedFrom ? [", aggregated from ", code(origin.aggregatedFrom)] : []),
    ...(via ? [", through ", subjectLink(via)] : []),
    " ", place(binding, "binding"), " ", place(origin, "rule"),
  ];
}

/**
 * @param {Need} need
 * @returns {Part[]}
 */
function needParts({ permission, when, evidence }) {
  return [code(permission), when && ` when ${when}`, ...evidence.map((item) => {
    if (item.count) return el("div", "", logText(item.count, item));
    return el("div", "", item.reason, " ", place(item),
      item.path && el("ol", "calls", item.path.map((frame) => el("li", "", code(frame.function), " ", place(frame)))));
  })];
}

/**
 * @param {number} requests
 * @param {Evidence} evidence
 */
function logText(requests, { time = "", last = "", names, moreNames }) {
  const [from, to] = [time, last].map((moment) => moment.slice(0, 16).replace("T", " "));
  const when = from === to ? `at ${from}` : `from ${from} to ${to}`;
  return `${count(requests, "request")} in the audit log, ${when} UTC${names ? `, for ${names.join(", ")}` : ""}${moreNames ? " and others" : ""}`;
}

/**
 * Makes a table one stop for the Tab key, within which the arrow keys move.
 * @param {HTMLTableElement} table
 * @param {KeyboardEvent} event
 */
function moveInMatrix(table, event) {
  const cells = /** @type {HTMLElement[]} */ ([...table.querySelectorAll("button.cell")]);
  const from = /** @type {HTMLElement} */ (event.target);
  const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!direction || !cells.includes(from)) return;
  event.preventDefault();
  const ahead = direction > 0 ? cells.slice(cells.indexOf(from) + 1) : cells.slice(0, cells.indexOf(from)).reverse();
  let to = ahead.at(0);
  if (event.key === "ArrowUp" || event.key === "ArrowDown") {
    const row = ahead.find((cell) => cell.closest("tr") !== from.closest("tr"))?.closest("tr");
    const offset = (/** @type {HTMLElement} */ cell) => Math.abs(cell.getBoundingClientRect().x - from.getBoundingClientRect().x);
    to = ahead.filter((cell) => cell.closest("tr") === row).sort((a, b) => offset(a) - offset(b)).at(0);
  }
  if (!to) return;
  for (const cell of cells) cell.tabIndex = cell === to ? 0 : -1;
  to.focus();
}
