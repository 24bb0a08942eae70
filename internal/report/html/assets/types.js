// The data that html.go writes into the page, as far as the scripts read it. Only the type checker reads this file.

/** @typedef {"critical" | "high" | "medium" | "low" | "info"} Severity */
/** @typedef {"open" | "accepted" | "baseline"} Status */
/** @typedef {{file?: string, line?: number}} Place */
/** @typedef {Place & {message: string}} Remark */
/** @typedef {Remark & {kind?: string, remedy?: string, unreadable?: boolean, accepted?: string, details?: Remark[]}} Gap */
/** @typedef {{verb: string, url?: string, group?: string, resource?: string, scope?: string, namespace?: string, name?: string}} Permission */

/**
 * Its own place is the rule's.
 * @typedef {Place & {
 *   bindingAt?: Place, binding?: string, bindingKind?: string, namespace?: string, role?: string, roleKind?: string,
 *   aggregatedFrom?: string, default?: boolean, reason?: string,
 * }} Grant
 */

/**
 * @typedef {{
 *   rule: string, severity: Severity, title: string, message: string, why: string, remedy: string, includes?: string,
 *   usage?: "needed" | "unused" | "unknown", usageReason?: string, uses?: {used: number, granted: number},
 * }} Wording
 */

/**
 * @typedef {Place & {
 *   cluster?: string, subject: string, fingerprint: string, details?: Remark[], wording: number, permissions: number, namespace?: string, grants: number[], steps?: number[],
 *   usageAt?: Place, unused?: Permission[], acceptance?: Place & {reason: string, expires?: string},
 *   installedBy?: Place & {kind: string, namespace: string, name: string},
 * }} StoredFinding
 */

/**
 * `problem` is an index of the problems, and `trustsLog` is that of the subject's Usage.
 * @typedef {Omit<StoredFinding, "permissions"> & Wording & {origin: string, install?: string} & {
 *   cause: string, status: Status, problem: number, permissions: Permission[], trustsLog?: boolean,
 * }} Finding
 */

/**
 * @typedef {object} Audit
 * @property {{bindings: number, accepted: number, inBaseline: number, baseline?: string, resolved: number,
 *   failOn?: Severity, failing: number, only?: string[]}} summary
 * @property {string} [createdAt]
 * @property {Fleet} [fleet]
 * @property {{subject: string, provider: string}[]} [providerAdmins]
 * @property {{text: string, closes: string[], together: boolean, disruption: string, changes: AdvisedChange[]}[]} advice
 * @property {Gap[]} gaps
 * @property {Remark[]} warnings
 * @property {Remark[]} lapses
 */

/** @typedef {{cause: string, severity: Severity, status: Status, origin: string, install?: string, findings: number[]}} Problem */

/** @typedef {Place & {mightBreak: string[], commands: string[], installedBy?: {kind: string, namespace: string, name: string}}} AdvisedChange */
/** @typedef {{permission: Permission, grant: Grant}} Use */
/** @typedef {{to: string, route: string, text: string, assumption?: string, uses: Use[]}} Step */
/** @typedef {{from: string, steps: number[], direct?: boolean, assumed?: boolean, builtIn?: boolean}} Path */

/**
 * @typedef {Place & {
 *   reason?: string, path?: (Place & {function: string})[], count?: number, time?: string, last?: string, names?: string[], moreNames?: boolean,
 * }} Evidence
 */

/** @typedef {{permission: string, when?: string, evidence: Evidence[]}} Need */

/**
 * @typedef {Permission & Place & {
 *   state: "needed" | "unused" | "unlogged" | "unknown" | "missing" | "conditional", reason: string, unlock?: string, narrower?: string[], needs?: Need[],
 * }} Verdict
 */

/**
 * @typedef {{
 *   name: string, bindings?: number[], defaults?: number[], groups?: string[], builtIn?: boolean,
 *   workloads?: (Place & {kind: string, name: string, token: boolean})[], usage?: Usage,
 * }} Subject
 */

/** @typedef {{verdicts: Verdict[], programs?: string[], applies?: boolean, logged?: boolean, trustsLog?: boolean, allNeeded?: boolean}} Usage */
/** @typedef {{kind: string, requests: number, window: string}} Log */

/**
 * @typedef {{
 *   group: string, name: string, aliases?: string[], subresources?: string[], unserved?: boolean, clusterScoped?: boolean, verbsInNamespace?: string[],
 * }} Resource
 */

/** @typedef {Place & {title: string, namespace?: string, role: number}} Binding */
/** @typedef {Place & {aggregatedFrom?: string}} RuleOrigin */
/** @typedef {{title: string, missing?: boolean, ruleList: number, origins?: RuleOrigin[]}} Role */
/** @typedef {{group?: string, resource?: string, name?: string, url?: string, verbs: string[]}} Target */

/**
 * @typedef {{
 *   audit: Audit, inputs: string[], foldsAddOns: boolean, kubeVersion: string, paths: Path[], steps: Step[],
 *   problems: Problem[], findings: StoredFinding[], wording: Wording[], permissions: Permission[][], grants: Grant[],
 *   subjects: Subject[], bindings: Binding[], roles: Role[], ruleLists: number[][], rules: Target[][],
 *   verbs: string[], resources: Resource[], logs: Log[], logFiles: string[], needsFiles: string[],
 * }} Data
 */

/**
 * The data, its findings made whole, and what it has about each subject.
 * @typedef {{
 *   data: Data, findings: Finding[], subjects: Map<string, Subject>, paths: Map<string, Path>, findingsOf: Map<string, Finding[]>,
 *   vocabulary: Vocabulary,
 * }} Index
 */

/** @typedef {{clusters: string[], differs?: string[], varies?: boolean}} Spread */

/**
 * @typedef {{
 *   name: string, read: boolean, incomplete: boolean, kubeVersion?: string, problems: Record<string, number>,
 *   clusterAdmins: number, canBecomeAdmin: number, differences: number,
 * }} AuditedCluster
 */

/**
 * @typedef {{
 *   clusters: AuditedCluster[], clusterAdmins: (Spread & {subject: string})[],
 *   problems: (Spread & {cause: string, severity: Severity, origin: string, rules: string[], subjects: string[]})[],
 * }} Fleet
 */
