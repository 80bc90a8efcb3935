// A run's live log. It stays scrolled to the end unless the user has scrolled up.

const MAX_KEPT = 400_000; // characters
const readers = new WeakMap();

function append(log, text) {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  log.append(text);
  if (!isAtEnd) return;
  if (log.textContent.length > 2 * MAX_KEPT) {
    log.textContent = `[For the start, run: treadle run logs]\n${log.textContent.slice(-MAX_KEPT)}`;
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
    // live.js reports a lost connection. Reading resumes when the page is next rendered.
  } finally {
    reader.isBusy = false;
  }
}

document.addEventListener("rendered", follow);
follow();
