"""OpenCode 1 and 2 and Kilo, whichever were asked for."""

import json
import os
import shutil

import pytest
from contract import Contract
from harness import Agent, Result, check_verdicts, is_compact_status, tool_messages, write


class OpenCode(Agent):
    name, title = "opencode", "OpenCode"
    run_options = ()

    def configure(self, **permissions):
        for feature in ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]:
            self.env[f"{self.name.upper()}_DISABLE_{feature}"] = "1"
        self.env |= {"npm_config_offline": "true", "npm_config_registry": self.model.url}
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        config = {"model": "mock/m", "small_model": "mock/m", "provider": {"mock": provider}}
        config |= {"enabled_providers": ["mock"], "share": "disabled", "permission": permissions}
        # Snapshots of the project take Kilo longer than all else.
        config["snapshot"] = False
        write(self.home / f".config/{self.name}/{self.name}.json", config)
        return self

    def converse(self, prompt, *options):
        options = ["--format=json", *self.run_options, *options]
        done = self.run(self.program, "run", *options, *prompt.split(), check=False)
        events = [json.loads(line) for line in done.stdout.splitlines()]
        self.calls = [event["part"]["state"] for event in events if event["type"] == "tool_use"]

    def results(self, request):
        """OpenCode 1 records the exit status, but does not tell the model."""
        failures = ['"exit": 0' not in json.dumps(call.get("metadata")) for call in self.calls]
        return list(map(Result, tool_messages(request), failures))


class OpenCode2(OpenCode):
    package = "opencode2"
    run_options = ("--standalone",)


class Kilo(OpenCode):
    name, title = "kilo", "Kilo"


ASKED_FOR = [
    kind
    for kind in (OpenCode, OpenCode2, Kilo)
    if f"TOKCUT_TEST_{(kind.package or kind.name).upper()}" in os.environ
]


@pytest.fixture(params=ASKED_FOR)
def agent(request, tmp_path, model):
    return request.param(tmp_path, model).configure()


class TestOpenCode(Contract):
    pass


def test_verdicts_are_unchanged(agent):
    agent.configure(bash={"*": "ask", "git status": "allow", "git tag denied": "deny"})
    check_verdicts(agent, "git status", "git status && git tag denied")
    # An unanswered question ends the run, so the model never hears of it.
    agent.ask("go", steps=["git status && git tag asked"])
    assert agent.calls[0]["status"] == "error" and agent.run("git", "tag").stdout == ""


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_each_command_of_a_line_is_compacted_and_recorded_with_its_status(agent, shell):
    agent.env["SHELL"] = shutil.which(shell)
    (both,) = agent.wire().call("echo $0; git status; pytest")
    assert shell in both.text and "lines cut: " in both.text and both.failed
    assert is_compact_status(Result(both.text, False))
    ledger = (agent.home / ".local/state/tokcut/ledger.jsonl").read_text().splitlines()
    records = [json.loads(line) for line in ledger]
    assert [(it["agent"], it["status"]) for it in records] == [(agent.name, 0), (agent.name, 1)]
    assert records[0]["session"].startswith("ses")


def test_a_prompt_switches_caveman_on_for_the_conversation_alone(agent):
    requests = agent.wire().ask("talk like caveman", steps=["true"])
    assert [agent.copies_of_rules(request, "full") for request in requests] == [1, 1]
    assert [message["role"] for message in requests[0]["messages"]].count("system") == 1
    titles = [request for request in agent.model.requests if request not in requests]
    assert agent.copies_of_rules(titles, "full") == 0
