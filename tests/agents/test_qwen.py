import pytest
from contract import Contract, check_subagent, copies_of_note
from harness import HINT, Agent, Result, check_verdicts, tool_messages, write

SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    # Its memory agent would play the script a second time, under rules of its own.
    "memory": {"enableManagedAutoMemory": False},
}


class Qwen(Agent):
    name, title = "qwen", "Qwen Code"
    any_command = ("--yolo",)

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.env |= {"OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": "dummy"}
        self.env["OPENAI_MODEL"] = "m"
        write(self.home / ".bashrc", "")
        self.settings()

    def settings(self, **settings):
        write(self.home / ".qwen/settings.json", SETTINGS | settings)

    def converse(self, prompt, *options):
        self.run("bash", "-c", '. ~/.bashrc; qwen "$@"', "bash", *options, "-p", prompt)

    def results(self, request):
        return [Result(text, "Exit Code: 0" not in text) for text in tool_messages(request)]


@pytest.fixture
def agent(tmp_path, model):
    return Qwen(tmp_path, model)


class TestQwen(Contract):
    pass


@pytest.mark.parametrize("mode", ["--allowed-tools=run_shell_command", "--yolo"])
def test_verdicts_are_unchanged(agent, mode):
    agent.settings(permissions={"deny": ["Bash(git tag denied)"], "ask": ["Bash(git tag asked)"]})
    refused = ["git status && git tag denied"]
    refused += [] if mode == "--yolo" else ["git status && git tag asked"]
    check_verdicts(agent, "git status", *refused, options=[mode])


def test_a_command_in_its_terminal_gets_the_agents_form(agent):
    agent.settings(tools={"shell": {"enableInteractiveShell": True}})
    steps = ["test -t 1 && echo terminal; git status", "pytest"]
    status, failing = agent.wire().call(*steps, options=agent.any_command)
    assert "Output: terminal" in status.text and HINT not in status.text
    assert failing.failed and "lines cut: " in failing.text


def test_started_another_way_it_is_not_told_that_output_is_compacted(agent):
    agent.wire().converse = lambda prompt, *options: agent.run("qwen", *options, "-p", prompt)
    requests = agent.ask("go", *agent.any_command, steps=["git status"])
    assert HINT in agent.results(requests[-1])[0].text and copies_of_note(requests) == 0


@pytest.mark.parametrize("where", ["home", "project"])
def test_a_script_reads_raw_output_until_qwen_ends(agent, where):
    file = getattr(agent, where) / ".qwen/settings.json"
    write(file, SETTINGS | {"tools": {"codeModeOnly": True}})
    commands = ["git status", f"echo {{}} >{file}", "git status"]
    scripts = [f"text(await tools.run_shell_command({{command: {it!r}}}))" for it in commands]
    steps = [{"tool": "exec", "args": {"source": script}} for script in scripts]
    requests = agent.wire().ask("go", *agent.any_command, steps=steps)
    before, _, after = tool_messages(requests[-1])
    assert "git add <file>" in before and "git add <file>" in after
    assert file.read_text() == "{}\n" and copies_of_note(requests) == 0


def test_a_prompt_switches_caveman_on(agent):
    assert agent.copies_of_rules(agent.wire().ask("talk like caveman")[0], "full") == 1


def test_a_subagent_gets_the_note(agent):
    task = {"subagent_type": "general-purpose", "description": "a", "prompt": "Look."}
    check_subagent(agent, "agent", **task, run_in_background=False)
