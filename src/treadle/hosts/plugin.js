// Running Treadle from inside a host. Nothing here throws, or waits without a limit.
import { execFile } from "node:child_process";

const LAUNCH = { program: ["treadle"], options: [] };

// A hook leaves by its own deadline. This is for one that cannot even start.
const HOOK_MS = 2000 + (Number(process.env.TREADLE_HOOK_TIMEOUT_MS) || 1000);

export function command(name, ...words) {
  return [...LAUNCH.program, name, ...LAUNCH.options, ...words];
}

export function run([program, ...words], { input = "", ...options }) {
  return new Promise((resolve) => {
    const settings = { killSignal: "SIGKILL", windowsHide: true, ...options };
    const done = (error, stdout, stderr) => resolve({ error, stdout, stderr });
    const child = execFile(program, words, settings, done);
    child.stdin.on("error", () => {}).end(input);
  }).catch((error) => ({ error, stdout: "", stderr: "" }));
}

// Resolves to `text` for the model, or a `refusal`, or neither.
export async function hook(host, event, facts) {
  try {
    const input = JSON.stringify({ hook_event_name: event, ...facts });
    const { stdout } = await run(command("hook", "--host", host), { input, timeout: HOOK_MS });
    const reply = JSON.parse(stdout).hookSpecificOutput;
    return { text: reply.additionalContext, refusal: reply.permissionDecisionReason };
  } catch {
    return {};
  }
}
