// The address says what is shown: #file=PATH, #component=NAME or #chain=N, and &hide=MARKS.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { nodes } = data;
const filters = [...byId("filters").querySelectorAll("input")];
const PAGE = 150; // rows that a list shows at once

const keyOf = (node) => (node.kind === "component" ? "component" : "file");
const ids = new Map(nodes.map((node, id) => [`${keyOf(node)}=${node.name}`, id]));
const touching = nodes.map(() => []);
for (const edge of data.edges) {
  const ends = edge.slice(0, 2);
  for (const id of new Set([...ends, ...ends.map((end) => nodes[end].group)])) touching[id]?.push(edge);
}

const hidden = () => filters.filter((box) => !box.checked).map((box) => box.value);
const isShown = (edge) => !hidden().includes(edge[2]);

function address(view) {
  const query = new URLSearchParams(view);
  if (hidden().length) query.set("hide", hidden());
  return "#" + query.toString().replaceAll("%2F", "/");
}

const linkOf = (id) => (data.pictures[id] ? address({ [keyOf(nodes[id])]: nodes[id].name }) : null);

function nodeLink(id) {
  const href = linkOf(id), { name } = nodes[id];
  return make("code", {}, href ? make("a", { href }, name) : name);
}

function currentView() {
  const query = new URLSearchParams(location.hash.slice(1));
  for (const key of ["file", "component"]) {
    const id = ids.get(`${key}=${query.get(key)}`);
    if (data.pictures[id]) {
      return { key: { [key]: nodes[id].name }, id, title: nodes[id].name, picture: data.pictures[id], edges: touching[id] };
    }
  }
  const chain = data.chains[query.get("chain") - 1];
  if (chain) return { key: { chain: query.get("chain") }, title: chain.title, picture: chain, edges: [] };
  const title = "Components, and how their dependencies changed";
  return { key: { view: "components" }, isOverview: true, title, picture: data.overview, edges: data.dependencies };
}

function showView() {
  const hide = (new URLSearchParams(location.hash.slice(1)).get("hide") ?? "").split(",");
  for (const box of filters) box.checked = !hide.includes(box.value);
  const view = currentView(), node = nodes[view.id], { picture } = view;
  const remarks = { added: "new", removed: "left the docs", moved: "moved" };
  byId("view-title").replaceChildren(view.title, " ", make("small", {}, remarks[node?.mark] ?? ""));
  const trail = view.isOverview ? [] : [make("a", { href: address({ view: "components" }) }, "All components")];
  if (node?.group != null) trail.push(" / ", nodeLink(node.group));
  if (node?.page) trail.push(" · ", make("a", { href: node.page, rel: "noreferrer" }, "Doxygen page"));
  byId("trail").replaceChildren(...trail);
  const shown = new Set(filters.filter((box) => box.checked).map((box) => box.value));
  byId("picture").hidden = !picture.nodes.length;
  byId("picture").replaceChildren(drawPicture(picture, nodes, view.id, shown, linkOf));
  centre(byId("picture"), ".focus");
  byId("caption").textContent = caption(view);
  fillList(byId("edges"), view.edges.filter(isShown), edgeRow, view.isOverview ? 8 : PAGE);
  showResults();
}

function caption({ picture, isOverview, edges }) {
  if (!picture.nodes.length) return "No dependency between components to draw. Choose a file to see its edges.";
  const more = picture.leftOut ? ` ${picture.leftOut} more are not drawn; the list has every change.` : "";
  const counts = isOverview ? " Numbers count the edges between files." : edges.length ? "" : " No edge changed here.";
  return `Arrows lead from includer to included.${picture.title ? " The chain is highlighted." : counts}${more}`;
}

function centre(frame, selector) {
  const box = frame.querySelector(selector)?.getBoundingClientRect(), outer = frame.getBoundingClientRect();
  if (!box) return;
  frame.scrollLeft += box.left + box.width / 2 - outer.left - outer.width / 2;
  frame.scrollTop += box.top + box.height / 2 - outer.top - outer.height / 2;
}

