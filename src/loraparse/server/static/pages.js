// The parsed sentences, shown a page at a time.

import { addTrees, clearTrees } from "./trees.js";

const PAGE_SENTENCES = 50;
const [pager, choice, turn, previous, next] = ["pager", "pages", "turn", "previous", "next"].map((id) =>
  document.getElementById(id),
);

// A page is a list of blobs of HTML: the browser may keep blobs on disk, and a long text has many megabytes of them.
let pages = [];
let sentences = 0;
let shown = { drawing: Promise.resolve() };

function draw(blobs) {
  const mine = shown;
  mine.drawing = mine.drawing.then(async () => {
    const html = await new Blob(blobs).text();
    if (mine === shown) addTrees(html);
  });
  return mine.drawing;
}

function updateControls() {
  pager.hidden = turn.hidden = pages.length < 2;
  previous.disabled = choice.selectedIndex <= 0;
  next.disabled = choice.selectedIndex >= pages.length - 1;
}

function showPage(index) {
  shown = { drawing: Promise.resolve() };
  choice.selectedIndex = index;
  clearTrees();
  updateControls();
  draw(pages[index] ?? []);
}

export function clearSentences() {
  [pages, sentences] = [[], 0];
  choice.replaceChildren();
  showPage(0);
}

/** Append sentences, given as HTML. The promise is resolved once those on the open page are drawn. */
export function addSentences(added) {
  for (let taken = 0; taken < added.length; ) {
    const index = Math.floor(sentences / PAGE_SENTENCES);
    const batch = added.slice(taken, taken + PAGE_SENTENCES - (sentences % PAGE_SENTENCES));
    taken += batch.length;
    sentences += batch.length;
    if (index === pages.length) {
      pages.push([]);
      choice.add(new Option());
    }
    pages[index].push(new Blob(batch));
    choice.options[index].text = [index * PAGE_SENTENCES + 1, sentences].map((n) => n.toLocaleString("en")).join("–");
    if (index === choice.selectedIndex) draw(pages[index].slice(-1));
  }
  updateControls();
  return shown.drawing;
}

choice.addEventListener("change", () => showPage(choice.selectedIndex));
for (const [button, step] of [[previous, -1], [next, 1]]) {
  button.addEventListener("click", () => {
    showPage(choice.selectedIndex + step);
    choice.focus(); // back at the top of the trees
  });
}
