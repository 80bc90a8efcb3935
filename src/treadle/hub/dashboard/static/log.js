// A run's log: read on from where we were, and stay at its end unless the reader has scrolled up.

const KEPT = 400_000; // characters
const readers = new WeakMap();

function append(log, text) {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  log.append(text);
  if (!isAtEnd) return;
  if (log.textContent.length > 2 * KEPT) {
    log.textContent = `[For the start, run: treadle run logs]\n${log.textContent.slice(-KEPT)}`;
  }
  log.scrollTop = log.scrollHeight;
}

async function follow() {
  const log = document.querySelector("[data-log]");
  if (!log) return;
  const reader = readers.get(log) ?? { offset: 0, isBusy: false };
  if (reader.isBusy) return;
  readers.set(log, reader);
  reader.isBusy = true;
  try {
    while (log.isConnected && !document.hidden) {
      const page = await (await fetch(`${log.dataset.log}?offset=${reader.offset}`)).json();
      log.dataset.empty = page.error ? `${page.error.message} ${page.error.hint}` : "Nothing is logged yet.";
      if (page.skipped) append(log, `[${page.skipped.toLocaleString("en")} bytes are only on its worker's machine]\n`);
      if (page.text) append(log, page.text);
      reader.offset = page.offset ?? reader.offset;
      if (!page.more && !page.live) break;
      if (!page.more) await new Promise((resolve) => setTimeout(resolve, 700));
    }
  } catch {
    // The page says when the hub is gone, and we read on when it is next shown.
  } finally {
    reader.isBusy = false;
  }
}

document.addEventListener("shown", follow);
follow();
