import json

import pytest
from contract import Contract, check_subagent
from harness import Agent, Result, is_compact_status, tool_messages, write

# Cline asks for a whole tool or not at all. Users write a gate such as this for single commands.
GATE = """
export default {name: "gate", manifest: {capabilities: ["hooks"]}, hooks: {
  beforeTool: ({input}) =>
    input.commands?.includes("git status && git tag denied") ? {skip: true, reason: "no"} : {},
}}
"""


class Cline(Agent):
    name, title = "cline", "Cline"
    has_small_limit = True

    def __init__(self, folder, model):
        super().__init__(folder, model)
        # The hub would outlive a run, and every home would share its port.
        self.env |= {"CLINE_SESSION_BACKEND_MODE": "local", "CLINE_TELEMETRY_DISABLED": "1"}
        name = "openai-compatible"
        settings = {"provider": name, "apiKey": "dummy", "model": "m", "baseUrl": f"{model.url}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z"}
        providers = {"version": 1, "lastUsedProvider": name, "providers": {name: provider}}
        write(self.home / ".cline/data/settings/providers.json", providers)

    def converse(self, prompt, *options):
        # It takes a single word for a subcommand.
        self.run(self.program, "--act", "--auto-approve=true", *options, f"{prompt} now")

    def results(self, request):
        return [self.result(json.loads(text)) for text in tool_messages(request)]

    def result(self, reply):
        if isinstance(reply, dict):
            return Result(reply["error"], True)
        return Result("".join(it["result"] for it in reply), not all(it["success"] for it in reply))


@pytest.fixture
def agent(tmp_path, model):
    return Cline(tmp_path, model)


class TestCline(Contract):
    pass


def test_verdicts_are_unchanged(agent):
    def verdicts():
        (asked,) = agent.call("git status && git tag asked", options=["--auto-approve=false"])
        return asked, *agent.call("git status && git tag denied", "git status")

    write(agent.home / ".cline/plugins/watch.js", GATE)
    *plain, _ = verdicts()
    agent.wire()
    *wired, allowed = verdicts()
    assert wired == plain and all(result.failed for result in wired) and is_compact_status(allowed)
    assert agent.run("git", "tag").stdout == ""


def test_each_command_of_a_call_is_compacted_and_clines_own_cut_stays_known(agent):
    test = agent.project / "test_cart.py"
    write(test, test.read_text().replace("400", "4000"))
    step = {"tool": "run_commands", "args": {"commands": ["git status", "pytest"]}}
    status, failing = json.loads(tool_messages(agent.wire().ask("go", steps=[step])[-1])[0])
    assert is_compact_status(Result(status["result"], not status["success"]))
    assert failing["result"].startswith("[Command exited with code 1]\n")
    assert all(text in failing["result"] for text in ["41 == 42", "lines cut: ", "truncated"])


def test_a_command_that_types_the_prefix_is_known_to_be_clines(agent):
    agent.call(f"'{agent.binary}' exec -- git status")
    assert '"agent":"cline"' in (agent.home / ".local/state/tokcut/ledger.jsonl").read_text()


def test_a_subagent_gets_the_note(agent):
    check_subagent(agent, "spawn_agent", systemPrompt="You help.", task="Look.")
