// Dialogs, the task that is open over a page, and the project switcher.

import { navigate } from "./page.js";

const messages = document.getElementById("messages");
const switcher = document.getElementById("switcher");

// Everything outside a modal dialog is hidden from screen readers, so messages move into it.
function placeMessages() {
  const parent = [...document.querySelectorAll("dialog.drawer[open]")].at(-1) ?? document.body;
  if (messages.parentNode !== parent) parent.append(messages);
}

function openDrawer() {
  document.querySelector("dialog.drawer:not([open])")?.showModal();
  placeMessages();
}

let pressed;
document.addEventListener("pointerdown", (event) => (pressed = event.target));

document.addEventListener("click", ({ target, clientX, clientY }) => {
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  if (target.closest("[data-close]")) target.closest("dialog").close();
  if (target.matches("dialog[open]") && target === pressed) {
    const { left, right, top, bottom } = target.getBoundingClientRect();
    if (clientX < left || clientX > right || clientY < top || clientY > bottom) target.close();
  }
  if (!switcher.contains(target) || target.closest("a")) switcher.open = false;
});

document.addEventListener(
  "close",
  ({ target }) => {
    const focused = document.activeElement;
    if (focused === document.body || target.contains(focused)) {
      document.getElementById("main").focus({ preventScroll: true }); // its opener has been removed
    }
    if (!target.dataset.closeUrl) return;
    target.remove();
    placeMessages();
    navigate(target.dataset.closeUrl);
  },
  true,
);

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && switcher.open) {
    switcher.open = false;
    switcher.querySelector("summary").focus();
  }
});

document.addEventListener("rendered", openDrawer);
openDrawer();
