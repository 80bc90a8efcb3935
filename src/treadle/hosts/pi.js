// The pi extension: passes its events to `treadle hook`, offers Treadle's tools, adds /kanban.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { command, hook, run } from "./plugin.js";

const START_MS = 10_000;
const CALL_MS = 120_000;

// A client of our own, so that each call can name its session.
// The server leaves when its input closes, even if pi is killed.
function connect(cwd) {
  const [program, ...words] = command("mcp");
  const child = spawn(program, words, { cwd, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  const waiting = new Map();
  let lastId = 0;

  const write = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const failure = (cause) => ({ error: { message: `${cause} Tell the user to run \`treadle doctor\`.` } });

  function request(method, params, milliseconds, signal) {
    return new Promise((resolve, reject) => {
      const id = ++lastId;
      const timer = setTimeout(() => settle(failure("Treadle did not answer.")), milliseconds);
      const abort = () => settle({ error: { message: "Interrupted. The call may have been made." } });
      function settle({ result, error }) {
        clearTimeout(timer);
        waiting.delete(id);
        signal?.removeEventListener("abort", abort);
        error ? reject(new Error(error.message)) : resolve(result);
      }
      waiting.set(id, settle);
      signal?.addEventListener("abort", abort);
      write({ id, method, params });
    });
  }

  const server = { request, isOpen: true, close: () => child.kill("SIGKILL") };
  function closed() {
    server.isOpen = false;
    for (const settle of waiting.values()) settle(failure("Treadle's server has stopped."));
  }
  child.on("error", closed).on("close", closed);
  child.stdin.on("error", () => {});
  createInterface({ input: child.stdout }).on("line", (line) => {
    try {
      const message = JSON.parse(line);
      if (!message.method) waiting.get(message.id)?.(message);
    } catch {} // not a message
  });

  const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "pi", version: "1" } };
  server.ready = request("initialize", hello, CALL_MS).then((answer) => {
    write({ method: "notifications/initialized" });
    return answer;
  });
  return server;
}

export default function (pi) {
  let server, offering, stopping;

  function send(event, ctx, facts) {
    return hook("pi", event, { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...facts });
  }

  async function call(name, args, signal, ctx) {
    if (!server.isOpen) server = connect(ctx.cwd);
    await server.ready;
    const _meta = { "treadle/pi": ctx.sessionManager.getSessionId() };
    const result = await server.request("tools/call", { name, arguments: args, _meta }, CALL_MS, signal);
    if (result.isError) throw new Error(result.content.map((part) => part.text).join("\n"));
    return { content: result.content, details: {} };
  }

  async function offerTools(cwd) {
    server = connect(cwd);
    const { instructions } = await server.ready;
    const { tools } = await server.request("tools/list", {}, CALL_MS);
    for (const { name, description, inputSchema } of tools) {
      pi.registerTool({
        name: `treadle_${name}`,
        label: `Treadle ${name}`,
        description,
        parameters: inputSchema,
        promptGuidelines: [`On the treadle_ tools: ${instructions}`], // pi lists it once
        execute: (_id, args, signal, _update, ctx) => call(name, args, signal, ctx),
      });
    }
  }

  // /new and /fork carry on in this process under another id, as Claude Code's /clear does.
  const cause = (reason) => (["new", "fork"].includes(reason) ? "clear" : reason);

  pi.on("session_start", async ({ reason }, ctx) => {
    process.env.TREADLE_PI_SESSION = ctx.sessionManager.getSessionId();
    server?.close();
    const late = new Promise((resolve) => setTimeout(resolve, START_MS).unref());
    offering = Promise.race([offerTools(ctx.cwd).catch(() => {}), late]);
    const continued = ctx.sessionManager.getEntries().some((entry) => entry.type === "message");
    const source = reason === "startup" && continued ? "resume" : cause(reason);
    if (reason !== "reload") await send("SessionStart", ctx, { source });
  });

  pi.on("session_compact", async (_event, ctx) => {
    await send("SessionStart", ctx, { source: "compact" });
  });

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    await offering;
    const { text } = await send("UserPromptSubmit", ctx, { prompt });
    if (text) return { message: { customType: "treadle", content: text, display: false } };
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const { refusal } = await send("PreToolUse", ctx, { tool_name: toolName, tool_input: input });
    if (refusal) return { block: true, reason: refusal };
  });

  pi.on("tool_result", async ({ toolName, input, content, isError }, ctx) => {
    const event = isError ? "PostToolUseFailure" : "PostToolUse";
    const { text } = await send(event, ctx, { tool_name: toolName, tool_input: input });
    if (text) return { content: [...content, { type: "text", text }] };
  });

  pi.on("agent_end", async (_event, ctx) => {
    await (stopping = send("Stop", ctx));
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    server?.close();
    await stopping;
    if (reason !== "reload") await send("SessionEnd", ctx, { reason: cause(reason) });
  });

  pi.registerCommand("kanban", {
    description: "Show Treadle's board, or one task: /kanban [TASK]",
    async handler(text, ctx) {
      // Not `board TASK`, where a word could name a subcommand that writes.
      const task = text.trim();
      const words = task ? command("task", "show", "--", task) : command("board");
      const env = { ...process.env, NO_COLOR: "1", COLUMNS: `${(process.stdout.columns ?? 82) - 2}` };
      const { error, stdout, stderr } = await run(words, { cwd: ctx.cwd, env, timeout: START_MS });
      const shown = (error ? stderr || `Treadle could not be run: ${error.message}` : stdout).trimEnd();
      if (ctx.hasUI) ctx.ui.notify(shown, error ? "error" : "info");
      else console.error(shown); // standard output is the model's answer, or JSON
    },
  });
}
