import pytest
from contract import Contract, check_subagent
from harness import Agent, Result, check_verdicts, is_compact_status, tool_messages, write


class Copilot(Agent):
    name, title = "copilot", "Copilot CLI"
    any_command = ("--allow-all-tools", "--allow-all-paths")

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.env |= {"COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1", "COPILOT_MODEL": "mock-model"}
        self.env |= {"COPILOT_PROVIDER_API_KEY": "dummy", "COPILOT_OFFLINE": "true"}
        # Copilot unpacks itself into its cache, which takes long, so the tests share one.
        self.env |= {"COPILOT_AUTO_UPDATE": "false", "XDG_CACHE_HOME": folder.parent / "cache"}

    def converse(self, prompt, *options):
        self.run(self.program, "-p", prompt, *options)

    def results(self, request):
        texts = tool_messages(request)
        return [Result(text, not text.endswith(" with exit code 0>")) for text in texts]


@pytest.fixture
def agent(tmp_path, model):
    return Copilot(tmp_path, model)


class TestCopilot(Contract):
    pass


def test_verdicts_are_unchanged(agent):
    options = ["--allow-tool=shell(git status)", "--deny-tool=shell(git tag:*)"]
    refused = ["git status && git tag denied", "git status && touch asked"]
    denied, asked = check_verdicts(agent, "git status", *refused, options=options)
    assert denied != asked and not (agent.project / "asked").exists()


def test_output_that_copilot_cut_is_compacted_from_its_saved_copy(agent):
    test = agent.project / "test_cart.py"
    write(test, test.read_text().replace("400", "4000"))
    (failing,) = agent.wire().call("pytest", options=agent.any_command)
    assert "41 == 42" in failing.text and "lines cut: " in failing.text
    assert failing.text.endswith(" with exit code 1>")


def test_each_command_of_a_line_is_compacted(agent):
    (both,) = agent.wire().call("git status; echo ---; git log -1", options=agent.any_command)
    assert is_compact_status(both) and "first" in both.text and "Author:" not in both.text


def test_a_prompt_switches_caveman_on(agent):
    assert agent.copies_of_rules(agent.wire().ask("talk like caveman")[0], "full") == 1


def test_a_subagent_gets_the_note(agent):
    check_subagent(agent, "task", agent_type="task", name="a", description="a", prompt="Look.")
