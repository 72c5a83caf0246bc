// tokcut for Pi. The shell does the rewriting, so other extensions see each command as it was
// typed. `tokcut init pi --uninstall` removes this.

import { execFile } from "node:child_process"

const BINARY = "@TOKCUT@"
const SCRIPT = "@SCRIPT@"
const TIMEOUT_MS = 5000

/**
 * What to add to the system prompt: "" if there is nothing, or if tokcut failed in any way.
 * @param {{session_id?: string, prompt?: string}} event
 * @returns {Promise<string>}
 */
const instructions = (event) =>
  new Promise((resolve) => {
    const child = execFile(BINARY, ["hook", "pi"], { timeout: TIMEOUT_MS }, (_, out) => resolve(out))
    child.stdin?.on("error", () => {}).end(JSON.stringify(event))
  })
    .then((reply) => JSON.parse(reply).instructions ?? "")
    .catch(() => "")

/**
 * The variables that make a bash or zsh which this process starts read the script.
 * @param {string | undefined} usersFile The BASH_ENV that was set already. The script reads it too.
 * @returns {Record<string, string>}
 */
const shellVariables = (usersFile) => ({
  BASH_ENV: SCRIPT,
  TOKCUT_ZSHENV: SCRIPT,
  TOKCUT_AGENT_PID: String(process.pid),
  ...(usersFile && usersFile !== SCRIPT && { TOKCUT_USER_BASH_ENV: usersFile }),
})

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  const usersFile = process.env.BASH_ENV
  const variables = shellVariables(usersFile)
  /** @type {Map<string, boolean>} Each call of bash that is running, and whether a script made it. */
  const running = new Map()

  // The variables are set only while the model's calls run, so the user's `!` commands stay raw.
  // They are the whole process's, so one call from a script takes them away from all.
  const update = () => {
    for (const name of Object.keys(variables)) delete process.env[name]
    if (usersFile !== undefined) process.env.BASH_ENV = usersFile
    if (running.size > 0 && ![...running.values()].includes(true)) Object.assign(process.env, variables)
  }
  pi.on("tool_call", ({ toolName, toolCallId, parentToolCallId }) => {
    if (toolName !== "bash") return
    running.set(toolCallId, Boolean(parentToolCallId))
    update()
  })
  // Unlike `tool_result`, this also comes for a call that another extension blocked.
  pi.on("tool_execution_end", ({ toolCallId }) => {
    if (running.delete(toolCallId)) update()
  })
  pi.on("agent_end", () => {
    running.clear()
    update()
  })

  pi.on("before_agent_start", async ({ prompt, systemPrompt }, { sessionManager }) => {
    const text = await instructions({ session_id: sessionManager.getSessionId(), prompt })
    return text ? { systemPrompt: `${systemPrompt}\n\n${text}` } : undefined
  })
}
