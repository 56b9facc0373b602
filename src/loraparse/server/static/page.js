const [form, text, language, error, status, download, legend, trees] = [
  "form", "text", "language", "error", "status", "download", "legend", "trees",
].map((id) => document.getElementById(id));

let current = null; // aborts the request in flight, whose answer a newer one outdates

function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

async function ask(signal) {
  const response = await fetch("trees", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ text: text.value, language: language.value || null }),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered with the status ${response.status}.`);
}

function show(answer) {
  trees.innerHTML = answer?.html ?? ""; // the server's templates escape the text
  URL.revokeObjectURL(download.href);
  download.hidden = legend.hidden = !answer?.sentences;
  status.textContent = "";
  if (!answer) return;
  download.href = URL.createObjectURL(new Blob([answer.conllu], { type: "text/plain;charset=utf-8" }));
  status.textContent = `${count(answer.sentences, "sentence")}, ${count(answer.words, "word")}.`;
  if (answer.drawn < answer.sentences) {
    status.textContent += ` The first ${answer.drawn} sentences are drawn, and the download has them all.`;
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  current?.abort();
  current = new AbortController();
  const { signal } = current;
  error.textContent = "";
  status.textContent = "Parsing…";
  trees.setAttribute("aria-busy", "true");
  try {
    show(await ask(signal));
  } catch (problem) {
    if (signal.aborted) return;
    show(null);
    error.textContent = problem.message;
  }
  trees.setAttribute("aria-busy", "false");
});

text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
  }
});

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    text.value = button.dataset.example;
    language.value = "";
    form.requestSubmit();
  });
}
