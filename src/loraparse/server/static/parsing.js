// Sending a text to the server in parts. The server's side is page_parts.py.

const WINDOW = 10_000; // UTF-16 units

async function post(request, signal) {
  const unanswered = () => {
    signal.throwIfAborted();
    throw new Error("The server does not answer. Is it still running?");
  };
  const response = await fetch("trees", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  }).catch(unanswered);
  if (response.ok) return response.json().catch(unanswered);
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered with the status ${response.status}.`);
}

/** Yield the server's answer for each part of the text, with the `share` of the text that is parsed so far. */
export async function* parseInParts({ text, language }, signal) {
  let [done, size, start] = [0, WINDOW, {}];
  while (done < text.length) {
    const sent = text.slice(done, done + size);
    const request = { text: sent, language: language || null, start, is_last: done + size >= text.length };
    const answer = await post(request, signal);
    signal.throwIfAborted();
    const parsed = sent.length - answer.rest.length;
    [done, size, start] = [done + parsed, parsed ? WINDOW : 2 * size, answer.end];
    yield { ...answer, share: done / text.length };
  }
}
