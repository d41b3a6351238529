// Conveniences for every form. Each page works without them.
import "./uploads.js";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) {
    event.preventDefault();
  } else if (!event.defaultPrevented) {
    form.ariaBusy = "true"; // a second click would send it twice
    setTimeout(() => (form.ariaBusy = null), "download" in form.dataset ? 2000 : 15000);
  }
});
// A download leaves the page in place. Coming back to it later is a new request, not the same one again.
addEventListener("focus", () => all("form[data-download] [name=nonce]").forEach((box) => (box.value = Math.random())));
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// What is typed or chosen outlives a reload, or a sign-in that has lapsed, until the form has been accepted.
const SENT = "form-sent";
const refused = document.querySelector(".gate, .notice.danger[autofocus]");
if (!refused) sessionStorage.removeItem(sessionStorage.getItem(SENT));
sessionStorage.removeItem(SENT);

for (const form of all("form[data-keep]")) {
  const key = form.dataset.keep;
  const boxes = all("textarea, select, input:not([type=hidden], [type=file], [data-file])", form);
  const isTick = (box) => box.type === "checkbox";
  const nameOf = (box) => (isTick(box) ? `${box.name}=${box.value}` : box.name);
  const chosen = () => [
    ...all("[data-file]:checked", form).map((tick) => tick.dataset.file),
    ...all("input[type=file]", form).flatMap((input) => [...input.files].map((file) => file.name)),
  ];
  const save = () => {
    const values = boxes.map((box) => [nameOf(box), isTick(box) ? box.checked : box.value]);
    sessionStorage.setItem(key, JSON.stringify({ values: Object.fromEntries(values), files: chosen() }));
  };
  const kept = JSON.parse(sessionStorage.getItem(key));
  if (kept?.values && !refused) {
    const linked = new URLSearchParams(location.search); // such as the bank whose page led here
    for (const box of boxes.filter((box) => nameOf(box) in kept.values && !linked.has(box.name))) {
      const value = kept.values[nameOf(box)];
      if (isTick(box)) box.checked = value;
      else if (box.value !== value && (!box.options || [...box.options].some((each) => each.value === value))) {
        box.value = value;
        box.closest("details")?.setAttribute("open", "");
      }
    }
    const notice = Object.assign(document.createElement("p"), { className: "notice warning", role: "status" });
    form.before(notice);
    notice.textContent = `A browser cannot keep files. Choose ${kept.files.join(", ")} again.`;
    notice.hidden = !kept.files.length;
    form.addEventListener("input", () => (notice.hidden ||= chosen().length > 0));
  }
  form.addEventListener("input", save);
  form.addEventListener("submit", () => sessionStorage.setItem(SENT, key));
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
