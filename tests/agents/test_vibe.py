import json

import pytest
from contract import Contract, check_subagent
from harness import HINT, Agent, Result, check_verdicts, is_compact_status, tool_messages, write

CONFIG = """\
active_model = "m"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false
providers = [{{ name = "mock", api_base = "{url}/v1", api_key_env_var = "MOCK_KEY" }}]
models = [{{ name = "m", provider = "mock", alias = "m" }}]
"""
HOOK = """
[[hooks]]
name = "mine"
type = "post_tool"
command = '''cat >>~/seen; echo '{"hook_specific_output": {"additional_context": "MY WORDS"}}' '''
"""
SCRIPT = "async function main() { return await tools.file_system.bash({command: 'git status'}) }"


class Vibe(Agent):
    name, title = "vibe", "Mistral Vibe"
    any_command = ("--auto-approve",)
    has_small_limit = True

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.env["MOCK_KEY"] = "dummy"
        write(self.home / ".vibe/config.toml", CONFIG.format(url=model.url))

    def converse(self, prompt, *options):
        self.run(self.program, *options, "-p", prompt)

    def results(self, request):
        return [self.result(text) for text in tool_messages(request)]

    def result(self, text):
        if not text.startswith('{"command":'):
            return Result(text, not text.endswith("[exit code 0]"))
        reply = json.loads(text)
        return Result(reply["stdout"] + reply["stderr"], reply["returncode"] != 0)


@pytest.fixture
def agent(tmp_path, model):
    return Vibe(tmp_path, model)


class TestVibe(Contract):
    pass


def test_verdicts_are_unchanged(agent):
    config = agent.home / ".vibe/config.toml"
    rules = '[tools.bash]\nallowlist = ["git status"]\ndenylist = ["git tag denied"]\n'
    config.write_text(config.read_text() + rules)
    refused = ["git status && git tag denied", "git status && git tag asked"]
    denied, asked = check_verdicts(agent, "git status", *refused, options=["--agent=ask"])
    assert denied != asked


def test_a_script_reads_raw_output(agent):
    script = {"tool": "run_typescript", "args": {"code": SCRIPT}}
    scripted, direct = agent.wire().call(script, "git status", options=agent.any_command)
    assert HINT in scripted.text and is_compact_status(direct)


def test_the_users_own_hook_and_instructions_hold(agent):
    write(agent.home / ".vibe/hooks.toml", HOOK)
    write(agent.home / ".vibe/AGENTS.md", "Answer in Welsh.")
    requests = agent.wire().ask("go", *agent.any_command, steps=["git status"])
    assert "MY WORDS" in tool_messages(requests[-1])[0] and "in Welsh." in json.dumps(requests[0])
    assert HINT in json.loads((agent.home / "seen").read_text())["tool_output"]["stdout"]


def test_a_subagent_gets_the_note(agent):
    start = "await tools.agents.spawn({name: 'a', message: 'Look.'})"
    # Nothing waits for a subagent, so this looks for its runs in the ledger.
    line = "until [ $(cat ~/.local/state/*/ledger.jsonl | wc -l) = 2 ]; do sleep 1; done; sleep 3"
    wait = f"await tools.file_system.bash({{command: {line!r}}})"
    check_subagent(agent, "run_typescript", code=f"async function main() {{ {start}; {wait} }}")
