"use strict";
// What every page does: keep its theme, open its folds, copy, move the focus, and wrap long names.

const rootStyle = document.documentElement.style;

// A browser may refuse storage, as in a sandboxed frame. The theme then lasts until a reload.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

rootStyle.colorScheme = withStorage((storage) => storage.getItem("differ-theme")) ?? "";
document.getElementById("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  rootStyle.colorScheme = (rootStyle.colorScheme || system) === "dark" ? "light" : "dark";
  withStorage((storage) => storage.setItem("differ-theme", rootStyle.colorScheme));
});

document.addEventListener("click", ({ target }) => {
  const fold = target.closest(".fold > button")?.parentElement;
  if (!fold) return;
  const rest = fold.nextElementSibling;
  rest.hidden = false;
  rest.tabIndex = -1;
  rest.focus({ preventScroll: true });
  fold.remove();
});

// The clipboard's own interface is closed to a page that is served over plain HTTP, or in a frame.
function copy(text) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  return isCopied;
}

document.addEventListener("click", ({ target }) => {
  const holder = target.closest(".copy > button")?.parentElement;
  if (!holder) return;
  const isCopied = copy(holder.querySelector("pre").textContent);
  holder.querySelector("pre").hidden &&= isCopied;
  holder.querySelector("[role=status]").textContent = isCopied ? "Copied" : "Select the text to copy it";
});

// A path has no spaces, so a narrow screen would break it anywhere. It may break after a folder or a
// namespace, and a part that is too long for a line, between its words.
const BETWEEN_PARTS = /(?<=\/|::)(?=[^/\s])/, BETWEEN_WORDS = /(?<=_)(?=[^_])|(?<=[a-z\d])(?=[A-Z][a-z])/;
const partsOf = (text) => text.split(BETWEEN_PARTS).flatMap((part) => (/\S{32}/.test(part) ? part.split(BETWEEN_WORDS) : part));
const narrow = matchMedia("(max-width: 700px)");

function allowBreaks(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), long = [];
  while (narrow.matches && walker.nextNode()) {
    const text = walker.currentNode;
    if (/\S{20}/.test(text.data) && !text.parentElement.closest("script, style, svg, option, noscript")) long.push(text);
  }
  for (const text of long) {
    const [first, ...others] = partsOf(text.data);
    if (others.length) text.replaceWith(first, ...others.flatMap((word) => [document.createElement("wbr"), word]));
  }
}

allowBreaks(document.body);
narrow.addEventListener("change", () => allowBreaks(document.body));
