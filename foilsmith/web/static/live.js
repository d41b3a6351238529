// While the page holds [data-poll], fetches it again and updates each [data-live] region that has changed.
const INTERVAL_MS = 1500;
const regions = [...document.querySelectorAll("[data-live]")];
const shown = new Map(regions.map((region) => [region, region.innerHTML]));
// Tokens are signed with the time, so they differ in every copy of a page.
const comparable = (html) => html.replaceAll(/name="csrf_token" value="[^"]*"/g, "");

function update(page) {
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (!fresh || comparable(fresh.innerHTML) === comparable(shown.get(region))) continue;
    const focused = region.contains(document.activeElement) && document.activeElement.id;
    shown.set(region, fresh.innerHTML);
    region.replaceChildren(...fresh.childNodes);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

async function poll() {
  let again = true;
  if (!document.hidden) {
    let reached = false;
    try {
      const response = await fetch(document.querySelector("[data-poll]").dataset.poll);
      if (response.redirected || response.status === 404) return location.assign(response.url);
      reached = response.ok;
      if (reached) {
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        again = page.querySelector("[data-poll]") !== null;
        update(page);
      }
    } catch {
      reached = false;
    }
    document.getElementById("offline").hidden = reached;
  }
  if (again) setTimeout(poll, INTERVAL_MS);
}

if (document.querySelector("[data-poll]")) setTimeout(poll, INTERVAL_MS);
