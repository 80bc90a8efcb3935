// Moving cards: by dragging, from a menu, or with keys. Each sends the revision that was seen.

import { announce, call, showError, toast } from "./actions.js";
import { navigate, pauseRefresh, refresh } from "./page.js";

const columnOf = (node) => node.closest?.(".column");
const cardOf = (node) => node.closest?.(".card[data-task]");
const linkOf = (card) => card?.querySelector("a");
const snapshot = (card) => ({ ...card.dataset, from: columnOf(card).dataset.status });

let dragged = null;

// Code is merged by accepting it, for which the task opens with its diff.
async function openReview(task) {
  const url = new URL(location);
  url.searchParams.set("task", task);
  await navigate(url);
  document.getElementById("task-verdict")?.scrollIntoView({ block: "center" });
  toast(`${task} has not moved: its work needs your Accept, which merges it and closes the task.`, "warn");
}

async function move({ task, rev, from }, column) {
  const { status, label } = column.dataset;
  if (status === from) return pauseRefresh(false);
  const card = document.getElementById(`card-${task}`);
  pauseRefresh(true);
  if (card) {
    column.querySelector(".cards").prepend(card);
    linkOf(card).focus();
  }
  const args = { task, status, expected_rev: Number(rev) };
  const isOperator = Boolean(document.querySelector("#app[data-operator]"));
  // Overriding a run's claim or gates here would close the task, and leave its code unmerged.
  const isVerdict = isOperator && "accepts" in column.dataset && "inReview" in document.getElementById(`column-${from}`).dataset;
  const { result, error } = await call("task_update", args, { mayOverride: !isVerdict });
  pauseRefresh(false);
  await refresh();
  if (!error) announce("task_update", args, result, `Moved ${task} to ${label}`);
  else if (error.code === "not_merged" ? isOperator : isVerdict && ["held", "gate_owed"].includes(error.code)) openReview(task);
  else showError(error);
}

function canMove(from, status) {
  const { exits } = document.getElementById(`column-${from}`).dataset;
  return status === from || JSON.parse(exits).includes(status);
}

function highlightColumns(target) {
  for (const column of document.querySelectorAll(".column")) {
    const isDisallowed = Boolean(dragged) && !canMove(dragged.from, column.dataset.status);
    column.classList.toggle("disallowed", isDisallowed);
    column.classList.toggle("target", column === target && !isDisallowed);
  }
}

document.addEventListener("dragstart", (event) => {
  const card = cardOf(event.target);
  if (!card) return;
  dragged = snapshot(card);
  pauseRefresh(true);
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", card.dataset.task);
  requestAnimationFrame(() => dragged && card.classList.add("dragging"));
});

for (const type of ["dragenter", "dragover"]) {
  document.addEventListener(type, (event) => {
    if (!dragged) return;
    highlightColumns(columnOf(event.target));
    if (columnOf(event.target)) event.preventDefault();
  });
}

for (const type of ["drop", "dragend"]) {
  document.addEventListener(type, (event) => {
    const [source, column] = [dragged, type === "drop" && columnOf(event.target)];
    if (!source) return;
    event.preventDefault();
    dragged = null;
    highlightColumns(null);
    document.querySelector(".dragging")?.classList.remove("dragging");
    if (column) move(source, column);
    else pauseRefresh(false);
  });
}

function openMoveMenu(card) {
  const dialog = document.getElementById("move");
  const source = snapshot(card);
  const choices = [...dialog.querySelectorAll("[data-to]")].filter((choice) => {
    choice.disabled = !canMove(source.from, choice.dataset.to);
    return !choice.disabled;
  });
  document.getElementById("move-title").textContent = `Move ${source.task} to`;
  dialog.onclick = ({ target }) => {
    const status = target.closest("[data-to]")?.dataset.to;
    if (!status) return;
    dialog.close();
    move(source, document.getElementById(`column-${status}`));
  };
  dialog.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choices.at((choices.indexOf(event.target) + step) % choices.length).focus();
  };
  dialog.showModal();
  (choices.find((choice) => choice.dataset.to === source.from) ?? choices[0])?.focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-move]")) openMoveMenu(cardOf(target));
});

function nearest(card, side) {
  const index = [...card.parentNode.children].indexOf(card);
  for (let column = columnOf(card)[side]; column; column = column[side]) {
    const cards = column.querySelectorAll(".card");
    if (cards.length) return cards[Math.min(index, cards.length - 1)];
  }
}

document.addEventListener("keydown", (event) => {
  const card = cardOf(event.target);
  if (!card || event.ctrlKey || event.metaKey || event.altKey) return;
  const side = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  const next = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
  if (event.key.toLowerCase() === "m") openMoveMenu(card);
  else if (side && event.shiftKey) columnOf(card)[side] && move(snapshot(card), columnOf(card)[side]);
  else if (side || next) linkOf(side ? nearest(card, side) : card[next])?.focus();
  else return;
  event.preventDefault();
});
