// Shows the view that the address names, and keeps the browser's history.
// The address is #file=PATH, #component=NAME or #chain=N, with &from= and &to= for a chosen arrow
// and &hide=MARKS. An entry of the history also has the scroll position, and what was unfolded.

const FIRST = { arrows: 24, rows: 12, results: 4, found: 12 };
const MORE = { arrows: 24, rows: 500, results: 100 };
const filters = [...byId("filters").querySelectorAll("input")];

const isSection = (hash) => hash.startsWith("#section-");
const entry = () => history.state ?? {};
const remember = (facts) => history.replaceState({ ...entry(), ...facts }, "");
// A section's link scrolls, and leaves the view as it was.
const viewHash = () => (isSection(location.hash) ? (entry().view ?? "") : location.hash);
const currentQuery = () => new URLSearchParams(viewHash().slice(1));
const unticked = () => filters.filter((box) => !box.checked).map((box) => box.value);

function address(key) {
  const query = new URLSearchParams(key);
  if (unticked().length) query.set("hide", unticked());
  return "#" + query.toString().replaceAll("%2F", "/");
}

const nodeHref = (id) => address({ [keyOf(nodes[id])]: nodes[id].name });

function showView() {
  const query = currentQuery(), hide = (query.get("hide") ?? "").split(","), view = viewOf(query);
  for (const box of filters) box.checked = !hide.includes(box.value);
  const shown = view.arrows.filter((arrow) => !hide.includes(filterOf(arrow.mark)));
  const endsOf = (arrow) => ({ from: nodes[arrow.from].name, to: nodes[arrow.to].name });
  const chosen = shown.find((arrow) => Object.entries(endsOf(arrow)).every(([end, name]) => query.get(end) === name));
  const scene = { focus: view.id, chosen, nodeHref, arrowHref: (arrow) => address({ ...view.key, ...endsOf(arrow) }) };
  showTitle(view, scene);
  showPicture(view, shown, scene);
  showList(view, shown, scene);
  showResults();
  allowBreaks(byId("stage"));
}

function showTitle(view, scene) {
  const node = nodes[view.id], fates = { added: "new", removed: data.gone, moved: "moved" };
  byId("view-title").replaceChildren(view.title, " ", make("small", {}, fates[node?.mark] ?? ""));
  const trail = view.key.view ? [] : [make("a", { href: address({ view: "components" }) }, "All components")];
  if (node?.group != null) trail.push(" / ", nodeLink(node.group, scene));
  if (node?.page) trail.push(" · ", make("a", { href: node.page, rel: "noreferrer" }, "Doxygen page"));
  byId("trail").replaceChildren(...trail);
}

// As many as fit the width, and always every new dependency and the whole of a chain.
function drawnAtFirst(view, shown) {
  const isNeeded = (arrow) => arrow.isHighlighted || (arrow.edges && arrow.mark === "added");
  const least = Math.min(shown.findLastIndex(isNeeded) + 1, 4 * FIRST.arrows);
  const wanted = Math.max(shown.findLastIndex(isChange) + 1, view.context ?? 0);
  let number = Math.max(least, Math.min(wanted, shown.length, narrow.matches ? FIRST.rows : FIRST.arrows));
  const room = byId("stage").clientWidth;
  while (!narrow.matches && number > Math.max(least, 1) && !fits(shown.slice(0, number), view.id, room)) number--;
  return number;
}

function showPicture(view, shown, scene) {
  const number = Math.min(entry().drawn ?? drawnAtFirst(view, shown), shown.length);
  const arrows = shown.slice(0, number), frame = byId("picture");
  if (scene.chosen && !arrows.includes(scene.chosen)) arrows.push(scene.chosen);
  frame.hidden = !arrows.length;
  frame.replaceChildren(...(arrows.length ? [(narrow.matches ? drawStacked : drawInColumns)({ ...scene, arrows })] : []));
  const changes = [...frame.querySelectorAll(".arrow:not(.same)")];
  byId("zoom").replaceChildren(zoomControls(frame, changes, (arrow) => arrow.getAttribute("aria-label")) ?? "");
  centre(frame, frame.querySelector(".chosen") ?? frame.querySelector(".focus"));
  const more = button("Draw more", () => {
    remember({ drawn: number + MORE.arrows });
    showView();
    (byId("caption").querySelector("button") ?? frame).focus({ preventScroll: true });
  });
  byId("caption").replaceChildren(caption(view, shown, arrows.length), " ", arrows.length < shown.length ? more : "");
}

