// Reads the data, builds the sections, and follows the address: #subject=NAME and #path=NAME can be shared.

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
  const findings = data.problems.flatMap(({ cause, status, findings }) => findings.map((i) => {
    const stored = data.findings[i];
    return Object.assign({ cause, status }, stored, data.advice[stored.advice], { permissions: data.permissions[stored.permissions] });
  }));
  return {
    data,
    findings,
    subjects: new Map(data.subjects.map((subject) => [subject.name, subject])),
    paths: new Map(data.paths.map((path) => [path.from, path])),
    findingsOf: groupBy(findings, (finding) => finding.subject),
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

/**
 * @param {Index} index
 * @param {PathsSection} paths
 */
function followAddress(index, paths) {
  const panel = /** @type {HTMLDialogElement} */ (byId("subject"));
  const asked = (/** @type {string} */ name) => new URLSearchParams(location.hash.slice(1)).get(name);
  const follow = () => {
    const subject = asked("subject"), from = asked("path");
    if (subject && (index.subjects.has(subject) || index.findingsOf.has(subject))) return showSubject(index, panel, subject);
    panel.close();
    if (from) paths.reveal(from);
  };
  addEventListener("hashchange", follow);
  // A link to the address that the page has already changes nothing, and must work all the same.
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")?.hash === location.hash) follow();
  });
  panel.addEventListener("close", () => asked("subject") && !panel.open && history.replaceState(null, "", location.href.split("#")[0]));
  panel.addEventListener("click", ({ target, clientX }) => target === panel && clientX < panel.getBoundingClientRect().left && panel.close());
  follow();
}

async function start() {
  const index = indexOf(await readData());
  for (const id of ["bar", "verdict", "paths", "findings", "subjects", "gaps"]) byId(id).hidden = false;
  offerThemes();
  showVerdict(index, new FindingsSection(index));
  showSubjects(index);
  showGaps(index);
  const paths = new PathsSection(index);
  byId("plain").remove();
  // The browser may have looked for the section before it was there.
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
  followAddress(index, paths);
}

start();
