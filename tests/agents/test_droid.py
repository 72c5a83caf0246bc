import json

import pytest
from contract import Contract
from harness import HINT, Agent, Result, check_verdicts, is_compact_status, tool_messages, write


class Droid(Agent):
    name, title = "droid", "Droid"
    any_command = ("--skip-permissions-unsafe",)
    has_small_limit = True

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.env["FACTORY_DROID_AUTO_UPDATE_ENABLED"] = "false"
        self.settings()

    def settings(self, **settings):
        model = {"model": "m", "displayName": "m", "baseUrl": f"{self.model.url}/v1"}
        model |= {"apiKey": "dummy", "provider": "generic-chat-completion-api"}
        write(self.home / ".factory/settings.json", {"customModels": [model], **settings})

    def converse(self, prompt, *options):
        arguments = ["exec", "--model=custom:m-0", *options, prompt]
        self.done = self.run(self.program, *arguments, check=False)

    def results(self, request):
        return [Result(text, not text.endswith(" code 0]")) for text in tool_messages(request)]


@pytest.fixture
def agent(tmp_path, model):
    return Droid(tmp_path, model)


class TestDroid(Contract):
    pass


def test_verdicts_are_unchanged(agent):
    agent.settings(commandBlocklist=["git tag blocked"], commandDenylist=["git tag asked"])
    options = ["--auto=high"]

    def ending():
        """A question that nobody answers ends the run."""
        agent.ask("go", *options, steps=["git status && git tag asked"])
        return agent.done.returncode, agent.done.stdout, agent.done.stderr

    plain = ending()
    check_verdicts(agent, "git status", "git status && git tag blocked", options=options)
    assert ending() == plain and plain[0] != 0 and agent.run("git", "tag").stdout == ""


def test_the_users_hooks_and_bash_env_hold(agent):
    mine = {"type": "command", "command": "bash -c 'git status' >~/seen"}
    write(agent.home / ".factory/hooks.json", {"SessionStart": [{"hooks": [mine]}]})
    write(agent.home / "env.sh", "make() { echo my make; }\n")
    agent.env["BASH_ENV"] = agent.home / "env.sh"
    (result,) = agent.wire().call("make; bash -c make; git status", options=agent.any_command)
    assert result.text.startswith("my make\nmy make\n") and is_compact_status(result)
    assert HINT in (agent.home / "seen").read_text()
    agent.tokcut("init", "--uninstall")
    hooks = json.loads((agent.home / ".factory/hooks.json").read_text())
    assert hooks == {"SessionStart": [{"hooks": [mine]}]}


def test_the_log_of_a_background_command_is_raw(agent):
    step = {"command": "git status", "fireAndForget": True}
    wait = "until grep -q notes.md $TMPDIR/droid-bg-*; do sleep 0.1; done"
    agent.wire().call(step, wait, options=agent.any_command)
    (log,) = agent.env["TMPDIR"].glob("droid-bg-*")
    assert HINT in log.read_text()
