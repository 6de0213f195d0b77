// Draws a picture whose layers and order were settled when the report was made.

const SIGNS = { added: "+", removed: "-", moved: "~", undecided: "?", same: "" };
const ROW = 46, BOX = 36, MARGIN = 22;

function make(tag, attributes, ...children) {
  const isSvg = tag.startsWith("svg:");
  const element = isSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child != null));
  return element;
}

function labelOf(node) {
  const cut = node.kind === "external" ? 0 : node.name.replace(/\/$/, "").lastIndexOf("/") + 1;
  const name = (node.mark ? SIGNS[node.mark] + " " : "") + node.name.slice(cut);
  return { name, folder: node.name.slice(0, cut), width: Math.max(name.length * 7.3, cut * 6.1) + 18 };
}

function drawPicture(picture, nodes, focus, shown, linkOf) {
  const boxes = picture.nodes.map(([id, layer, row]) => ({ id, layer, row, ...labelOf(nodes[id]) }));
  const widths = [];
  for (const box of boxes) widths[box.layer] = Math.max(widths[box.layer] ?? 0, box.width);
  const gap = picture.arrows.some((arrow) => arrow[3]) ? 150 : 84; // room for labels
  const lefts = [MARGIN];
  for (let layer = 0; layer < widths.length; layer++) {
    lefts.push(lefts[layer] + (widths[layer] ??= 0) + gap);
  }
  const middle = (row) => MARGIN + row * ROW + BOX / 2;
  const grid = { lefts, widths, middle, labels: [] };
  const arrows = picture.arrows.filter((arrow) => shown.has(arrow[2]));
  const drawn = arrows.map((arrow) => drawArrow(arrow, boxes, arrows, grid));
  const rows = [...boxes.map((box) => box.row), ...arrows.flatMap((a) => (a[5] ?? []).map((p) => p[1]))];
  const width = Math.max(lefts.at(-1) - gap, 0) + MARGIN, height = middle(Math.max(0, ...rows)) + BOX / 2 + MARGIN;
  const svg = make("svg:svg", { viewBox: `0 0 ${width} ${height}` }, ...drawn);
  // It may shrink a little to fit. Beyond that it scrolls, so that the names stay legible.
  Object.assign(svg.style, { maxWidth: `${width}px`, minWidth: `${width * 0.8}px` });
  boxes.forEach((box, number) => {
    const element = drawBox(box, nodes[box.id], box.id === focus, grid, linkOf(box.id));
    const emphasise = (on) => () =>
      drawn.forEach((arrow, n) => arrow.classList.toggle("dimmed", on && !arrows[n].slice(0, 2).includes(number)));
    for (const event of ["mouseenter", "focusin"]) element.addEventListener(event, emphasise(true));
    for (const event of ["mouseleave", "focusout"]) element.addEventListener(event, emphasise(false));
    svg.append(element);
  });
  return svg;
}

function drawBox(box, node, isFocus, { lefts, widths, middle }, href) {
  const x = lefts[box.layer], y = middle(box.row);
  const rounding = node.kind === "external" ? BOX / 2 : 5;
  const group = make(
    "svg:g",
    { class: ["box", node.kind, node.mark, isFocus && "focus"].filter(Boolean).join(" ") },
    make("svg:title", {}, node.name),
    make("svg:rect", { x, y: y - BOX / 2, width: widths[box.layer], height: BOX, rx: rounding }),
    box.folder ? make("svg:text", { x: x + 9, y: y - 4, class: "folder" }, box.folder) : null,
    make("svg:text", { x: x + 9, y: y + (box.folder ? 11 : 4) }, box.name),
  );
  return href ? make("svg:a", { href, "aria-label": node.name }, group) : group;
}

function drawArrow([from, to, mark, label = "", isHighlighted, route = []], boxes, arrows, grid) {
  const { lefts, widths, middle } = grid;
  const start = boxes[from], end = boxes[to], ahead = end.layer >= start.layer;
  const edge = (layer, right) => lefts[layer] + (right ? widths[layer] : 0);
  const lane = ahead ? 0 : 11; // an arrow back runs below the one that it answers
  const points = [[edge(start.layer, ahead), middle(start.row) + lane]];
  for (const [layer, row] of route) {
    points.push([edge(layer, !ahead), middle(row)], [edge(layer, ahead), middle(row)]);
  }
  const isLevel = start.layer === end.layer, inward = ahead && !isLevel ? 1 : -1;
  const [x, y] = [edge(end.layer, inward < 0), middle(end.row) + (from === to ? 12 : lane)];
  points.push([x - inward * 8, y]);
  let d = `M${points[0]}`;
  points.slice(1).forEach(([x2, y2], n) => {
    const [x1, y1] = points[n], bend = isLevel ? x1 + 22 : (x1 + x2) / 2;
    d += `C${bend},${y1} ${bend},${y2} ${x2},${y2}`;
  });
  const text = /^[-+?]/.test(label) ? label : SIGNS[mark] + label;
  // The label goes to the end that has fewer arrows.
  const crowd = (side, box) => arrows.filter((arrow) => arrow[side] === box).length;
  const spot = labelSpot(points, crowd(1, to) <= crowd(0, from), text, grid.labels);
  return make(
    "svg:g",
    { class: `arrow ${mark}${isHighlighted ? " highlighted" : ""}` },
    isHighlighted ? make("svg:path", { d, class: "glow" }) : null,
    make("svg:path", { d }),
    make("svg:polygon", { points: `${x},${y} ${x - inward * 9},${y - 4.5} ${x - inward * 9},${y + 4.5}` }),
    make("svg:text", { x: spot.x, y: spot.y + 4 }, text),
  );
}

// The first spot along an arrow where the text covers no earlier label.
function labelSpot(points, nearEnd, text, taken) {
  const way = nearEnd ? points.toReversed() : points;
  const spots = way.slice(1).flatMap(([x2, y2], n) =>
    [0.24, 0.45, 0.62, 0.8].map((t) => {
      const [x1, y1] = way[n];
      return { x: x1 + (x2 - x1) * t, y: y1 + (y2 - y1) * t * t * (3 - 2 * t), half: text.length * 3.7 };
    }),
  );
  const isFree = (spot) =>
    taken.every(({ x, y, half }) => Math.abs(x - spot.x) > half + spot.half || Math.abs(y - spot.y) > 12);
  const spot = spots.find(isFree) ?? spots[0];
  if (text) taken.push(spot);
  return spot;
}
