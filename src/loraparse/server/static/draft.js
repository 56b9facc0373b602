// Keeping what the user typed, across a reload and across the examples. It stays in this tab's session storage.

const KEY = `loraparse ${location.pathname}`;
const { text, language, restore } = document.getElementById("form").elements;

let setAside = null; // the user's own input, while an example stands in its place
let example = null;

/** The text and the language in the form. */
export function readForm() {
  return { text: text.value, language: language.value };
}

function setLanguage(name) {
  language.value = name;
  if (language.selectedIndex < 0) language.value = ""; // the server now runs a model without that language
}

/** Fill the form as typing would, so that the browser's undo brings the old text back. */
function writeForm(input) {
  const focused = document.activeElement;
  text.focus({ preventScroll: true });
  text.select();
  if (!document.execCommand("insertText", false, input.text)) text.value = input.text;
  focused.focus({ preventScroll: true });
  setLanguage(input.language);
  text.dispatchEvent(new Event("input", { bubbles: true }));
}

function updateRestore() {
  restore.hidden = !setAside || setAside.text === text.value;
}

export function useExample(sentence) {
  if (text.value.trim() && text.value !== example) setAside = readForm();
  example = sentence;
  writeForm({ text: sentence, language: "" });
}

function save() {
  try {
    sessionStorage.removeItem(KEY); // an older draft must not come back if this one is over the quota
    sessionStorage.setItem(KEY, JSON.stringify({ input: readForm(), setAside, example }));
    return true;
  } catch {
    return false;
  }
}

function load() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null; // the browser allows no storage
  }
}

const saved = load();
if (saved) {
  ({ setAside, example } = saved);
  text.value ||= saved.input.text;
  setLanguage(saved.input.language);
  updateRestore();
}

text.addEventListener("input", updateRestore);
restore.addEventListener("click", () => {
  // Text that was typed over the example is set aside in turn, so the button never loses any.
  const wanted = setAside;
  setAside = text.value.trim() && text.value !== example ? readForm() : null;
  writeForm(wanted);
  text.focus();
});
document.addEventListener("visibilitychange", save);
addEventListener("beforeunload", (event) => {
  if (!save() && text.value) event.preventDefault(); // the browser then asks before the text is lost
});
