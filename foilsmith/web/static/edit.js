// Keeps what is typed into the Edit form for as long as the tab is open, and previews it.
const PREVIEW_DELAY_MS = 400;
const editor = document.getElementById("editor");
const saved = document.querySelector("[data-saved-draft]");
if (saved) sessionStorage.removeItem(saved.dataset.savedDraft);

const form = () => editor.querySelector("form");
const typed = () => [...new FormData(form())].filter(([name]) => !["csrf_token", "letters_checked"].includes(name));
const keep = () => sessionStorage.setItem(editor.dataset.key, JSON.stringify(typed()));
const forget = () => sessionStorage.removeItem(editor.dataset.key);

// The page as the server draws it with these values. It merges in what others have saved meanwhile.
async function drawn(values) {
  const body = new URLSearchParams([...values, ["csrf_token", form().elements.csrf_token.value]]);
  const response = await fetch(editor.dataset.draft, { method: "POST", body }).catch(() => null);
  if (!response?.ok || response.redirected) return null;
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Without the server's help. The draft keeps its version, so others' changes are merged in on saving.
function fill(values) {
  for (const box of form().querySelectorAll("[type=checkbox]")) box.checked = false;
  for (const [name, value] of values) {
    const box = form().elements[name];
    if (box) box[box.type === "checkbox" ? "checked" : "value"] = value;
  }
  document.getElementById("draft-notice").hidden = false;
}

async function resume(values) {
  editor.inert = true; // or typing would replace the draft
  const fresh = (await drawn(values))?.getElementById("editor");
  if (!fresh) fill(values);
  else if ("unsaved" in fresh.dataset) editor.replaceChildren(...fresh.childNodes);
  else forget();
  editor.inert = false;
  editor.querySelector("[autofocus]")?.focus();
}

let timer;
function preview() {
  clearTimeout(timer);
  const mine = (timer = setTimeout(async () => {
    const page = await drawn(typed());
    if (!page || mine !== timer) return;
    for (const part of editor.querySelectorAll("[data-redrawn]")) {
      part.replaceChildren(...(page.getElementById(part.id)?.childNodes ?? []));
    }
  }, PREVIEW_DELAY_MS));
}

if (editor) {
  const draft = JSON.parse(sessionStorage.getItem(editor.dataset.key));
  if ("unsaved" in editor.dataset) keep();
  else if (draft) resume(draft);
  editor.addEventListener("input", () => {
    keep();
    preview();
  });
  editor.addEventListener("click", ({ target }) => {
    if (target.closest("[data-forget-draft]")) forget();
  });
}
