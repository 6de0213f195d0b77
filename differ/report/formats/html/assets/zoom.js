// The controls of a drawing that is larger than its frame: zoom, fit, and steps from change to change.

const ZOOM_STEP = 1.6, LARGEST_ZOOM = 2;

function centre(frame, element) {
  if (!element) return;
  const inner = element.getBoundingClientRect(), outer = frame.getBoundingClientRect();
  frame.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
  frame.scrollTop += inner.top + inner.height / 2 - outer.top - outer.height / 2;
}

// `nameOf` gives the words for one of the `changes`. Returns nothing for a drawing that fits.
function zoomControls(frame, changes, nameOf) {
  const svg = frame.querySelector(":scope > svg");
  if (!svg || frame.scrollWidth <= frame.clientWidth + 1) return null;
  const { width, height } = svg.viewBox.baseVal;
  const said = make("span", { class: "quiet", "aria-live": "polite" }, count(changes.length, "change"));
  const scale = () => svg.getBoundingClientRect().width / width;
  const whole = () => Math.min(frame.clientWidth / width, 1, (parseFloat(getComputedStyle(frame).maxHeight) - 2) / height || 1);

  function zoom(wanted) {
    const next = Math.min(Math.max(wanted, whole()), LARGEST_ZOOM), ratio = next / scale();
    const [x, y] = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
    Object.assign(svg.style, { width: `${width * next}px`, height: `${height * next}px`, minWidth: 0, maxWidth: "none" });
    frame.scrollTo(x * ratio - frame.clientWidth / 2, y * ratio - frame.clientHeight / 2);
    frame.classList.toggle("far", next < 0.4);
  }

  let position = -1;
  const ordered = changes.toSorted((a, b) => a.getBBox().x - b.getBBox().x);
  function step(by) {
    ordered[position]?.classList.remove("current");
    position = (Math.max(position, by < 0 ? 0 : -1) + by + ordered.length) % ordered.length;
    ordered[position].classList.add("current");
    if (scale() < 0.7) zoom(1);
    centre(frame, ordered[position]);
    said.textContent = `${position + 1} of ${ordered.length}: ${nameOf(ordered[position])}`;
  }

  const zooms = [button("Zoom out", () => zoom(scale() / ZOOM_STEP)), button("Zoom in", () => zoom(scale() * ZOOM_STEP)), button("Fit", () => zoom(0))];
  const steps = changes.length ? [button("Previous change", () => step(-1)), button("Next change", () => step(1))] : [];
  return make("div", { class: "zoom" }, ...zooms, ...steps, said);
}

for (const map of document.querySelectorAll(".map")) {
  const changes = [...map.querySelectorAll(".added, .removed")];
  map.before(zoomControls(map, changes, (box) => box.querySelector("text").textContent) ?? "");
  centre(map, changes[0] ?? map.querySelector(".focus"));
}
