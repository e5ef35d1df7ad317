// What the browser remembers for the reader: the theme, the pages seen, and the text typed.
// A frame may have no storage, and Firefox gives each file on disk its own. There, the links
// between a course's pages carry the theme and the progress along. Typed text is never in a link.

const FOLDER = `bpe-viz ${location.pathname.replace(/[^/]*$/, "")}`;
const TYPED = `${FOLDER} typed ${location.pathname}`;
const unsaved = new Map();

function read(key) {
  try {
    return unsaved.has(key) ? unsaved.get(key) : localStorage.getItem(key);
  } catch {
    return null;
  }
}

function write(key, text) {
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, text);
  }
}

/** `seen` lists "lesson page" for each page seen `since` the reader last started afresh. */
function parsed(text) {
  try {
    const { theme, since, seen } = JSON.parse(text);
    return { theme: ["light", "dark"].find((name) => name === theme), since: Number(since) || 0, seen: seen.map(String) };
  } catch {
    return { since: 0, seen: [] };
  }
}

export function remembered() {
  return parsed(read(FOLDER));
}

export function remember(changes) {
  write(FOLDER, JSON.stringify({ ...remembered(), ...changes }));
}

export function markSeen(lesson, page) {
  remember({ seen: [...new Set([...remembered().seen, `${lesson} ${page}`])] });
}

/** What the reader typed on this page, or null if they have left its own text alone. */
export function typedText() {
  return read(TYPED);
}

export function keepTypedText(text) {
  write(TYPED, text);
}

export function forgetCourse() {
  remember({ since: Date.now(), seen: [] });
  if (unsaved.size) return;
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(`${FOLDER} typed `)) localStorage.removeItem(key);
  }
}

/** The fields after the # of the address, such as page=3. */
export function addressFields() {
  return new URLSearchParams(location.hash.slice(1));
}

export function setAddress(fields, isNewPlace) {
  try {
    history[isNewPlace ? "pushState" : "replaceState"](null, "", new URL(`#${fields}`, location.href));
  } catch {
    // Some sandboxed frames may not change their address. The page works without.
  }
}

/** Takes in what a link brought, and makes this page's links carry it on where they must. */
export function carryAlongLinks() {
  const fields = addressFields();
  if (fields.has("carried")) {
    const [carried, own] = [parsed(fields.get("carried")), remembered()];
    const since = Math.max(carried.since, own.since);
    const seen = [carried, own].flatMap((each) => (each.since === since ? each.seen : []));
    if (own.since < since) keepTypedText(null);
    remember({ theme: carried.theme ?? own.theme, since, seen: [...new Set(seen)] });
    fields.delete("carried");
    setAddress(fields, false);
  }
  remember({}); // which shows whether there is any storage
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href]");
    if (!link || !(unsaved.size || location.protocol === "file:")) return;
    const plain = link.getAttribute("href");
    link.hash = `${new URLSearchParams({ carried: read(FOLDER) })}&${link.hash.slice(1)}`;
    setTimeout(() => link.setAttribute("href", plain)); // so that a copied link stays short
  });
}
