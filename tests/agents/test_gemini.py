import pytest
from contract import Contract, check_subagent
from harness import Agent, Result, check_verdicts, write

ANY_COMMAND = ("--approval-mode", "yolo")

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}

RULE = """
[[rule]]
toolName = "run_shell_command"
commandPrefix = "{}"
decision = "{}"
priority = 100
"""


class Gemini(Agent):
    name, title = "gemini", "Gemini CLI"
    any_command = ANY_COMMAND
    marker_program = "tokcut"
    runs_substitutions = False

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": model.url}
        self.env["METADATA_SERVER_DETECTION"] = "none"
        # Gemini CLI always asks before it runs a path that it read in a tool's output.
        self.env["PATH"] += f":{self.binary.parent}"
        write(self.home / ".gemini/settings.json", SETTINGS)

    def converse(self, prompt, *options):
        self.run(self.program, "--skip-trust", "-m", "gemini-2.5-flash", *options, "-p", prompt)

    def results(self, request):
        parts = [part for content in request["contents"] for part in content["parts"]]
        replies = [
            part["functionResponse"]["response"] for part in parts if "functionResponse" in part
        ]
        texts = [reply.get("output") or "Error: " + reply["error"] for reply in replies]
        return [Result(text, text.startswith("Error: ") or "Exit Code: " in text) for text in texts]


@pytest.fixture
def agent(tmp_path, model):
    return Gemini(tmp_path, model)


class TestGemini(Contract):
    pass


@pytest.mark.parametrize("options", [[], ANY_COMMAND])
def test_verdicts_are_unchanged(agent, options):
    rules = {"git status": "allow", "git tag denied": "deny", "git tag asked": "ask_user"}
    policy = "".join(RULE.format(*rule) for rule in rules.items())
    write(agent.home / ".gemini/policies/mine.toml", policy)
    refused = ["git status && git tag denied"]
    refused += [] if options else ["git status && git tag asked"]
    check_verdicts(agent, "git status", *refused, options=options)


def test_a_prompt_switches_caveman_on(agent):
    assert agent.copies_of_rules(agent.wire().ask("talk like caveman")[0], "full") == 1


def test_a_subagent_gets_the_note(agent):
    check_subagent(agent, "invoke_agent", agent_name="generalist", prompt="Look.")


@pytest.mark.parametrize("decision", ["allow", "deny", "ask_user"])
def test_the_verdict_on_a_subagent_is_unchanged(agent, decision):
    rule = f'[[rule]]\ntoolName = "invoke_agent"\ndecision = "{decision}"\npriority = 100\n'
    write(agent.home / ".gemini/policies/mine.toml", f'{rule}argsPattern = "generalist"\n')
    write(agent.home / ".gemini/policies/shell.toml", RULE.format("git status", "allow"))
    step = {"tool": "invoke_agent", "args": {"agent_name": "generalist", "prompt": "Look."}}
    agent.model.script_for = (
        lambda request: [] if "Look." in str(request["contents"][0]) else [step]
    )
    (plain,), (wired,) = agent.call(step), agent.wire().call(step)
    assert wired.failed == (decision != "allow") and wired.text.startswith(plain.text)
