// Live progress and small comforts. Every page works without this script.
"use strict";

const POLL_MILLISECONDS = 1000;
const stageOf = (page) => page.querySelector('meta[name="live"]')?.content;

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.title = time.dateTime;
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

// Only the regions marked data-live are replaced, and none of them holds a form.
function update(region, fresh) {
  for (const open of region.querySelectorAll("details[open][id]")) {
    fresh.ownerDocument.getElementById(open.id)?.setAttribute("open", "");
  }
  showLocalTimes(fresh);
  const selection = getSelection();
  if (fresh.isEqualNode(region) || (!selection.isCollapsed && region.contains(selection.anchorNode))) return;
  const focused = region.contains(document.activeElement) && document.activeElement.closest("[id]").id;
  region.replaceChildren(...fresh.childNodes);
  const again = focused && document.getElementById(focused);
  if (again) (again.querySelector("summary") ?? again).focus({ preventScroll: true });
}

async function fetchAgain() {
  try {
    const response = await fetch(location.href);
    return response.status < 500 && new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return false;
  }
}

async function follow() {
  const stage = stageOf(document);
  for (let current = stage; current !== undefined; ) {
    await new Promise((resolve) => setTimeout(resolve, (stage ? 1 : 2) * POLL_MILLISECONDS));
    if (document.hidden) continue;
    const page = await fetchAgain();
    document.getElementById("offline").hidden = Boolean(page);
    if (!page) continue;
    current = stageOf(page);
    // A review's page has nothing to type in while it is live. The list has, and so has no stage to reload for.
    if (stage && current !== stage) return location.reload();
    for (const region of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (fresh) update(region, fresh);
    }
  }
}

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  for (let node = target; node; node = node.parentElement) {
    if (node instanceof HTMLDetailsElement) node.open = true;
  }
  target?.scrollIntoView();
}

// A second click while the first is on its way would be refused as outdated.
document.addEventListener("submit", (event) => {
  if (event.target.hasAttribute("aria-busy")) return event.preventDefault();
  event.target.setAttribute("aria-busy", "true");
  setTimeout(() => event.target.removeAttribute("aria-busy"), 30 * POLL_MILLISECONDS);
});
addEventListener("pageshow", () => document.querySelector("[aria-busy]")?.removeAttribute("aria-busy"));
addEventListener("hashchange", unfoldTarget);
showLocalTimes(document);
unfoldTarget();
follow();
