// Live updates, received only while the tab is visible: a browser has six connections to a host.

import { refresh, root } from "./page.js";

const SILENCE_TIMEOUT_MS = 10_000; // the hub sends an event every three seconds
const RETRY_DELAY_MS = 1500;

let source;
let timer;

function showStatus(isLive) {
  const label = document.getElementById("connection");
  const status = isLive ? "Live" : "Offline";
  if (label.textContent === status) return;
  label.textContent = status;
  label.classList.toggle("live", isLive);
  document.getElementById("offline").textContent = isLive
    ? ""
    : "The hub does not answer, so this page may be out of date. Trying again…";
}

function schedule(delay, callback) {
  clearTimeout(timer);
  timer = setTimeout(callback, delay);
}

function reconnect() {
  source?.close();
  showStatus(false);
  schedule(RETRY_DELAY_MS, () => {
    refresh(); // which finds out whether we were signed out
    connect();
  });
}

function connect() {
  source?.close();
  clearTimeout(timer);
  if (document.hidden) return;
  source = new EventSource(`${root}/events`);
  source.onerror = reconnect;
  source.onmessage = ({ data }) => {
    schedule(SILENCE_TIMEOUT_MS, reconnect);
    if (data !== "pulse") refresh();
  };
  schedule(SILENCE_TIMEOUT_MS, reconnect);
}

document.addEventListener("visibilitychange", connect);
document.addEventListener("rendered", () => source?.readyState === EventSource.OPEN && showStatus(true));
document.addEventListener("unreachable", reconnect);
addEventListener("beforeunload", () => source && (source.onerror = null));
connect();