function showList(view, shown, scene) {
  const { chosen } = scene, rows = chosen ? (chosen.edges ?? [chosen]) : shown;
  const back = make("a", { href: address(view.key) }, "All arrows");
  const title = chosen
    ? [...ends(chosen, scene), make("small", {}, chosen.edges ? summary(rows).join("") : "", " ", back)]
    : ["Every arrow ", make("small", {}, "from includer to included; choose one to see the edges behind it")];
  byId("listing").hidden = !rows.length;
  byId("list-title").replaceChildren(...title);
  const most = data.isWhole ? rows.length : (entry().listed ?? FIRST.rows);
  fillList(byId("edges"), rows, (arrow) => arrowRow(arrow, scene), most, () => {
    remember({ listed: most + MORE.rows });
    showList(view, shown, scene);
  });
}

function showResults(most = byId("search").value ? FIRST.found : FIRST.results) {
  const text = byId("search").value, results = search(text);
  byId("found-count").textContent = text ? `${figure(results.length)} found` : results.length ? "Findings, then most changed" : "";
  const row = (result) => resultRow(result, address(result.key));
  fillList(byId("results"), results, row, most, () => showResults(most + MORE.results));
}

function scrollToAddress() {
  if (isSection(location.hash)) {
    const section = byId(location.hash.slice(1));
    section?.focus({ preventScroll: true });
    return section?.scrollIntoView();
  }
  if (!location.hash) return;
  const hasArrow = byId("picture").querySelector(".chosen");
  byId(hasArrow ? "list-title" : "view-title").focus({ preventScroll: true });
  if (hasArrow) byId("listing").scrollIntoView({ block: "nearest" });
  else byId("stage").scrollIntoView();
}

function arrive() {
  showView();
  if (entry().y == null) scrollToAddress();
  else scrollTo(0, entry().y);
}

function go(hash) {
  const { drawn, listed } = entry(), view = viewHash();
  const keyIn = (text) => JSON.stringify(viewOf(new URLSearchParams(text.slice(1))).key);
  const kept = isSection(hash) ? { view, drawn, listed } : keyIn(hash) === keyIn(view) ? { drawn } : {};
  remember({ y: scrollY });
  history.pushState(kept, "", hash);
  arrive();
}

// Leaving a view is no place to come back to, so it takes that view's place in the history.
function leaveView() {
  if (viewOf(currentQuery()).key.view && !currentQuery().has("from")) return;
  history.replaceState({}, "", address({ view: "components" }));
  arrive();
}

function onClick(event) {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(href);
}

function onFilter() {
  const query = currentQuery();
  query.delete("hide");
  history.replaceState({ y: scrollY }, "", address(query.size ? query : { view: "components" }));
  showView();
}

function onKey(event) {
  const box = byId("search"), active = document.activeElement;
  const stops = [box, ...byId("results").querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && active !== box) {
    box.focus();
    box.select();
  } else if (step && stops.includes(active)) stops[stops.indexOf(active) + step]?.focus();
  else if (event.key === "Enter" && active === box) stops[1]?.click();
  else if (event.key === "Escape" && !(active === box && box.value)) leaveView();
  else return;
  event.preventDefault();
}

function linkNames(key) {
  for (const code of document.querySelectorAll(`code[data-${key}]`)) {
    const id = ids.get(`${key}=${code.dataset[key] || code.textContent}`);
    if (id != null) code.replaceChildren(make("a", { href: nodeHref(id) }, ...code.childNodes));
  }
}

function afterPause(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 150);
  };
}

history.scrollRestoration = "manual";
linkNames("file");
linkNames("component");
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
byId("filters").addEventListener("change", onFilter);
byId("search").addEventListener("input", () => showResults());
narrow.addEventListener("change", showView);
addEventListener("scroll", afterPause(() => remember({ y: scrollY })));
addEventListener("popstate", arrive);
arrive();
