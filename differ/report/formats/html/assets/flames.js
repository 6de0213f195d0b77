// The weight page's picture: a root's includes as boxes, each under the file that first brings it.

const flames = JSON.parse(document.getElementById("flames").textContent);
const [frame, chooser, caption] = ["flame", "flame-root", "flame-said"].map((id) => document.getElementById(id));
const NARROWEST = 4; // pixels
const DEEPEST = 12; // rows

const amount = (number, unit = flames.unit) => `${number.toLocaleString("en")} ${number === 1 ? unit.slice(0, -1) : unit}`;

function treeOf(rows) {
  const boxes = rows.map(([node, , own, line]) => ({ node, name: flames.nodes[node], own, weight: own, line, children: [] }));
  for (let place = rows.length - 1; place > 0; place--) {
    const box = boxes[place];
    box.parent = boxes[rows[place][1]];
    box.parent.weight += box.weight;
    box.parent.children.push(box);
    box.cut = flames.cuts[`${box.parent.node} ${box.node}`];
  }
  return boxes[0];
}

function described({ name, weight, own, parent, line, cut }) {
  const said = [`${name}: ${amount(weight)}${own < weight ? `, ${own.toLocaleString("en")} of them its own` : ""}.`];
  if (parent) said.push(`Included at ${parent.name}${line ? `:${line}` : ""}.`);
  if (cut) said.push(`Cutting that line saves ${amount(cut[0])} over ${amount(cut[1], "roots")}${cut[2] ? `; ${cut[2]}` : ""}.`);
  else if (parent) said.push("Cutting that line alone saves nothing.");
  return said.join(" ");
}

function buttonFor(box, isWhole) {
  const button = document.createElement("button");
  const name = isWhole || box.name.startsWith("<") ? box.name : box.name.split("/").pop();
  button.type = "button";
  button.textContent = `${name} ${box.weight.toLocaleString("en")}`;
  button.title = described(box);
  button.className = box.cut?.[3] ? "removed" : box.name.startsWith("<") ? "same" : "";
  button.addEventListener("click", () => show(box).focus({ preventScroll: true }));
  return button;
}

function stackOf(box, pixels, depth) {
  const stack = document.createElement("div"), below = document.createElement("div");
  stack.className = "stack";
  below.className = "below";
  for (const child of depth < DEEPEST ? box.children.toSorted((a, b) => b.weight - a.weight) : []) {
    const share = child.weight / box.weight;
    if (!(share * pixels >= NARROWEST)) break;
    below.appendChild(stackOf(child, share * pixels, depth + 1)).style.width = `${share * 100}%`;
  }
  stack.append(buttonFor(box, depth === 0), below);
  return stack;
}

function show(box) {
  const stack = stackOf(box, frame.clientWidth, 0);
  frame.replaceChildren(stack);
  for (let above = box.parent; above; above = above.parent) {
    frame.insertAdjacentElement("afterbegin", buttonFor(above, true)).className = "above";
  }
  caption.textContent = described(box);
  return stack.firstChild;
}

const roots = flames.trees.map(treeOf);
chooser.append(...roots.map((root) => new Option(`${root.name} (${amount(root.weight)})`)));
chooser.addEventListener("change", () => show(roots[chooser.selectedIndex]));
show(roots[0]);
