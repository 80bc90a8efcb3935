// Going from page to page, and fetching the current one again.

import { morph } from "./morph.js";

const app = document.getElementById("app");
export const root = app.dataset.root;

let shown = new URL(location);
let latest = 0;
let isHeld = false;
let isOwed = false;
let underWay = null;

// Each thing that one click acts on, with where it is and what it would send.
function clickTargets() {
  const describe = (node) => {
    const { top, left } = node.getBoundingClientRect();
    return [node, `${top} ${left} ${node.dataset.given}`];
  };
  return new Map([...document.querySelectorAll(".need, form.single")].map(describe));
}

// A click that was meant for one thing must not act on another that has just taken its place.
function guardClicks(before) {
  for (const [node, now] of clickTargets()) {
    if (before.get(node) !== now) node.animate({ pointerEvents: ["none", "none"] }, 600);
  }
}

function show(fresh) {
  const url = new URL(location);
  const isElsewhere = url.pathname.split("/")[3] !== shown.pathname.split("/")[3];
  const focused = document.activeElement;
  const heading = focused.closest("section, dialog")?.querySelector("h2[tabindex]");
  const targets = clickTargets();
  const isRefresh = url.href === shown.href;
  if (isElsewhere) document.getElementById("main").replaceChildren();
  morph(app, fresh.getElementById("app"), isRefresh);
  document.title = fresh.title;
  if (url.pathname !== shown.pathname) scrollTo(0, 0);
  shown = url;
  if (!isElsewhere) guardClicks(targets);
  if (document.activeElement !== focused) {
    // It was moved, or made anew in another column, or is gone.
    const heirs = [focused, document.getElementById(focused.id), heading, app.querySelector("main")];
    heirs.find((heir) => heir?.isConnected).focus({ preventScroll: true });
  }
  document.dispatchEvent(new CustomEvent("shown", { detail: { isRefresh } }));
}

async function load() {
  const mine = ++latest;
  const response = await fetch(location, { signal: AbortSignal.timeout(30_000) });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const theirs = fresh.getElementById("app")?.dataset;
  if (mine !== latest) return;
  if (response.status === 401) location.reload();
  else if (!theirs || response.status >= 500) throw new Error(`The hub said ${response.status}.`);
  else if (theirs.assets !== app.dataset.assets && shown.href !== location.href) location.reload();
  else if (isHeld) isOwed = true;
  else show(fresh);
}

// However often it is called, one request is under way and at most one follows it.
export function refresh() {
  isOwed = true;
  underWay ??= (async () => {
    await null;
    try {
      while (isOwed && !isHeld) {
        isOwed = false;
        await load();
      }
    } catch {
      document.dispatchEvent(new Event("unreachable"));
    } finally {
      underWay = null;
    }
  })();
  return underWay;
}

// While a card is in the hand, the board stays as it is.
export function hold(on) {
  isHeld = on;
  if (!on && isOwed) refresh();
}

const arrive = () => load().catch(() => location.reload());

export function visit(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  return arrive();
}

addEventListener("popstate", arrive);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!link || !isPlain || link.hash || !`${link.pathname}/`.startsWith(`${root}/`)) return;
  event.preventDefault();
  visit(link.href);
});

function search(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
  const isRefining = new URLSearchParams(location.search).has("q");
  visit(`${form.action}${query.size ? "?" : ""}${query}`, { replace: isRefining });
}

let typing;
for (const [type, delay] of [["input", 250], ["submit", 0]]) {
  document.addEventListener(type, (event) => {
    const form = event.target.closest("#search");
    if (!form) return;
    event.preventDefault();
    clearTimeout(typing);
    typing = setTimeout(() => form.isConnected && search(form), delay);
  });
}

document.addEventListener("shown", () => {
  const field = document.getElementById("q");
  if (field && field !== document.activeElement) field.value = field.defaultValue;
});
