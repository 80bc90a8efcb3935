// Forms with `data-do` call that operation. Whatever comes back is shown as text.

import { isChanged } from "./morph.js";
import { refresh, root } from "./page.js";
import { pinned } from "./pins.js";

const CAN_BE_OVERRIDDEN = new Set(["held", "blocked", "gate_owed"]);
const CAN_BE_FORCED = new Set(["task_update", "merge"]);
const UNREACHABLE = {
  message: "The hub did not answer, so this may not have been done.",
  hint: "See whether it runs with `treadle hub status`.",
};
const TYPES = {
  number: Number,
  list: (text) => text.split(",").map((item) => item.trim()).filter(Boolean),
};

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function explain({ code, message, hint }) {
  if (code === "stale") hint = "The page now shows it as it is.";
  if (code === "head_moved") hint = "Nothing was merged. See its diff, and merge from there.";
  if (code === "credential_found") hint = "Say where it is kept instead, or write a placeholder such as <key>.";
  const parts = hint.split("`").map((part, n) => (n % 2 ? element("code", "", part) : part));
  return [element("strong", "", message), " ", ...parts];
}

export function toast(words, tone = "") {
  const shown = element("p", `toast ${tone}`, ...[words].flat());
  document.getElementById("toasts").replaceChildren(shown);
  if (!tone) setTimeout(() => shown.remove(), 5000);
}

export const complain = (error) => toast(explain(error), "bad");

async function post(address, given = {}) {
  try {
    const response = await fetch(address, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Treadle-Dashboard": "1" },
      body: JSON.stringify(given),
    });
    const reply = await response.json();
    return response.ok ? { result: reply } : { error: reply.error ?? UNREACHABLE };
  } catch {
    return { error: UNREACHABLE };
  }
}

function askForReason(error) {
  const dialog = document.getElementById("override");
  const form = dialog.querySelector("form");
  document.getElementById("override-why").textContent = error.message;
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

// Gives {result} or {error}.
export async function call(operation, given) {
  const address = `${root}/do/${operation}`;
  const reply = await post(address, given);
  if (!(CAN_BE_FORCED.has(operation) && CAN_BE_OVERRIDDEN.has(reply.error?.code))) return reply;
  const reason = await askForReason(reply.error);
  return reason ? post(address, { ...given, force: true, reason }) : reply;
}

function changesIn(form) {
  const fields = [...form.querySelectorAll("[name]")].filter(isChanged);
  return Object.fromEntries(fields.map((field) => [field.name, (TYPES[field.dataset.as] ?? String)(field.value)]));
}

function refuse(form, error) {
  const shown = element("p", "refusal", ...explain(error));
  shown.role = "alert";
  (form.matches(".fields") ? form : (form.closest(".buttons") ?? form)).append(shown);
  if (error.code === "stale" && form.matches(".fields")) {
    // Its writer has now been told, and must not have to give up the text.
    const given = { ...JSON.parse(form.dataset.given), expected_rev: error.rev };
    form.dataset.given = JSON.stringify(given);
    shown.append(" Save again to replace that change with yours.");
  }
  if (error.code === "credential_found" && document.querySelector("#app[data-operator]")) {
    const anyway = element("button", "button", "It is no secret: send it");
    anyway.type = "button";
    anyway.onclick = () => send(form, { allow_secrets: true });
    form.addEventListener("input", () => anyway.remove(), { once: true }); // it was for that text
    shown.append(" ", anyway);
  }
}

function clearRefusals(within) {
  for (const old of within.querySelectorAll(".refusal")) old.remove();
}

async function send(form, more = {}) {
  if (form.ariaBusy) return;
  const { do: operation, given, done, answers } = form.dataset;
  const [changes, editor] = [changesIn(form), form.closest("details")];
  if (editor && !Object.keys(changes).length) return editor.removeAttribute("open");
  form.ariaBusy = "true";
  const { result, error } = await call(operation, { ...pinned(operation, JSON.parse(given)), ...changes, ...more });
  if (answers && !error) await call("mail_ack", { ids: JSON.parse(answers) });
  clearRefusals(form.closest(".buttons") ?? form);
  if (error && form.isConnected) refuse(form, error);
  else if (error) complain(error);
  else {
    for (const each of form.closest(".need")?.querySelectorAll("form") ?? [form]) each.reset();
    form.closest("dialog.modal")?.close();
    editor?.removeAttribute("open");
    // A memory entry's warning is for those who read it, and says nothing of how this went.
    const warning = operation !== "memory_close" && result.warning;
    toast(warning || done.replace(/\{(id|to)\}/, (_, name) => result[name]), warning ? "warn" : "");
  }
  const refreshed = refresh();
  if (!error) await refreshed; // what was refused may be sent again at once
  form.ariaBusy = null;
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.do) return;
  event.preventDefault();
  send(event.target);
});

document.addEventListener("reset", (event) => {
  clearRefusals(event.target);
  if (event.target.dataset.do) refresh();
});

document.addEventListener("click", (event) => {
  // By the second half of a double click, another button may be in this one's place.
  if (event.detail > 1 && event.target.closest("[data-do] button")) event.preventDefault();
  if (getSelection().isCollapsed) event.target.closest(".toast, .refusal")?.remove();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".toast")?.remove();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

document.getElementById("sign-out").addEventListener("click", async () => {
  const { error } = await post("/logout");
  if (error) complain(error);
  else location.assign("/login");
});
