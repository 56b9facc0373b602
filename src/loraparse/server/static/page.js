// The form, and the state of its latest parse.

import { readForm, useExample } from "./draft.js";
import { addSentences, clearSentences } from "./pages.js";
import { parseInParts } from "./parsing.js";

const [form, text, error, status, working, progress, cancel, download, results, stale, warnings] = [
  "form", "text", "error", "status", "working", "progress", "cancel", "download", "results", "stale", "warnings",
].map((id) => document.getElementById(id));

let latest = null; // the parse whose results are on the page

function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function summary({ running, share, sentences, words }) {
  const found = `${count(sentences, "sentence")}, ${count(words, "word")}`;
  const percent = `${Math.floor(100 * share)}% of the text`;
  if (running) return share ? `Parsing… ${percent}: ${found}.` : "Parsing…";
  if (share === 1) return `${found}.`;
  return share ? `Stopped after ${percent}: ${found}.` : "Stopped before any sentence was parsed.";
}

/** Mark the results if the form no longer holds their text and language, and offer a download only if it does. */
function markStale() {
  if (!latest) return;
  const input = readForm();
  stale.hidden = input.text === latest.input.text && input.language === latest.input.language;
  results.classList.toggle("stale", !stale.hidden);
  download.hidden = !stale.hidden || latest.running || !latest.sentences;
}

function showState() {
  if (!latest.running && document.activeElement === cancel) form.elements.parse.focus();
  status.textContent = summary(latest);
  working.hidden = !latest.running;
  if (latest.share) progress.value = latest.share;
  else progress.removeAttribute("value");
  results.hidden = !latest.sentences;
  markStale();
}

function addWarnings(messages) {
  const told = [...warnings.children].map((line) => line.textContent);
  for (const message of messages.filter((each) => !told.includes(each))) {
    warnings.append(Object.assign(document.createElement("p"), { className: "warning", textContent: message }));
  }
}

function offerDownload({ conllu, share }) {
  download.href = URL.createObjectURL(new Blob(conllu, { type: "text/plain;charset=utf-8" }));
  download.download = share === 1 ? "parsed.conllu" : "parsed.incomplete.conllu";
  download.textContent = share === 1 ? "Download CoNLL-U" : "Download the parsed part as CoNLL-U";
}

function clearResults() {
  URL.revokeObjectURL(download.href);
  download.removeAttribute("href");
  error.textContent = "";
  warnings.replaceChildren();
  clearSentences();
}

async function parse() {
  latest?.stop.abort();
  const stop = new AbortController();
  const mine = { input: readForm(), stop, running: true, share: 0, sentences: 0, words: 0, conllu: [] };
  latest = mine;
  clearResults();
  showState();
  try {
    for await (const part of parseInParts(mine.input, stop.signal)) {
      mine.share = part.share;
      mine.sentences += part.sentences.length;
      mine.words += part.words;
      mine.conllu.push(new Blob([part.conllu]));
      addWarnings(part.warnings);
      showState();
      await addSentences(part.sentences);
    }
  } catch (problem) {
    if (!stop.signal.aborted) error.textContent = problem.message;
  }
  if (mine !== latest) return;
  mine.running = false;
  offerDownload(mine);
  showState();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  parse();
});
form.addEventListener("input", markStale);
cancel.addEventListener("click", () => latest.stop.abort());

text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
  }
});

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    useExample(button.dataset.example);
    form.requestSubmit();
  });
}
