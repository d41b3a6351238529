// Keyboard shortcuts and ticking. A control declares its own key, in aria-keyshortcuts.
const one = (selector) => document.querySelector(selector);
const SWITCH = "shortcuts off";

const EXTRA_KEYS = {
  s() {
    const spares = [...document.getElementsByName("spare")];
    const next = spares[(spares.findIndex((spare) => spare.checked) + 1) % spares.length];
    next?.click();
    next?.focus();
  },
  b: () => one(".bulk-actions button")?.focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    return one('[aria-keyshortcuts="Control+Enter"]')?.click();
  }
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  if (typing || chord || event.repeat || !one("#shortcuts") || localStorage.getItem(SWITCH)) return;
  if (one(":is(#reject, #rewrite):popover-open")) return;
  const key = event.key.toLowerCase();
  const control = one(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!control && !Object.hasOwn(EXTRA_KEYS, key)) return;
  event.preventDefault();
  if (!control) EXTRA_KEYS[key]();
  else if (control.type === "search") control.focus();
  else control.click();
  if (key === "r") one("#reject input[name=reason]").focus();
  if (key === "w") one("#rewrite input[name=instruction]").focus();
});

// When a rewrite ends, the question, its row in the list and its version are all new.
const rewriting = one("#rewrite-state [data-poll]");
if (rewriting) {
  const reload = () => one("#rewrite-state [data-poll]") || location.replace(rewriting.dataset.poll);
  new MutationObserver(reload).observe(one("#rewrite-state"), { childList: true });
}

const shortcutsOn = one("#shortcuts-on");
if (shortcutsOn) {
  shortcutsOn.checked = !localStorage.getItem(SWITCH);
  shortcutsOn.addEventListener("change", () => localStorage.setItem(SWITCH, shortcutsOn.checked ? "" : "yes"));
}

const bulk = one("#bulk");
if (bulk) {
  const ticks = [...bulk.querySelectorAll("[name=ticked]")];
  const [wholePage, count, everything] = [one("#tick-page"), one("#tick-count"), bulk.elements.everything];
  const recount = () => {
    const ticked = ticks.filter((tick) => tick.checked).length;
    wholePage.checked = ticked > 0 && ticked === ticks.length;
    wholePage.indeterminate = ticked > 0 && !wholePage.checked;
    count.textContent = ticked ? `${ticked} ticked` : count.dataset.none;
  };
  wholePage.addEventListener("input", () => ticks.forEach((tick) => (tick.checked = wholePage.checked)));
  // Ticks are kept by question, not by version, so that they outlive an edit.
  const idOf = (tick) => tick.value.split(":")[0];
  const kept = JSON.parse(sessionStorage.getItem(bulk.dataset.ticks)) ?? [];
  for (const tick of ticks) tick.checked ||= kept.includes(idOf(tick));
  bulk.addEventListener("input", () => {
    sessionStorage.setItem(bulk.dataset.ticks, JSON.stringify(ticks.filter((tick) => tick.checked).map(idOf)));
    recount();
  });
  bulk.addEventListener("click", ({ target }) => {
    if (target.name === "state") bulk.elements.reason.required = target.value === "rejected";
  });
  bulk.addEventListener("submit", (event) => {
    if (everything?.checked && !confirm("Change every question that matches, on every page?")) event.preventDefault();
    else sessionStorage.removeItem(bulk.dataset.ticks);
  });
  recount();

  const [list, current] = [bulk.querySelector("ul"), bulk.querySelector(".current")];
  if (current) list.scrollTop = current.offsetTop - list.clientHeight / 3;
}
