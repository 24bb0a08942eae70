// Reads the data, builds the sections, and draws what the address says.

/** @returns {Promise<Data>} */
async function readData() {
  const payload = JSON.parse(byId("data").textContent ?? "");
  if (typeof payload !== "string") return payload;
  const packed = Uint8Array.from(atob(payload), (character) => character.charCodeAt(0));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * @param {Data} data
 * @returns {Index}
 */
function indexOf(data) {
  const subjects = new Map(data.subjects.map((subject) => [subject.name, subject]));
  const findings = data.problems.flatMap(({ cause, status, origin, install, findings }, problem) => findings.map((i) => {
    const stored = data.findings[i], trustsLog = subjects.get(stored.subject)?.usage?.trustsLog;
    return Object.assign({ cause, status, origin, install, problem, trustsLog }, stored, data.wording[stored.wording], { permissions: data.permissions[stored.permissions] });
  }));
  return {
    data,
    findings,
    subjects,
    paths: new Map(data.paths.map((path) => [path.from, path])),
    findingsOf: groupBy(findings, (finding) => finding.subject),
    vocabulary: vocabularyOf(data, namespacesOf(data, findings)),
  };
}

/**
 * Delays the window's load event, at which a headless browser prints, while large data is unpacked.
 * @returns {() => void} lets the event go
 */
function holdLoadEvent() {
  const frame = el("iframe", { hidden: true });
  document.body.append(frame);
  frame.contentDocument?.open();
  return () => {
    frame.contentDocument?.close();
    frame.remove();
  };
}

function offerThemes() {
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const label = () => fill(byId("theme"), isDark ? "Light" : "Dark");
  byId("theme").addEventListener("click", () => {
    isDark = !isDark;
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    label();
  });
  label();
}

async function start() {
  const index = indexOf(await readData());
  for (const id of ["bar", ...sectionIds]) byId(id).hidden = false;
  byId("plain").remove();
  byId("theme").before(menu("namespace", {}, "Every namespace", [...index.vocabulary.namespaces]));
  offerThemes();
  offerPrinting(index);
  document.body.classList.toggle("of-fleet", Boolean(index.data.audit.fleet));
  showVerdict(index);
  new FindingsSection(index);
  if (!index.data.audit.fleet) {
    new PathsSection(index);
    showSubjects(index);
    new SubjectPanel(index);
  }
  fill(byId("gaps"), gapsParts(index.data));
  address.start();
}

start().finally(holdLoadEvent());
