// Updates the page in place to match a newer copy, keeping focus, scroll and open dialogs.
// Nodes are paired by id, or else by order. Elements with `data-local` are left to the scripts.

const LOCAL_ATTRIBUTES = new Set(["open", "disabled", "aria-busy"]);
const FIELDS = "input:not([type=hidden]), textarea, select";

export function isChanged(field) {
  if (field.tagName !== "SELECT") return field.value !== field.defaultValue;
  return [...field.options].some((option) => option.selected !== option.defaultSelected);
}

function drafts(node) {
  const fields = node.querySelectorAll?.(FIELDS) ?? [];
  return [...fields].filter((field) => field.form?.dataset.operation && isChanged(field));
}

// A form is paired only with one for the same operation, so that typed text never changes purpose.
const pairingKey = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? ""} ${node.dataset?.operation ?? ""}`;

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!LOCAL_ATTRIBUTES.has(name) && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (!LOCAL_ATTRIBUTES.has(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

function morphChildren(old, fresh, keepsDrafts) {
  const unpaired = Map.groupBy(old.childNodes, pairingKey);
  const pairs = [...fresh.childNodes].map((node) => [unpaired.get(pairingKey(node))?.shift(), node]);
  const kept = new Set();
  for (const node of [...unpaired.values()].flat()) {
    if (keepsDrafts && drafts(node).some((field) => field.offsetParent)) node.classList.add("orphaned");
    else if (!node.matches?.(".refusal, #messages")) {
      node.remove();
      continue;
    }
    kept.add(node);
  }
  // Moving a node costs it its focus and scroll, so only those that are out of order are moved.
  let cursor = old.firstChild;
  for (const [oldChild, freshChild] of pairs) {
    while (kept.has(cursor)) cursor = cursor.nextSibling;
    if (oldChild && oldChild === cursor) cursor = cursor.nextSibling;
    else old.insertBefore(oldChild ?? freshChild, cursor);
    if (oldChild) morph(oldChild, freshChild, keepsDrafts);
  }
}

export function morph(old, fresh, keepsDrafts) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (old.tagName === "FORM" && drafts(old).length) {
    // A refresh leaves a draft untouched, with the revision that it began from. After navigation
    // it keeps its text, and acts on what the new page shows.
    if (!keepsDrafts) copyAttributes(old, fresh);
  } else if (!old.hasAttribute("data-local") && !old.isEqualNode(fresh)) {
    copyAttributes(old, fresh);
    morphChildren(old, fresh, keepsDrafts);
    // A field that was once typed in no longer follows its default by itself.
    if (old.tagName === "FORM" && drafts(old).length) old.reset();
  }
}
