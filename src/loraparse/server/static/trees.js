// The trees on show: fitting them to the window, and moving through their words.

const [trees, view, readout] = ["trees", "view", "readout"].map((id) => document.getElementById(id));

function overflows(figure) {
  const scroller = figure.querySelector(".scroller");
  return scroller.scrollWidth > scroller.clientWidth;
}

/** Give each figure the chosen view, or the fullest that fits. Each round costs the browser one layout. */
function applyView(figures = [...trees.querySelectorAll("figure")]) {
  for (const name of view.value === "fit" ? ["full", "plain", "compact"] : [view.value]) {
    for (const figure of figures) figure.dataset.view = name;
    figures = figures.filter(overflows);
  }
}

export function clearTrees() {
  trees.replaceChildren();
  readout.textContent = "";
}

/** Add sentences. Their HTML comes from the server's templates, which escape the text. */
export function addTrees(html) {
  trees.insertAdjacentHTML("beforeend", html);
  const figures = [...trees.querySelectorAll("figure:not([data-view])")];
  // A tree is one stop for the Tab key, and the arrow keys move within it.
  for (const figure of figures) {
    figure.querySelectorAll(".cell").forEach((cell, index) => (cell.tabIndex = index ? -1 : 0));
  }
  applyView(figures);
}

/** Describe a word in a line that stays in sight: its head may be off the screen, and the view may hide its lemma. */
function describe(element) {
  const word = element?.closest(".word");
  const hidden = [...(word?.querySelectorAll(".lemma, .features") ?? [])].filter((part) => !part.offsetParent);
  readout.textContent = word ? [word.title, ...hidden.map((part) => part.textContent)].join(" · ") : "";
}

view.addEventListener("change", () => applyView());

let width = innerWidth;
addEventListener("resize", () => {
  if (width !== innerWidth) applyView(); // a phone also reports a resize whenever its toolbar slides away
  width = innerWidth;
});

trees.addEventListener("pointerover", ({ target }) => describe(target.closest(".word") ?? document.activeElement));
trees.addEventListener("pointerleave", () => describe(document.activeElement));
trees.addEventListener("focusout", () => describe(null));
trees.addEventListener("focusin", ({ target }) => {
  if (!target.matches(".cell")) return;
  target.closest(".tree").querySelector("[tabindex='0']").tabIndex = -1;
  target.tabIndex = 0;
  describe(target);
});

trees.addEventListener("keydown", (event) => {
  if (!event.target.matches(".cell") || event.altKey || event.ctrlKey || event.metaKey) return;
  const figure = event.target.closest("figure");
  const cells = [...figure.querySelectorAll(".cell")];
  const [here, right] = [cells.indexOf(event.target), figure.dir === "rtl" ? -1 : 1];
  const moves = {
    ArrowRight: here + right,
    ArrowLeft: here - right,
    ArrowDown: here + 1,
    ArrowUp: here - 1,
    Home: 0,
    End: cells.length - 1,
  };
  if (!(event.key in moves)) return;
  event.preventDefault();
  cells[moves[event.key]]?.focus();
});
