// The OpenCode plugin: passes its events to `treadle hook`, and adds the MCP server.
import { existsSync, readFileSync } from "node:fs";
import { command, hook } from "./plugin.js";

// All sessions share one server, and a call's arguments are all of it that we can change.
// So this one says whose call it is. The model never sees it, and cannot set it.
const STAMP = "treadle/opencode";

// OpenCode would add the words after /standup to the skill's text, and then run any !`command` in
// the whole. A placeholder that nothing fills keeps them out, and we add them afterwards.
function standupCommand() {
  const file = (name) => new URL(`../skills/standup/${name}`, import.meta.url);
  if (!existsSync(file(".treadle.json")) || !existsSync(file("SKILL.md"))) return undefined;
  const body = readFileSync(file("SKILL.md"), "utf8").replace(/^---.*?\n---/s, "");
  return { description: "Read-only standup from the Treadle board", template: `${body}$999999` };
}

export const Treadle = async ({ client, directory }, options) => {
  // A run brings its own copy of this file, beside the one that `treadle connect` installed.
  if (process.env.TREADLE_OPENCODE_LANE && !options?.isOfLane) return {};

  const parents = new Map(); // of sessions; only a subagent's has one
  const created = new Set();
  const started = new Set();
  let stopping, standup, shell;

  // A subagent acts for the session at the top.
  async function top(id) {
    if (!parents.has(id)) {
      const session = await client.session.get({ path: { id } }).catch(() => undefined);
      if (session?.data) parents.set(id, session.data.parentID);
    }
    return parents.get(id) ? top(parents.get(id)) : id;
  }

  async function send(event, id, facts) {
    const session = await top(id);
    const who = { session_id: session, agent_id: session === id ? "" : id, cwd: directory, shell };
    return hook("opencode", event, { ...who, ...facts });
  }

  async function end(id) {
    await stopping;
    if (started.delete(id)) await send("SessionEnd", id, { reason: "exit" });
  }

  return {
    async config(config) {
      shell = config.shell;
      config.mcp ??= {};
      config.mcp.treadle = { type: "local", command: command("mcp"), ...config.mcp.treadle };
      standup = config.command?.standup ? undefined : standupCommand();
      if (standup) config.command = { ...config.command, standup };
    },

    async "command.execute.before"({ command: name, arguments: text }, { parts }) {
      if (standup && name === "standup" && text) parts.push({ type: "text", text });
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if ((await top(sessionID)) !== sessionID) return;
      if (!started.has(sessionID)) {
        started.add(sessionID);
        const source = created.delete(sessionID) ? "startup" : "resume";
        await send("SessionStart", sessionID, { source });
      }
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const { text } = await send("UserPromptSubmit", sessionID, { prompt });
      if (!text) return;
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}t`; // parts are kept in order of id
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const call = { tool_name: tool, tool_input: args };
      const { refusal } = await send("PreToolUse", sessionID, call);
      if (refusal) throw new Error(refusal);
      if (tool.startsWith("treadle_")) args[STAMP] = await top(sessionID);
    },

    async "experimental.chat.messages.transform"(_input, { messages }) {
      for (const part of messages.flatMap((message) => message.parts)) delete part.state?.input?.[STAMP];
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (!result) return; // a subtask that failed
      const { text } = await send("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (!text) return;
      if (Array.isArray(result.content)) result.content.push({ type: "text", text }); // from MCP
      else result.output += `\n\n${text}`;
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.TREADLE_OPENCODE_SESSION = await top(sessionID);
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID ?? properties?.info?.id;
      if (type === "session.created") created.add(id);
      if (!started.has(id)) return;
      if (type === "session.idle") stopping = Promise.all([stopping, send("Stop", id)]).then(() => {});
      if (type === "session.compacted") await send("SessionStart", id, { source: "compact" });
      if (type === "session.deleted") await end(id);
    },

    async dispose() {
      await Promise.all([...started].map(end));
    },
  };
};
