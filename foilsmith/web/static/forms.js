// Conveniences for every form. Each page works without them.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) {
    event.preventDefault();
  } else if (!event.defaultPrevented && !("download" in form.dataset)) {
    form.ariaBusy = "true"; // a second click would send it twice
    setTimeout(() => (form.ariaBusy = null), 15000);
  }
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

for (const input of all(".file-box input")) {
  const box = input.closest(".file-box");
  const checkSize = () => {
    const limit = Number(input.dataset.maxBytes);
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size > limit ? `That is more than the limit of ${limit / 1e6} MB.` : "");
    if (size > limit) input.reportValidity();
  };
  input.addEventListener("change", checkSize);
  box.addEventListener("dragover", (event) => {
    event.preventDefault();
    box.classList.add("over");
  });
  box.addEventListener("dragleave", () => box.classList.remove("over"));
  box.addEventListener("drop", (event) => {
    event.preventDefault();
    box.classList.remove("over");
    input.files = event.dataTransfer.files;
    checkSize();
  });
}

// What is typed or ticked outlives a reload, or a sign-in that has lapsed, for as long as the tab is open.
for (const form of all("form[data-keep]")) {
  const key = form.dataset.keep;
  const boxes = all("textarea, input[type=checkbox][name]:not([data-forget])", form);
  const isTick = (box) => box.type === "checkbox";
  const nameOf = (box) => (isTick(box) ? `${box.name}=${box.value}` : box.name);
  const kept = JSON.parse(sessionStorage.getItem(key)) ?? {};
  for (const box of boxes.filter((box) => nameOf(box) in kept)) {
    box[isTick(box) ? "checked" : "value"] = kept[nameOf(box)];
  }
  form.addEventListener("input", () => {
    const values = boxes.map((box) => [nameOf(box), isTick(box) ? box.checked : box.value]);
    sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(values)));
  });
  form.querySelector("[data-discard]")?.addEventListener("click", () => sessionStorage.removeItem(key));
}

for (const input of all("[data-local-zone]")) input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const input of all("[data-select]")) input.select();

const toast = document.querySelector(".toast");
if (toast) {
  toast.querySelector("[data-dismiss]").addEventListener("click", () => toast.remove());
  // Screen readers announce what is added to a live region, not what it was loaded with.
  setTimeout(() => toast.firstElementChild.replaceWith(toast.firstElementChild.cloneNode(true)), 300);
  if (!toast.querySelector("form")) setTimeout(() => toast.remove(), 10000);
}