function edgeRow([source, target, mark, remark]) {
  const sign = make("b", { class: "sign" }, SIGNS[mark] || "\u00a0");
  const parts = [sign, " ", nodeLink(source), mark === "moved" ? " ⇒ " : " → ", nodeLink(target), " "];
  return make("li", { "data-sign": SIGNS[mark] }, ...parts, make("span", { class: "quiet" }, remark));
}

function fillList(list, items, row, most) {
  list.replaceChildren(...items.slice(0, most).map(row));
  if (items.length > most) {
    const more = make("button", { type: "button" }, `Show more (${items.length - most} left)`);
    more.addEventListener("click", () => {
      fillList(list, items, row, most + PAGE);
      list.children[most].querySelector("a")?.focus();
    });
    list.append(make("li", {}, more));
  }
}

function showResults() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const marks = new Set(filters.filter((box) => box.checked).map((box) => box.value));
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  const isExact = (name) => words.length === 1 && `/${name.toLowerCase()}`.endsWith(`/${words[0]}`);
  const found = nodes
    .map((node, id) => ({ node, id, edges: touching[id].filter((edge) => marks.has(edge[2])) }))
    .filter(({ node, id, edges }) => data.pictures[id] && matches(node.name) && (words.length || edges.length || node.mark))
    .map((entry) => ({ ...entry, rank: isExact(entry.node.name) ? 2 : +(!words.length && entry.node.kind === "component") }))
    .sort((a, b) => b.rank - a.rank || b.edges.length - a.edges.length)
    .map(({ node, id, edges }) => ({ text: node.name, href: linkOf(id), edges }));
  const chains = data.chains
    .map((chain, n) => ({ text: `! ${chain.title}`, href: address({ chain: n + 1 }), edges: [] }))
    .filter((chain) => matches(chain.text));
  const results = words.length ? [...found, ...chains] : [...chains, ...found];
  byId("found").textContent = words.length ? `${results.length} found` : "What changed most";
  fillList(byId("results"), results, resultRow, PAGE);
}

function resultRow({ text, href, edges }) {
  const counts = ["added", "removed", "moved", "undecided"].flatMap((mark) => {
    const number = edges.filter((edge) => edge[2] === mark).length;
    return number ? [make("span", { class: mark }, ` ${SIGNS[mark]}${number}`)] : [];
  });
  const attributes = { href, "aria-current": href === location.hash ? "true" : null };
  return make("li", {}, make("a", attributes, make("span", {}, text), make("span", { class: "counts" }, ...counts)));
}

function onKey(event) {
  const search = byId("search"), active = document.activeElement;
  const stops = [search, ...byId("results").querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && active !== search) search.select();
  else if (step && stops.includes(active)) stops[stops.indexOf(active) + step]?.focus();
  else if (event.key === "Enter" && active === search) stops[1]?.click();
  else if (event.key === "Escape" && !(active === search && search.value)) location.hash = address({ view: "components" });
  else return;
  event.preventDefault();
}

for (const code of document.querySelectorAll("code.node")) {
  const id = ids.get(`file=${code.textContent}`);
  if (data.pictures[id]) code.replaceWith(nodeLink(id));
}
for (const map of document.querySelectorAll(".map")) centre(map, map.querySelector(".added, .removed") ? ".added, .removed" : ".focus");
for (const box of filters) {
  box.addEventListener("change", () => {
    history.replaceState(null, "", address(shownView.key));
    showView();
  });
}
byId("search").addEventListener("input", showResults);
document.addEventListener("keydown", onKey);
addEventListener("hashchange", () => {
  if (location.hash.startsWith("#section-")) return;
  shownView = currentView();
  showView();
  byId("view-title").focus({ preventScroll: true });
  const { top } = byId("stage").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("stage").scrollIntoView();
});
let shownView = currentView();
showView();
