// Makes the page like a newer copy of itself, in place, so that focus, scroll and dialogs stay.
// Elements are paired by id, and the others by order. What has `data-local` is the script's own.

const OURS = new Set(["open", "disabled", "aria-busy"]);
const FIELDS = "input:not([type=hidden]), textarea, select";

export function isChanged(field) {
  if (field.tagName !== "SELECT") return field.value !== field.defaultValue;
  return [...field.options].some((option) => option.selected !== option.defaultSelected);
}

function drafts(node) {
  const fields = node.querySelectorAll?.(FIELDS) ?? [];
  return [...fields].filter((field) => field.form?.dataset.do && isChanged(field));
}

// A form is paired only with one for the same operation, so that typed text never changes purpose.
const kind = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? ""} ${node.dataset?.do ?? ""}`;

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!OURS.has(name) && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (!OURS.has(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

function morphChildren(old, fresh, keepsDrafts) {
  const unpaired = Map.groupBy(old.childNodes, kind);
  const pairs = [...fresh.childNodes].map((node) => [unpaired.get(kind(node))?.shift(), node]);
  const kept = new Set();
  for (const node of [...unpaired.values()].flat()) {
    if (keepsDrafts && drafts(node).some((field) => field.offsetParent)) node.classList.add("gone");
    else if (!node.matches?.(".refusal, #messages")) {
      node.remove();
      continue;
    }
    kept.add(node);
  }
  // Moving a node costs it its focus and scroll, so only those that are out of order are moved.
  let place = old.firstChild;
  for (const [mine, theirs] of pairs) {
    while (kept.has(place)) place = place.nextSibling;
    if (mine && mine === place) place = place.nextSibling;
    else old.insertBefore(mine ?? theirs, place);
    if (mine) morph(mine, theirs, keepsDrafts);
  }
}

export function morph(old, fresh, keepsDrafts) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (old.tagName === "FORM" && drafts(old).length) {
    // A refresh leaves it whole, with the revision that its writer began from. After a link it
    // keeps its text, and acts on what the new page shows.
    if (!keepsDrafts) copyAttributes(old, fresh);
  } else if (!old.hasAttribute("data-local") && !old.isEqualNode(fresh)) {
    copyAttributes(old, fresh);
    morphChildren(old, fresh, keepsDrafts);
    // A field that was once typed in no longer follows its default by itself.
    if (old.tagName === "FORM" && drafts(old).length) old.reset();
  }
}
