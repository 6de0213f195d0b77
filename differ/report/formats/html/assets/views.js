// What each view shows: all components, one of them, a file, or a chain.
// An arrow is { from, to, mark }, with a `remark` between files and `edges` between components.

const data = JSON.parse(byId("data").textContent);
const { nodes } = data;
const SIGNS = { added: "+", removed: "-", changed: "±", moved: "~", follows: "~", undecided: "?", same: "" };
const KEPT_AT_FIRST = 8; // unchanged arrows on each side of a file

const toArrow = ([from, to, mark, remark]) => ({ from, to, mark, remark });
const pairOf = (arrow) => `${arrow.from} ${arrow.to}`;
const isChange = (arrow) => arrow.mark !== "same";
const filterOf = (mark) => (mark === "follows" ? "moved" : mark);
const keyOf = (node) => (node.kind === "component" ? "component" : "file");
const ids = new Map(nodes.map((node, id) => [`${keyOf(node)}=${node.name}`, id]));

const fileEdges = data.edges.map(toArrow);
const chains = data.chains.map(({ title, edges }) => ({
  title,
  arrows: edges.map((edge) => ({ ...toArrow(edge), isHighlighted: true })),
}));
const touching = nodes.map(() => []);
for (const edge of fileEdges) {
  for (const id of new Set([edge.from, edge.to, nodes[edge.from].group, nodes[edge.to].group])) {
    touching[id]?.push(edge);
  }
}
const dependencies = allDependencies();

// Those that the report lists come first. In the others, no edge is proven to have come or gone.
function allDependencies() {
  const listed = data.dependencies.map((each) => ({ ...each, edges: each.edges.map(toArrow) })), others = [];
  const byPair = new Map(listed.map((each) => [pairOf(each), each]));
  const counted = new Set(listed.flatMap((each) => each.edges.map(pairOf)));
  for (const edge of fileEdges) {
    const ends = { from: nodes[edge.from].group, to: nodes[edge.to].group };
    const crosses = ends.from != null && ends.to != null && ends.from !== ends.to;
    if (!crosses || counted.has(pairOf(edge)) || !["undecided", "changed", "same"].includes(edge.mark)) continue;
    if (!byPair.has(pairOf(ends))) {
      others.push({ ...ends, mark: "undecided", edges: [] });
      byPair.set(pairOf(ends), others.at(-1));
    }
    byPair.get(pairOf(ends)).edges.push(edge);
  }
  for (const each of others) {
    if (each.edges.some((edge) => edge.mark !== "undecided")) each.mark = "same";
  }
  return [...listed, ...others.sort((a, b) => isChange(b) - isChange(a) || b.edges.length - a.edges.length)];
}

function overview() {
  return { key: { view: "components" }, title: "Components and their dependencies", arrows: dependencies, context: 10, hidden: data.hidden };
}

function componentView(id) {
  const isOwn = (end) => (nodes[end].group ?? id) === id;
  const between = dependencies.filter(({ from, to }) => from === id || to === id);
  const within = touching[id].filter((edge) => isChange(edge) && isOwn(edge.from) && isOwn(edge.to));
  const arrows = [...between.filter(isChange), ...within, ...between.filter((arrow) => !isChange(arrow))];
  return { key: { component: nodes[id].name }, id, title: nodes[id].name, arrows, context: 10 };
}

function fileView(id) {
  const chain = chains.find(({ arrows }) => arrows[0]?.from === id || arrows[0]?.to === id)?.arrows ?? [];
  const onChain = new Set(chain.map(pairOf)), own = new Set(touching[id].map(pairOf));
  const marked = touching[id].map((edge) => ({ ...edge, isHighlighted: onChain.has(pairOf(edge)) }));
  const kept = marked.filter((edge) => !isChange(edge) && !edge.isHighlighted);
  const [below, above] = [kept.filter((edge) => edge.from === id), kept.filter((edge) => edge.from !== id)];
  const near = [...below.slice(0, KEPT_AT_FIRST), ...above.slice(0, KEPT_AT_FIRST)];
  const urgent = marked.filter((edge) => isChange(edge) || edge.isHighlighted);
  const rank = (edge) => (edge.mark === "moved" || edge.isHighlighted ? 0 : edge.from === id ? 1 : 2);
  urgent.push(...chain.filter((edge) => !own.has(pairOf(edge))));
  urgent.sort((a, b) => rank(a) - rank(b));
  const arrows = [...urgent, ...near, ...below.slice(KEPT_AT_FIRST), ...above.slice(KEPT_AT_FIRST)];
  return { key: { file: nodes[id].name }, id, title: nodes[id].name, arrows, context: urgent.length + near.length };
}

// `context` is the number of arrows up to which unchanged ones fill the picture at first.
function viewOf(query) {
  for (const [key, view] of [["file", fileView], ["component", componentView]]) {
    if (!query.has(key)) continue;
    const name = query.get(key), id = ids.get(`${key}=${name}`);
    if (id != null) return view(id);
    return { key: { [key]: name }, title: name, arrows: [], missing: `This report has no ${key} of that name.` };
  }
  if (!query.has("chain")) return data.start == null || query.has("view") ? overview() : fileView(data.start);
  const key = { chain: query.get("chain") }, chain = chains[key.chain - 1];
  if (chain) return { key, ...chain, context: chain.arrows.length };
  return { key, title: `Chain ${key.chain}`, arrows: [], missing: "This report has no such chain." };
}

// "+3 -1" for the edges behind an arrow between components, and else the arrow's own sign.
function labelOf({ mark, edges }) {
  return edges ? tallyOf(edges).map(([kind, number]) => SIGNS[kind] + figure(number)).join(" ") : SIGNS[mark];
}

function tallyOf(arrows) {
  return ["added", "removed", "changed", "moved", "undecided"]
    .map((kind) => [kind, arrows.filter(({ mark }) => filterOf(mark) === kind).length])
    .filter(([, number]) => number);
}
