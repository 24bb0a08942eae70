// What one subject is granted, as the cells of a matrix: one for each verb on each resource.

/** @typedef {{binding: Binding, role: Role, origin?: RuleOrigin, via?: string}} Source */
/** @typedef {{permission: Permission, sources: Source[], verdict?: Verdict}} Cell */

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
