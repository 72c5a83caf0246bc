// tokcut for Cline. A plugin cannot reach the environment of a command, so the output is compacted
// once the command has run. `tokcut init cline --uninstall` removes this.

import { execFile } from "node:child_process"

const BINARY = "@TOKCUT@"
// Cline gives a hook three seconds.
const TIMEOUT_MS = 2500
/** How Cline begins the output of a command that failed. */
const FAILURE = /^\[Command exited with code (\d+)\]\n/
/** What Cline puts in place of the middle of a long output. */
const GAP = /^\[\.\.\. output truncated: .*\]$/gm

/** @type {{cwd?: string, session?: {sessionId?: string}}} */
let place = {}

/**
 * What tokcut prints for this input, or undefined if it failed in any way.
 * @param {string[]} args
 * @param {string} input
 * @returns {Promise<string | undefined>}
 */
const tokcut = (args, input) =>
  new Promise((resolve) => {
    const env = { ...process.env, TOKCUT_AGENT: "cline" }
    const options = { cwd: place.cwd, env, timeout: TIMEOUT_MS }
    const child = execFile(BINARY, args, options, (error, out) => resolve(error ? undefined : out))
    child.stdin?.on("error", () => {}).end(input)
  }).catch(() => undefined)

/**
 * The note and the caveman rules.
 * @returns {Promise<string>}
 */
const instructions = () =>
  tokcut(["hook", "cline"], JSON.stringify({ session_id: place.session?.sessionId }))
    .then((reply) => JSON.parse(reply).instructions ?? "")
    .catch(() => "")

/**
 * One command's entry in a result. One that timed out or was killed stays as it is.
 * @param {{query: string, result: unknown, success: boolean}} entry
 * @param {unknown} line The command as it was asked for. `query` may be shortened.
 */
const compacted = async (entry, line) => {
  if (typeof line !== "string" || typeof entry.result !== "string") return entry
  const [heading = "", status = "0"] = entry.success ? [] : (entry.result.match(FAILURE) ?? [])
  if (!entry.success && !heading) return entry
  const output = entry.result.slice(heading.length)
  const text = await tokcut(["filter", "--if-known", `--as=${line}`, `--status=${status}`], output)
  if (text === undefined) return entry
  const lostGaps = (output.match(GAP) ?? []).filter((gap) => !text.includes(gap))
  return { ...entry, result: heading + text + lostGaps.join("\n") }
}

export default {
  name: "tokcut",
  manifest: { capabilities: ["hooks", "rules"] },

  setup: (api, context) => {
    place = context
    api.registerRule({ id: "tokcut", content: instructions })
  },

  hooks: {
    afterTool: async ({ toolCall, input, result }) => {
      const lines = input?.commands
      if (toolCall.toolName !== "run_commands" || !Array.isArray(lines)) return
      if (!Array.isArray(result.output) || result.output.length !== lines.length) return
      const output = await Promise.all(result.output.map((entry, index) => compacted(entry, lines[index])))
      return { result: { ...result, output } }
    },
  },
}
