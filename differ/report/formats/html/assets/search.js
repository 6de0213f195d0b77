// Finds files, components and chains. With no words, it offers what changed most.

// People paste what they have: a line with its comment, a relative or an absolute path, or a compiler's a.h:12:3.
function plain(text) {
  const included = text.match(/#\s*(?:include|import)\w*\s*[<"]([^>"]*)/)?.[1];
  const located = text.match(/([^\s"'<]+?\.\w+)(?::\d+|\(\d+)/)?.[1];
  const path = (included ?? located ?? text).toLowerCase().replace(/[<>"'`]/g, " ").replaceAll("\\", "/").trim();
  return path.replace(/^#\s*include\s*/, "").replace(/^(.*\/)?\.\.?\/(?=.)/, "");
}

const entries = nodes.map((node, id) => ({
  id,
  names: [node.name, node.spelling].filter(Boolean).map((name) => name.toLowerCase().replace(/[<>"]/g, "")),
  changes: touching[id].filter(isChange),
}));

function search(text) {
  const whole = plain(text), words = whole.split(/\s+/).filter(Boolean);
  const matches = (name) => words.every((word) => name.includes(word));
  const isEnding = (name) => whole.endsWith(`/${name}`); // of a path that starts above the project
  const isOffered = ({ id, changes }) => nodes[id].kind === "file" && changes.length > 0;
  const closeness = ({ id, names }) => {
    if (names.includes(whole)) return 3 + (nodes[id].kind === "file");
    const ending = Math.max(0, ...names.filter(isEnding).map((name) => name.length));
    return ending ? 2 + ending / whole.length : +names.some((name) => name.endsWith(`/${whole}`));
  };
  const found = entries
    .filter((entry) => (whole ? entry.names.some((name) => matches(name) || isEnding(name)) : isOffered(entry)))
    .map((entry) => ({ ...entry, closeness: whole ? closeness(entry) : 0 }))
    .sort((a, b) => b.closeness - a.closeness || b.changes.length - a.changes.length)
    .map(({ id, changes }) => ({ text: nodes[id].name, key: { [keyOf(nodes[id])]: nodes[id].name }, changes }));
  const ways = chains
    .map(({ title }, n) => ({ text: `! ${title}`, key: { chain: n + 1 }, changes: [] }))
    .filter((chain) => matches(chain.text.toLowerCase().replace(/[<>"]/g, " ")));
  return whole ? [...found, ...ways] : [...ways, ...found];
}

function resultRow({ text, changes }, href) {
  const counts = tallyOf(changes).map(([kind, number]) => make("span", { class: kind }, ` ${SIGNS[kind]}${figure(number)}`));
  return make("li", {}, make("a", { href }, text, ...counts));
}
