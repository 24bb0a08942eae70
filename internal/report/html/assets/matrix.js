// One subject's matrix of resources by verbs: what is granted and, with evidence, what is needed.

/** @typedef {{binding: Binding, role: Role, origin?: RuleOrigin, via?: string}} Source */
/** @typedef {{permission: Permission, sources: Source[], verdict?: Verdict}} Cell */
/** @typedef {{columns: string[], hasOthers: boolean, risks: Map<string, {finding: Finding}[]>}} Layout */

const standardVerbs = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];

/** Each state has a shape of its own, so that none is told by colour alone. */
const cellStates = {
  granted: { mark: "●", label: "granted" },
  needed: { mark: "✓", label: "needed" },
  partly: { mark: "◐", label: "too wide" },
  unused: { mark: "✕", label: "unused" },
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
 * Lists the bindings that apply to a subject, its groups' included.
 * @param {Index} index
 * @param {Subject} subject
 * @param {boolean} withCommon whether to add those that Kubernetes gives to everyone
 */
function bindingsOf(index, subject, withCommon) {
  const groups = (subject.groups ?? []).flatMap((name) => index.subjects.get(name) ?? []);
  return [subject, ...groups].flatMap((holder) => {
    const isCommon = holder !== subject && /^group:system:(authenticated|unauthenticated|serviceaccounts)$/.test(holder.name);
    const numbers = [...(holder.bindings ?? []), ...(isCommon && !withCommon ? [] : holder.defaults ?? [])];
    return numbers.map((number) => {
      const binding = index.data.bindings[number];
      return { binding, role: index.data.roles[binding.role], via: holder === subject ? undefined : holder.name };
    });
  });
}

/**
 * Groups the namespaces in which a subject has the same rules, verdicts and risks. The first stands for the others.
 * @param {Source[]} sources
 * @param {Verdict[]} verdicts
 * @param {Finding[]} findings
 * @returns {Map<string, string[]>} the namespaces that are alike, by the first of them
 */
function alikeNamespaces(sources, verdicts, findings) {
  /** @type {{namespace?: string, fact: unknown[]}[]} */
  const known = [
    ...sources.map(({ binding, role, via }) => ({ namespace: binding.namespace, fact: [role.ruleList, via] })),
    ...verdicts.map((v) => ({ namespace: v.namespace, fact: [v.verb, targetText(v), v.name, stateOf(v)] })),
    ...findings.map((f) => ({ namespace: f.namespace, fact: [f.permissions.length, f.rule, f.severity] })),
  ];
  const byNamespace = [...groupBy(known.filter(({ namespace }) => namespace), ({ namespace }) => namespace ?? "")];
  const alike = groupBy(byNamespace, ([namespace, here]) => JSON.stringify([namespace === "kube-system", here.map(({ fact }) => JSON.stringify(fact)).sort()]));
  return new Map([...alike.values()].map((same) => [same[0][0], same.map(([namespace]) => namespace)]));
}

/** @param {Permission} p */
function rowKey(p) {
  return JSON.stringify(p.url ? [p.url] : [p.group ?? "", p.resource, p.name === undefined ? "" : `=${p.name}`, p.scope, p.namespace ?? ""]);
}

/**
 * @param {Data} data
 * @param {Source[]} sources
 * @param {Verdict[]} verdicts
 * @returns {Cell[]}
 */
function cellsOf(data, sources, verdicts) {
  /** @type {Map<string, Cell>} */
  const cells = new Map();
  for (const source of sources) {
    const { namespace } = source.binding;
    data.ruleLists[source.role.ruleList].forEach((rule, i) => {
      for (const { verbs, ...target } of data.rules[rule]) {
        for (const verb of verbs) {
          const permission = { verb, ...target, namespace, scope: namespace ? "namespace" : "cluster" };
          const key = rowKey(permission) + verb;
          const cell = cells.get(key) ?? { permission, sources: [] };
          cell.sources.push({ ...source, origin: source.role.origins?.[i] });
          cells.set(key, cell);
        }
      }
    });
  }
  for (const verdict of verdicts) {
    const key = rowKey(verdict) + verdict.verb;
    const cell = cells.get(key);
    if (cell) cell.verdict = verdict;
    else if (verdict.state === "missing" || verdict.state === "conditional") cells.set(key, { permission: verdict, sources: [], verdict });
  }
  return [...cells.values()];
}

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
 * @param {Cell[]} cells
 * @param {Finding[]} findings mark the rows that they are about
 * @param {Map<string, string[]>} alike
 */
function matrices(cells, findings, alike) {
  const verbs = new Set(cells.map((cell) => cell.permission.verb));
  const columns = [...(verbs.has("*") ? ["*"] : []), ...standardVerbs];
  const risks = groupBy(findings.flatMap((finding) => permissionsOf(finding).map((p) => ({ finding, row: rowKey(p) }))), ({ row }) => row);
  const layout = { columns, hasOthers: [...verbs].some((verb) => !columns.includes(verb)), risks };
  const byScope = [...groupBy(cells, (cell) => capitalized(scopeText(cell.permission)) || "URLs")].sort(([a], [b]) => (a < b ? -1 : 1));
  const container = el("div");
  fillPaged(container, byScope, 8, ([scope, inScope]) => {
    const others = alike.get(inScope[0].permission.namespace ?? "")?.slice(1) ?? [];
    const table = matrix(others.length ? `${scope} and ${count(others.length, "more namespace")}` : scope, inScope, layout);
    if (others.length) table.append(disclosure("alike", ["The other namespaces"], () => [lines(others, code)]));
    return table;
  });
  if (cells.length === 0) fill(container, el("p", "empty", "No permission to show."));
  return container;
}

/**
 * @param {string} scope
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
  table.querySelector("button")?.setAttribute("tabindex", "0");
  table.addEventListener("keydown", (event) => moveInMatrix(table, event));
  return el("div", "scope", table);
}

/**
 * @param {Cell[]} cells those of one resource
 * @param {Layout} layout
 */
function matrixRow(cells, { columns, hasOthers, risks }) {
  const { url, group, resource, name } = cells[0].permission;
  const byVerb = new Map(cells.map((cell) => [cell.permission.verb, cell]));
  const others = cells.filter((cell) => !columns.includes(cell.permission.verb));
  const findings = risks.get(rowKey(cells[0].permission))?.map(({ finding }) => finding);
  return el("tr", "",
    el("th", { scope: "row" }, resource === "*" ? "every resource" : code(url ?? resource ?? ""),
      group && [" ", el("span", "group", group === "*" ? "every API group" : group)], findings && badge(worstOf(findings)),
      name !== undefined && el("span", "named", "named ", code(name || '""'))),
    columns.map((verb) => {
      const cell = byVerb.get(verb);
      return el("td", !cell && byVerb.has("*") ? "implied" : "", cell && cellButton(cell, ""));
    }),
    hasOthers && el("td", "others", others.map((cell) => cellButton(cell, ` ${cell.permission.verb}`))));
}

/**
 * @param {Cell} cell
 * @param {string} caption
 */
function cellButton(cell, caption) {
  const state = stateOf(cell.verdict);
  const label = `${cell.permission.verb} ${targetText(cell.permission)}: ${cellStates[state].label}`;
  const element = button({ class: `cell ${state}`, tabindex: "-1", title: label, "aria-label": label, "aria-expanded": "false" },
    () => toggleEvidence(element, cell), cellStates[state].mark, caption);
  return element;
}

/**
 * Opens a cell's evidence below its row, and closes any other in that table.
 * @param {HTMLButtonElement} element
 * @param {Cell} cell
 */
function toggleEvidence(element, cell) {
  const row = /** @type {HTMLTableRowElement} */ (element.closest("tr"));
  const wasOpen = element.ariaExpanded === "true";
  row.parentElement?.querySelector(".evidence")?.remove();
  row.parentElement?.querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
  if (wasOpen) return;
  element.ariaExpanded = "true";
  row.after(el("tr", "evidence", el("td", { colspan: String(row.cells.length) }, cellEvidence(cell))));
}

/** @param {Cell} cell */
function cellEvidence({ permission, sources, verdict }) {
  return facts([
    ["Permission", permissionLines([permission])],
    [capitalized(cellStates[stateOf(verdict)].label), verdict && [capitalized(verdict.reason), " ", !verdict.needs && place(verdict)]],
    ["Keep only", lines(verdict?.narrower ?? [], code)],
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
    " ", place(origin) ?? place(binding),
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
