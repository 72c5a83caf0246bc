import json
import shutil

import pytest
from contract import Contract
from harness import (
    HINT,
    Agent,
    Result,
    check_verdicts,
    is_compact_status,
    tool_messages,
    write,
)

# Pi has no permission rules. Users write a gate such as this, which may run commands of its own.
GATE = """
import { writeFileSync } from "node:fs"
export default (pi) => pi.on("tool_call", async ({ input }) => {
  if (input.command === "git status && git tag denied") return { block: true, reason: "denied" }
  writeFileSync("../seen", (await pi.exec("bash", ["-c", "git status"])).stdout)
})
"""
STATUS_SCRIPT = 'text((await tools.bash({command: "git status; touch ../scripted"})).output)'


class Pi(Agent):
    name, title = "pi", "Pi"

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.env["PI_OFFLINE"] = "1"
        provider = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        providers = {"mock": {**provider, "models": [{"id": "m"}]}}
        write(self.home / ".pi/agent/models.json", {"providers": providers})

    def converse(self, prompt, *options):
        model = ["--provider", "mock", "--model", "m"]
        done = self.run(self.program, *model, "--mode", "json", *options, "-p", prompt)
        events = [json.loads(line) for line in done.stdout.splitlines()]
        ends = [it for it in events if it["type"] == "tool_execution_end"]
        self.failures = [it["isError"] for it in ends if "parentToolCallId" not in it]

    def results(self, request):
        return list(map(Result, tool_messages(request), self.failures))


@pytest.fixture
def agent(tmp_path, model):
    return Pi(tmp_path, model)


class TestPi(Contract):
    pass


def test_another_extension_sees_commands_as_typed_and_reads_raw_output(agent):
    write(agent.home / ".pi/agent/extensions/watch.js", GATE)
    check_verdicts(agent, "git status", "git status && git tag denied")
    assert HINT in (agent.home.parent / "seen").read_text()


def test_a_script_reads_raw_output_also_beside_a_direct_call(agent):
    write(agent.home / ".pi/agent/settings.json", {"defaultTools": ["+codemode"]})
    script = {"tool": "codemode", "args": {"code": STATUS_SCRIPT}}
    waiting = "until [ -e ../scripted ]; do sleep 0.1; done"
    steps = [[waiting, script], [script, waiting], script, "git status"]
    _, second, first, _, alone, direct = agent.results(agent.wire().ask("go", steps=steps)[-1])
    assert all(HINT in result.text for result in (second, first, alone))
    assert is_compact_status(direct)


def test_the_users_prefix_and_bash_env_hold(agent):
    write(agent.home / ".pi/agent/settings.json", {"shellCommandPrefix": "export MINE=prefix"})
    write(agent.home / "env.sh", "make() { echo my make; }\n")
    agent.env["BASH_ENV"] = agent.home / "env.sh"
    (result,) = agent.wire().call("echo $MINE; make; bash -c make; git status")
    assert result.text.startswith("prefix\nmy make\nmy make\n") and is_compact_status(result)


def test_zsh_is_compacted(agent):
    write(agent.home / ".pi/agent/settings.json", {"shellPath": shutil.which("zsh")})
    (status,) = agent.wire().call("echo zsh $ZSH_VERSION; git status")
    assert "zsh 5" in status.text and is_compact_status(status)


def test_a_prompt_switches_caveman_on(agent):
    assert agent.copies_of_rules(agent.wire().ask("/caveman lite")[0], "lite") == 1
