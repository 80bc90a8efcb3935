// The commit that each Merge or Accept button showed first. The user may not have noticed a live update, so
// only navigation or a refusal changes the pinned commit.

const heads = new Map();

function pinNew() {
  for (const form of document.querySelectorAll("form.pinned")) {
    const { run, task, head } = JSON.parse(form.dataset.arguments);
    if (!heads.get(run ?? task)) heads.set(run ?? task, head);
  }
}

// Return the arguments with the pinned commit. The next press is for the commit now shown.
export function withPinnedHead(args) {
  if (!("head" in args)) return args;
  const head = heads.get(args.run ?? args.task);
  heads.set(args.run ?? args.task, args.head);
  return { ...args, head };
}

document.addEventListener("rendered", ({ detail }) => {
  if (!detail.isRefresh) heads.clear();
  pinNew();
});
pinNew();
