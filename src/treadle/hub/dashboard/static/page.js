// Navigation between pages, and refreshing the current one.

import { morph } from "./morph.js";

const app = document.getElementById("app");
export const root = app.dataset.root;

let shownUrl = new URL(location);
let latestRequest = 0;
let isPaused = false;
let isRefreshPending = false;
let inFlight = null;

// Map each element that acts on one click to its position and its arguments.
function clickTargets() {
  const describe = (node) => {
    const { top, left } = node.getBoundingClientRect();
    return [node, `${top} ${left} ${node.dataset.arguments}`];
  };
  return new Map([...document.querySelectorAll(".waiting-item, form.single")].map(describe));
}

// A click that was meant for one thing must not act on another that has just taken its place.
function guardClicks(before) {
  for (const [node, now] of clickTargets()) {
    if (before.get(node) !== now) node.animate({ pointerEvents: ["none", "none"] }, 600);
  }
}

function render(fresh) {
  const url = new URL(location);
  const isNewSection = url.pathname.split("/")[3] !== shownUrl.pathname.split("/")[3];
  const focused = document.activeElement;
  const heading = focused.closest(":is(section, dialog):has(h2[tabindex])")?.querySelector("h2[tabindex]");
  const targets = clickTargets();
  const isRefresh = url.href === shownUrl.href;
  if (isNewSection) document.getElementById("main").replaceChildren();
  morph(app, fresh.getElementById("app"), isRefresh);
  document.title = fresh.title;
  if (url.pathname !== shownUrl.pathname) scrollTo(0, 0);
  shownUrl = url;
  if (!isNewSection) guardClicks(targets);
  if (document.activeElement !== focused) {
    // It was moved, recreated in another column, or removed.
    const candidates = [focused, document.getElementById(focused.id), heading, app.querySelector("main")];
    candidates.find((candidate) => candidate?.isConnected).focus({ preventScroll: true });
  }
  document.dispatchEvent(new CustomEvent("rendered", { detail: { isRefresh } }));
}

async function load() {
  const request = ++latestRequest;
  const response = await fetch(location, { signal: AbortSignal.timeout(30_000) });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const freshData = fresh.getElementById("app")?.dataset;
  if (request !== latestRequest) return;
  if (response.status === 401) location.reload();
  else if (!freshData || response.status >= 500) throw new Error(`The hub returned ${response.status}.`);
  else if (freshData.assets !== app.dataset.assets && shownUrl.href !== location.href) location.reload();
  else if (isPaused) isRefreshPending = true;
  else render(fresh);
}

// However often it is called, one request is in flight and at most one follows it.
export function refresh() {
  isRefreshPending = true;
  inFlight ??= (async () => {
    await null;
    try {
      while (isRefreshPending && !isPaused) {
        isRefreshPending = false;
        await load();
      }
    } catch {
      document.dispatchEvent(new Event("unreachable"));
    } finally {
      inFlight = null;
    }
  })();
  return inFlight;
}

// Pause or resume refreshes, so that the board does not change during a drag.
export function pauseRefresh(on) {
  isPaused = on;
  if (!on && isRefreshPending) refresh();
}

const loadOrReload = () => load().catch(() => location.reload());

export function navigate(url, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  return loadOrReload();
}

addEventListener("popstate", loadOrReload);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!link || !isPlain || link.hash || !`${link.pathname}/`.startsWith(`${root}/`)) return;
  event.preventDefault();
  navigate(link.href);
});

function search(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
  const isRefining = new URLSearchParams(location.search).has("q");
  navigate(`${form.action}${query.size ? "?" : ""}${query}`, { replace: isRefining });
}

let searchTimer;
for (const [type, delay] of [["input", 250], ["submit", 0]]) {
  document.addEventListener(type, (event) => {
    const form = event.target.closest("#search");
    if (!form) return;
    event.preventDefault();
    clearTimeout(searchTimer);
    searchTimer = setTimeout(() => form.isConnected && search(form), delay);
  });
}

document.addEventListener("rendered", () => {
  const field = document.getElementById("q");
  if (field && field !== document.activeElement) field.value = field.defaultValue;
});
