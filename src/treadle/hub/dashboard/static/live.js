// Listens to the hub while this tab can be seen. A browser has only six connections to a host.

import { refresh, root } from "./page.js";

const SILENCE = 10_000; // the hub speaks every three seconds
const RETRY = 1500;

let source;
let timer;

function report(isLive) {
  const label = document.getElementById("connection");
  const words = isLive ? "Live" : "Offline";
  if (label.textContent === words) return;
  label.textContent = words;
  label.classList.toggle("live", isLive);
  document.getElementById("offline").textContent = isLive
    ? ""
    : "The hub does not answer, so this page may be out of date. Trying again…";
}

function after(delay, step) {
  clearTimeout(timer);
  timer = setTimeout(step, delay);
}

function lost() {
  source?.close();
  report(false);
  after(RETRY, () => {
    refresh(); // which finds out whether we were signed out
    connect();
  });
}

function connect() {
  source?.close();
  clearTimeout(timer);
  if (document.hidden) return;
  source = new EventSource(`${root}/events`);
  source.onerror = lost;
  source.onmessage = ({ data }) => {
    after(SILENCE, lost);
    if (data !== "pulse") refresh();
  };
  after(SILENCE, lost);
}

document.addEventListener("visibilitychange", connect);
document.addEventListener("shown", () => source?.readyState === EventSource.OPEN && report(true));
document.addEventListener("unreachable", lost);
addEventListener("beforeunload", () => source && (source.onerror = null));
connect();
