// The commit that each Merge button showed first. A live update changes the page, but nobody need
// have looked at it since, so only following a link or a refusal moves a pin.

const heads = new Map();

function pinNew() {
  for (const form of document.querySelectorAll("[data-do=merge]")) {
    const { run, head } = JSON.parse(form.dataset.given);
    if (!heads.has(run)) heads.set(run, head);
  }
}

// The arguments to send. If the hub refuses an earlier commit, the next press is for the one shown.
export function pinned(operation, given) {
  if (operation !== "merge") return given;
  const head = heads.get(given.run);
  heads.set(given.run, given.head);
  return { ...given, head };
}

document.addEventListener("shown", ({ detail }) => {
  if (!detail.isRefresh) heads.clear();
  pinNew();
});
pinNew();
