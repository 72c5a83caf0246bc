import json
import shutil

import pytest
from contract import Contract
from harness import (
    HINT,
    MIDDLE_ROW,
    Agent,
    Result,
    check_compaction_and_recall,
    check_verdicts,
    is_compact_status,
    write,
)

CONFIG = """\
# Set up for the mock.
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics = {{ enabled = false }}

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""
RULE = 'prefix_rule(pattern = {}, decision = "{}")\n'
CODE_MODE = ["--model", "gpt-6.3-astra"]
RUNS = "(await tools.exec_command({{cmd: {!r}, yield_time_ms: 30000}})).output"
PRINTS = f"text({RUNS})"
READS = f"text('found: ' + {RUNS}.includes({{!r}}))"


class Codex(Agent):
    name, title = "codex", "Codex"
    # Codex lets every command write under /tmp, which holds this home. A real one is read-only.
    any_command = (
        "--sandbox=workspace-write",
        "--config=sandbox_workspace_write.exclude_slash_tmp=true",
    )

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.env["MOCK_KEY"] = "dummy"
        write(self.home / ".codex/config.toml", CONFIG.format(url=model.url))

    def converse(self, prompt, *options):
        self.run(self.program, "exec", *options, prompt)

    def results(self, request):
        outputs = [item["output"] for item in request["input"] if "output" in item]
        return [self.result(output) for output in outputs]

    def result(self, output):
        if isinstance(output, str):
            return Result(output, "Process exited with code 0\n" not in output)
        reply = json.loads(output[-1]["text"])
        return Result(reply["output"], reply["exit_code"] != 0)


@pytest.fixture
def agent(tmp_path, model):
    return Codex(tmp_path, model)


class TestCodex(Contract):
    pass


def test_verdicts_are_unchanged(agent):
    rules = RULE.format(["git", "tag", "denied"], "forbidden")
    rules += RULE.format(["git", "tag", "asked"], "prompt")
    write(agent.home / ".codex/rules/mine.rules", rules)
    refused = ["git status && git tag denied", "git status && git tag asked"]
    denied, asked = check_verdicts(agent, "git status", *refused, options=agent.any_command)
    assert denied != asked


def test_only_an_allowed_command_leaves_the_sandbox(agent):
    write(agent.home / ".codex/rules/mine.rules", RULE.format(["git", "tag", "allowed"], "allow"))
    allowed, unruled = agent.wire().call("git tag allowed", "git tag unruled")
    assert not allowed.failed and unruled.failed
    assert agent.run("git", "tag").stdout == "allowed\n"


@pytest.mark.parametrize("how", [{"tty": True}, {"login": False}])
def test_other_ways_to_run_a_command_are_compacted(agent, how):
    assert is_compact_status(*agent.wire().call({"command": "git status", **how}))


def test_a_login_shell_keeps_the_functions_of_its_profile(agent):
    profile = agent.home / ".profile"
    profile.write_text(profile.read_text() + "make() { echo my make; }\n")
    (result,) = agent.wire().call("make && git status", options=["--disable=shell_snapshot"])
    assert "my make" in result.text and is_compact_status(result)


def test_zsh_is_compacted(agent):
    agent.env["SHELL"] = zsh = shutil.which("zsh")
    step = {"command": "echo zsh $ZSH_VERSION.; git status", "shell": zsh}
    (status,) = agent.wire().call(step, options=agent.any_command)
    assert "zsh 5" in status.text and is_compact_status(status)


def test_a_bash_that_another_shell_starts_is_left_alone(agent):
    step = {"command": "bash -c 'git status' | cat", "shell": "/bin/sh"}
    assert HINT in agent.wire().call(step, options=agent.any_command)[0].text


def test_where_nothing_can_be_saved_nothing_is_cut(agent):
    # pytest cannot run with no temporary folder, so its output is played back.
    write(agent.project / "out.txt", agent.run("pytest", check=False).stdout)
    write(agent.home.parent / "bin/pytest", "#!/bin/sh\ncat out.txt; exit 1\n", 0o755)
    status, failing = agent.wire().call("git status", "pytest", options=["--sandbox=read-only"])
    assert is_compact_status(status)
    assert failing.failed and MIDDLE_ROW in failing.text and " cut" not in failing.text
    assert "test session starts" not in failing.text


def scripted(agent, *steps):
    """What the model is told of each step. A string is a script."""
    steps = [{"tool": "exec", "args": it} if isinstance(it, str) else it for it in steps]
    request = agent.ask("go", *agent.any_command, *CODE_MODE, steps=steps)[-1]
    return [json.dumps(item["output"]) for item in request["input"] if "output" in item]


def test_code_mode_compacts_for_a_script_that_only_prints(agent):
    check_compaction_and_recall(agent.wire(), [*agent.any_command, *CODE_MODE])


def test_a_script_that_reads_the_text_gets_it_raw_unless_a_setting_says_otherwise(agent):
    reads = [READS.format("git status", "git add"), READS.format("pytest", MIDDLE_ROW)]
    status, failing, printed = scripted(agent.wire(), *reads, PRINTS.format("git status"))
    assert "found: true" in status and "found: true" in failing
    assert "notes.md" in printed and "git add" not in printed

    settings = '[agents]\ncode_mode_filters = ["git-status"]\n'
    write(agent.home / ".config/tokcut/config.toml", settings)
    assert "found: false" in scripted(agent, reads[0])[0]


def test_a_script_that_reads_gets_raw_text_while_later_ones_run(agent):
    until = "until [ -e {} ]; do sleep 0.1; done"
    reads = f"notify('begun'); yield_control(); {PRINTS.format(until.format('second'))};"
    reads += READS.format("git status; touch first", "git add")
    prints = PRINTS.format(f"touch second; {until.format('first')}")
    wait = {"tool": "wait", "args": {"cell_id": "1"}}
    *_, waited, after = scripted(agent.wire(), reads, prints, wait, PRINTS.format("git status"))
    assert "found: true" in waited
    assert "notes.md" in after and "git add" not in after


def test_with_no_history_code_mode_compacts_only_tests_builds_and_installs(agent):
    options = [*agent.any_command, *CODE_MODE, "--ephemeral"]
    status, failing = agent.wire().call("git status", "pytest", options=options)
    assert HINT in status.text
    assert failing.failed and "41 == 42" in failing.text and MIDDLE_ROW not in failing.text


def test_the_users_own_instructions_stay(agent):
    config = agent.home / ".codex/config.toml"
    config.write_text('developer_instructions = "Answer in Welsh."\n' + config.read_text())
    request = json.dumps(agent.wire().ask("go")[0])
    assert "Answer in Welsh." in request and "compacted by" in request


@pytest.mark.parametrize(
    ("policy", "works"),
    [
        ('filters = { PATH = "include", HOME = "include" }', False),
        ('filters = { "*_ENV" = "exclude" }', True),
        ('include_only = ["path", "home", "*_env", "*zshenv", "sh?vl"]', True),
    ],
)
def test_doctor_knows_which_filters_let_the_variables_through(agent, policy, works):
    config = agent.wire().home / ".codex/config.toml"
    config.write_text(f"{config.read_text()}\n[shell_environment_policy]\n{policy}\n")
    assert ("and works" in agent.diagnosis()) == works
    assert is_compact_status(*agent.call("git status", options=agent.any_command)) == works


def test_commands_run_where_only_the_settings_were_copied(agent):
    shutil.rmtree(agent.wire().home / ".codex/tokcut")
    (status,) = agent.call("git status")
    assert HINT in status.text and not status.failed and str(agent.home) not in status.text
