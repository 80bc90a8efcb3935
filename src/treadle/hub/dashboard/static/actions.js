// Form submission. A form with `data-operation` calls that operation; replies are shown as text.

import { isChanged } from "./morph.js";
import { refresh, root } from "./page.js";
import { withPinnedHead } from "./pins.js";

const CAN_BE_OVERRIDDEN = new Set(["held", "blocked", "gate_owed", "not_handed_in"]);
const CAN_BE_FORCED = new Set(["task_update", "task_accept", "merge"]);
const UNREACHABLE = {
  message: "The hub did not answer, so this may not have been done.",
  hint: "See whether it runs with `treadle hub status`.",
};
const TYPES = {
  number: Number,
  list: (text) => text.split(",").map((item) => item.trim()).filter(Boolean),
};

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? element("code", "", part) : part));

function describeError({ code, message, hint }) {
  if (code === "stale") hint = "The page now shows it as it is.";
  if (code === "head_moved") hint = "Nothing was merged. See its diff, and merge from there.";
  if (code === "credential_found") hint = "Say where it is kept instead, or write a placeholder such as <key>.";
  if (code === "not_merged") hint = "Only the operator's Accept merges it, and that closes the task.";
  return [element("strong", "", message), " ", ...withCode(hint)];
}

export function toast(content, tone = "") {
  const paragraph = element("p", `toast ${tone}`, ...[content].flat());
  document.getElementById("toasts").replaceChildren(paragraph);
  if (!tone) setTimeout(() => paragraph.remove(), 5000);
}

export const showError = (error) => toast(describeError(error), "bad");

async function post(url, args = {}) {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Treadle-Dashboard": "1" },
      body: JSON.stringify(args),
    });
    const reply = await response.json();
    return response.ok ? { result: reply } : { error: reply.error ?? UNREACHABLE };
  } catch {
    return { error: UNREACHABLE };
  }
}

function askForReason(question) {
  const dialog = document.getElementById("override");
  const form = dialog.querySelector("form");
  document.getElementById("override-why").textContent = question;
  form.reset();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(null);
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(form.elements.reason.value);
      dialog.close();
    };
  });
}

// Call an operation, offering to override a refusal. Returns {result} or {error}.
export async function call(operation, args, { mayOverride = CAN_BE_FORCED.has(operation) } = {}) {
  const url = `${root}/do/${operation}`;
  const reply = await post(url, args);
  if (!(mayOverride && CAN_BE_OVERRIDDEN.has(reply.error?.code))) return reply;
  const cost = operation === "task_accept" ? " Accepting it anyway also overrides its reviewers, and any check that it has failed." : "";
  const reason = await askForReason(reply.error.message + cost);
  return reason ? post(url, { ...args, force: true, reason }) : reply;
}

function letGoButton(task) {
  const button = element("button", "button", "Let go");
  button.onclick = async () => {
    const { error } = await call("release", { task, let_go: true });
    await refresh();
    if (error) showError(error);
    else toast(`Let go of ${task}`);
  };
  return button;
}

// A warning about the operator's own claim names a command, for which a button stands in.
function describeWarning(warning, { task }) {
  const [text, command] = warning.split(/ To free it, run (.*)/);
  return [" ", ...withCode(text), ...(command ? [letGoButton(task)] : [])];
}

// Say what an operation did. With a warning, that stays until it is dismissed.
export function announce(operation, args, result, success) {
  let text = success.replace(/\{(id|to)\}/, (_, name) => result[name]);
  if (operation === "task_accept" && result.run) text += `. ${result.run.id} takes it through the gates and the merge queue`;
  if (args.status && result.status !== args.status) text = `The author of ${args.task} is gone, so it is free for anyone`;
  // A memory entry's warning is for its readers, and is not about this action.
  const warnings = operation === "memory_close" ? [] : [result.warning, ...(result.warnings ?? [])].filter(Boolean);
  if (warnings.length) toast([`${text}.`, ...warnings.flatMap((warning) => describeWarning(warning, args))], "warn");
  else toast(text);
}

function changedFields(form) {
  const fields = [...form.querySelectorAll("[name]")].filter(isChanged);
  return Object.fromEntries(fields.map((field) => [field.name, (TYPES[field.dataset.type] ?? String)(field.value)]));
}

function showRefusal(form, error) {
  const paragraph = element("p", "refusal", ...describeError(error));
  paragraph.role = "alert";
  (form.matches(".fields") ? form : (form.closest(".buttons") ?? form)).append(paragraph);
  if (error.code === "stale" && form.matches(".fields")) {
    // The user now knows of the other change, and can save again without losing the text.
    const args = { ...JSON.parse(form.dataset.arguments), expected_rev: error.rev };
    form.dataset.arguments = JSON.stringify(args);
    paragraph.append(" Save again to replace that change with yours.");
  }
  if (error.code === "credential_found" && document.querySelector("#app[data-operator]")) {
    const sendAnyway = element("button", "button", "It is no secret: send it");
    sendAnyway.type = "button";
    sendAnyway.onclick = () => send(form, { allow_secrets: true });
    form.addEventListener("input", () => sendAnyway.remove(), { once: true }); // it applies only to that text
    paragraph.append(" ", sendAnyway);
  }
}

function clearRefusals(container) {
  for (const old of container.querySelectorAll(".refusal")) old.remove();
}

async function send(form, extraArgs = {}) {
  if (form.ariaBusy) return;
  const { operation, success, markRead } = form.dataset;
  const args = JSON.parse(form.dataset.arguments);
  const [changes, editor] = [changedFields(form), form.closest("details")];
  if (editor && !Object.keys(changes).length) return editor.removeAttribute("open");
  form.ariaBusy = "true";
  const { result, error } = await call(operation, { ...withPinnedHead(args), ...changes, ...extraArgs });
  if (markRead && !error) await call("mail_ack", { ids: JSON.parse(markRead) });
  clearRefusals(form.closest(".buttons") ?? form);
  if (error && form.isConnected) showRefusal(form, error);
  else if (error) showError(error);
  else {
    for (const each of form.closest(".waiting-item")?.querySelectorAll("form") ?? [form]) each.reset();
    form.closest("dialog.modal")?.close();
    editor?.removeAttribute("open");
    announce(operation, args, result, success);
  }
  const refreshed = refresh();
  if (!error) await refreshed; // what was refused may be sent again at once
  form.ariaBusy = null;
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.operation) return;
  event.preventDefault();
  send(event.target);
});

document.addEventListener("reset", (event) => {
  clearRefusals(event.target);
  if (event.target.dataset.operation) refresh();
});

document.addEventListener("click", (event) => {
  // By the second half of a double click, another button may be in this one's place.
  if (event.detail > 1 && event.target.closest("[data-operation] button")) event.preventDefault();
  if (getSelection().isCollapsed) event.target.closest(".toast, .refusal")?.remove();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".toast")?.remove();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

document.getElementById("sign-out").addEventListener("click", async () => {
  const { error } = await post("/logout");
  if (error) showError(error);
  else location.assign("/login");
});
