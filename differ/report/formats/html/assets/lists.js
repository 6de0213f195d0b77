// The words for a view: its caption, and its arrows as rows of a list.

const DEPENDENCY_WORDS = { added: "new", removed: "gone" };

function summary(arrows) {
  const part = (own, words, one, many) => {
    const kept = own.filter((arrow) => !isChange(arrow)).length;
    const kinds = tallyOf(own).map(([kind, number]) => `${figure(number)} ${words[kind] ?? kind}`);
    if (kept) kinds.push(`${figure(kept)} unchanged`);
    return own.length ? [`${count(own.length, one, many)}: ${kinds.join(", ")}.`] : [];
  };
  return [
    ...part(arrows.filter((arrow) => arrow.edges), DEPENDENCY_WORDS, "dependency", "dependencies"),
    ...part(arrows.filter((arrow) => !arrow.edges), {}, "edge"),
  ];
}

function caption(view, shown, drawn) {
  if (view.missing) return view.missing;
  const said = summary(shown), { kind, remarks = [] } = nodes[view.id] ?? {};
  const unticked = view.arrows.length - shown.length, hidden = view.id == null ? view.hidden : nodes[view.id].hidden;
  if (unticked) said.push(`The boxes above hide ${count(unticked, "arrow")}.`);
  if (hidden) said.push(`${count(hidden, "changed edge here is", "changed edges here are")} left out by ${data.hiddenBy}.`);
  const isStill = kind && kind !== "component" && !hidden && !remarks.length && !touching[view.id].some(isChange);
  if (isStill) said.push(view.arrows.some(isChange) ? "The changes are further along its chain." : "No edge changed here.");
  said.push(...remarks);
  if (!said.length) said.push(kind ? "No edge to draw." : "No component is known to depend on another. Choose a file to see its edges.");
  if (drawn < shown.length) said.push(`The first ${figure(drawn)} are drawn.`);
  return said.join(" ");
}

function nodeLink(id, scene) {
  return make("code", {}, make("a", { href: scene.nodeHref(id) }, nodes[id].name));
}

function ends(arrow, scene) {
  return [nodeLink(arrow.from, scene), arrow.mark === "moved" ? " ⇒ " : " → ", nodeLink(arrow.to, scene), " "];
}

function dependencyWords(arrow) {
  const fate = { added: "new dependency: ", removed: "no longer depends: " }[arrow.mark] ?? "";
  const hidden = arrow.hidden ? `${count(arrow.hidden, "change")} left out by ${data.hiddenBy}` : "";
  return fate + ([labelOf(arrow), hidden].filter(Boolean).join("; ") || count(arrow.edges.length, "edge"));
}

function arrowRow(arrow, scene) {
  const sign = make("b", { class: `sign ${filterOf(arrow.mark)}` }, SIGNS[arrow.mark] || "\u00a0");
  const remark = arrow.edges
    ? make("a", { href: scene.arrowHref(arrow) }, dependencyWords(arrow))
    : make("span", { class: "quiet" }, arrow.remark);
  return make("li", { "data-mark": arrow.mark }, sign, " ", ...ends(arrow, scene), remark);
}

// Shows the first rows, and a button that calls `showMore` if there are others.
function fillList(list, items, row, most, showMore) {
  const rows = items.length <= most + 1 ? items : items.slice(0, most);
  list.replaceChildren(...rows.map(row));
  allowBreaks(list);
  if (rows === items) return;
  const more = button(`... and ${figure(items.length - most)} more`, () => {
    showMore();
    list.children[most].querySelector("a").focus({ preventScroll: true });
  });
  list.append(make("li", { class: "more" }, more));
}
