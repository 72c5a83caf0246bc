// tokcut for OpenCode 1 and 2, and Kilo. They check their permission rules against a rewritten command,
// so the shell does the rewriting, afterwards. `tokcut init @AGENT@ --uninstall` removes this.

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
    const child = execFile(BINARY, ["hook", "@AGENT@"], { timeout: TIMEOUT_MS }, (_, out) => resolve(out))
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

/** OpenCode 1 does not say what a request is for. */
const TITLE_PROMPT = /^You are a title generator/

export default {
  id: "tokcut",

  /** OpenCode 1. */
  server: async () => ({
    "shell.env": async ({ sessionID, callID }, { env }) => {
      if (!callID) return
      Object.assign(env, shellVariables(env.BASH_ENV ?? process.env.BASH_ENV))
      env.OPENCODE_SESSION_ID = sessionID
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n\n")
      await instructions({ session_id: sessionID, prompt })
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (system.length === 0 || TITLE_PROMPT.test(system[0])) return
      const text = await instructions({ session_id: sessionID })
      // Some providers refuse a second system message.
      if (text) system[system.length - 1] += `\n\n${text}`
    },
  }),

  /** OpenCode 2. Version 1 calls this too, with no `shell`. */
  setup: async ({ shell, session }) => {
    if (!shell) return
    await shell.hook("create.before", ({ env }) => {
      Object.assign(env, shellVariables(env.BASH_ENV))
    })
    await session.hook("prompt", async ({ sessionID, prompt }) => {
      await instructions({ session_id: sessionID, prompt: prompt.text })
    })
    await session.hook("context", async ({ sessionID, system }) => {
      const text = await instructions({ session_id: sessionID })
      if (text) system.push({ type: "text", text })
    })
  },
}
