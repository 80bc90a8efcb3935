// Moving cards: by dragging, from a menu, or with keys. Each sends the revision that was seen.

import { call, complain, toast } from "./actions.js";
import { hold, refresh } from "./page.js";

const columnOf = (node) => node.closest?.(".column");
const cardOf = (node) => node.closest?.(".card[data-task]");
const linkOf = (card) => card?.querySelector("a");
const take = (card) => ({ ...card.dataset, from: columnOf(card).dataset.status });

let inHand = null;

async function move({ task, rev, from }, column) {
  const { status, label } = column.dataset;
  if (status === from) return hold(false);
  const card = document.getElementById(`card-${task}`);
  hold(true);
  if (card) {
    column.querySelector(".cards").prepend(card);
    linkOf(card).focus();
  }
  const { error } = await call("task_update", { task, status, expected_rev: Number(rev) });
  hold(false);
  await refresh();
  if (error) complain(error);
  else toast(`Moved ${task} to ${label}`);
}

function leadsTo(from, status) {
  const { exits } = document.getElementById(`column-${from}`).dataset;
  return status === from || JSON.parse(exits).includes(status);
}

function mark(target) {
  for (const column of document.querySelectorAll(".column")) {
    const isBarred = Boolean(inHand) && !leadsTo(inHand.from, column.dataset.status);
    column.classList.toggle("barred", isBarred);
    column.classList.toggle("target", column === target && !isBarred);
  }
}

document.addEventListener("dragstart", (event) => {
  const card = cardOf(event.target);
  if (!card) return;
  inHand = take(card);
  hold(true);
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", card.dataset.task);
  requestAnimationFrame(() => inHand && card.classList.add("lifted"));
});

for (const type of ["dragenter", "dragover"]) {
  document.addEventListener(type, (event) => {
    if (!inHand) return;
    mark(columnOf(event.target));
    if (columnOf(event.target)) event.preventDefault();
  });
}

for (const type of ["drop", "dragend"]) {
  document.addEventListener(type, (event) => {
    const [taken, column] = [inHand, type === "drop" && columnOf(event.target)];
    if (!taken) return;
    event.preventDefault();
    inHand = null;
    mark(null);
    document.querySelector(".lifted")?.classList.remove("lifted");
    if (column) move(taken, column);
    else hold(false);
  });
}

function offerColumns(card) {
  const dialog = document.getElementById("move");
  const taken = take(card);
  const choices = [...dialog.querySelectorAll("[data-to]")].filter((choice) => {
    choice.disabled = !leadsTo(taken.from, choice.dataset.to);
    return !choice.disabled;
  });
  document.getElementById("move-title").textContent = `Move ${taken.task} to`;
  dialog.onclick = ({ target }) => {
    const status = target.closest("[data-to]")?.dataset.to;
    if (!status) return;
    dialog.close();
    move(taken, document.getElementById(`column-${status}`));
  };
  dialog.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choices.at((choices.indexOf(event.target) + step) % choices.length).focus();
  };
  dialog.showModal();
  (choices.find((choice) => choice.dataset.to === taken.from) ?? choices[0])?.focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-move]")) offerColumns(cardOf(target));
});

function nearest(card, side) {
  const place = [...card.parentNode.children].indexOf(card);
  for (let column = columnOf(card)[side]; column; column = column[side]) {
    const cards = column.querySelectorAll(".card");
    if (cards.length) return cards[Math.min(place, cards.length - 1)];
  }
}

document.addEventListener("keydown", (event) => {
  const card = cardOf(event.target);
  if (!card || event.ctrlKey || event.metaKey || event.altKey) return;
  const side = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  const next = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
  if (event.key.toLowerCase() === "m") offerColumns(card);
  else if (side && event.shiftKey) columnOf(card)[side] && move(take(card), columnOf(card)[side]);
  else if (side || next) linkOf(side ? nearest(card, side) : card[next])?.focus();
  else return;
  event.preventDefault();
});
