// The commit that each Merge button showed first. The user may not have noticed a live update, so
// only navigation or a refusal changes the pinned commit.

const heads = new Map();

function pinNew() {
  for (const form of document.querySelectorAll("[data-operation=merge]")) {
    const { run, head } = JSON.parse(form.dataset.arguments);
    if (!heads.has(run)) heads.set(run, head);
  }
}

// Return the arguments with the pinned commit. The next press is for the commit now shown.
export function withPinnedHead(operation, args) {
  if (operation !== "merge") return args;
  const head = heads.get(args.run);
  heads.set(args.run, args.head);
  return { ...args, head };
}

document.addEventListener("rendered", ({ detail }) => {
  if (!detail.isRefresh) heads.clear();
  pinNew();
});
pinNew();
