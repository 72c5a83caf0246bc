import json
import shutil
import uuid

import pytest
from contract import Contract, copies_of_note
from harness import (
    HINT,
    REPOSITORY,
    Agent,
    Result,
    check_compaction_and_recall,
    check_programs_read_raw_output,
    check_verdicts,
    is_compact_status,
    write,
)

ANY_COMMAND = ["--allowedTools", "Bash"]


class Claude(Agent):
    name, title = "claude", "Claude Code"
    any_command = ANY_COMMAND

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy"}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        self.options = []

    def settings(self, **settings):
        write(self.home / ".claude/settings.json", settings)

    def load_plugin_alone(self):
        shutil.copytree(REPOSITORY / "integrations/claude", self.home / "plugin")
        write(self.home / "plugin/scripts/binary-path", f"{self.binary}\n")
        self.options = ["--plugin-dir", self.home / "plugin"]
        return self

    def converse(self, prompt, *options):
        self.run(self.program, "-p", prompt, "--permission-mode=default", *self.options, *options)

    def results(self, request):
        contents = [message["content"] for message in request["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        results = [block for block in blocks if block["type"] == "tool_result"]
        return [Result(str(block["content"]), bool(block.get("is_error"))) for block in results]


@pytest.fixture
def claude(tmp_path, model):
    return Claude(tmp_path, model)


@pytest.fixture(params=["init-bash", "plugin-zsh"])
def routed(request, claude):
    route, shell = request.param.split("-")
    claude.env["SHELL"] = shutil.which(shell)
    return claude.wire() if route == "init" else claude.load_plugin_alone()


def subagent(kind):
    args = {"subagent_type": kind, "description": "task", "prompt": "go"}
    return {"tool": "Agent", "args": {**args, "run_in_background": False}}


@pytest.fixture
def agent(claude):
    return claude


class TestClaude(Contract):
    pass


def test_the_plugin_alone_compacts_in_zsh(claude):
    claude.env["SHELL"] = shutil.which("zsh")
    check_compaction_and_recall(claude.load_plugin_alone(), ANY_COMMAND)
    check_programs_read_raw_output(claude, ANY_COMMAND)


@pytest.mark.parametrize(
    "settings", [{"bashOutputMaxChars": 4000}, {"env": {"BASH_MAX_OUTPUT_LENGTH": "4000"}}]
)
def test_a_failure_fits_a_lowered_limit(claude, settings):
    claude.settings(**settings)
    (failing,) = claude.wire().call("pytest", options=ANY_COMMAND)
    assert "1 failed" in failing.text and " lines cut: " in failing.text
    assert "truncated" not in failing.text


def test_commands_run_where_only_the_settings_were_copied(claude):
    claude.wire().binary.unlink()
    shutil.rmtree(claude.home / ".claude/skills")
    (status,) = claude.call("git status")
    assert HINT in status.text and not status.failed


def test_what_other_hooks_set_up_runs_once_for_each_command(claude):
    hook = {"type": "command", "command": "echo 'echo once; export MINE=set' >>$CLAUDE_ENV_FILE"}
    claude.settings(hooks={"SessionStart": [{"hooks": [hook]}]})
    (result,) = claude.wire().call("echo $MINE; /usr/bin/git status", options=ANY_COMMAND)
    assert result.text.startswith("once\nset\n") and is_compact_status(result)


@pytest.mark.parametrize("allow", ["Bash(git status)", "Bash"])
def test_verdicts_are_unchanged(claude, allow):
    rules = {"allow": [allow], "ask": ["Bash(git tag asked)"], "deny": ["Bash(git tag denied)"]}
    claude.settings(permissions=rules)
    refused = ["git status && git tag asked", "git status && git tag denied"]
    refused += ["git status && git tag unruled"] if allow != "Bash" else []
    asked, denied, *_ = check_verdicts(claude, "git status", *refused)
    assert "denied" in denied.text and asked.text != denied.text


def test_the_rule_allows_recall_and_nothing_else(claude):
    claude.settings(permissions={"allow": ["Bash(pytest)"]})
    wrapped = f"'{claude.binary}' exec -- git tag wrapped"
    steps = ["pytest", "{marker} --grep shasha", wrapped, "{marker} && git tag chained"]
    _, recalled, *refused = claude.wire().call(*steps)
    assert "row shasha" in recalled.text and not recalled.failed
    assert all(result.failed for result in refused) and claude.run("git", "tag").stdout == ""


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_it_reaches_paths_tails_and_searches(claude, shell):
    claude.env["SHELL"] = shutil.which(shell)
    write(claude.project / ".gitignore", "ignored.txt\n")
    write(claude.project / "ignored.txt", "needle in an ignored file\n")
    for n in range(900):
        write(claude.project / f"a/folder/with/a/long/name/{n}.txt", f"needle {n}\n")
    steps = ["/usr/bin/git status", "git status | tail -n 20", "grep -rn needle .", "find a"]
    steps += ["grep -r no-such-text a", "cd a && git status", "pwd; command -v git"]
    plain = claude.call(*steps, options=ANY_COMMAND)
    path, tail, grep, find, no_match, _, place = claude.wire().call(*steps, options=ANY_COMMAND)
    assert is_compact_status(path) and is_compact_status(tail)
    # Claude Code's own grep still runs: unlike the system's, it skips ignored files.
    assert "needle 1" in grep.text and "ignored" not in grep.text
    assert grep.text.count("long/name") < 450 and find.text.count("long/name") < 450
    assert "persisted-output" not in grep.text + find.text
    assert (no_match, place) == (plain[4], plain[6])


def test_the_users_aliases_and_functions_hold_and_output_is_compacted_once(routed):
    startup = "alias git='git -c alias.mine=status'\nmake() { echo my make; }\n"
    write(routed.home / ".bashrc", startup)
    write(routed.home / ".zshrc", startup)
    routed.tokcut("init", "bash", "zsh")
    steps = ["git mine", "git status", "make", "pytest"]
    aliased, status, function, failing = routed.call(*steps, options=ANY_COMMAND)
    assert "notes.md" in aliased.text and is_compact_status(status)
    assert function.text == "my make"
    assert failing.text.count("lines cut: ") == 1


def test_unknown_commands_and_background_jobs_are_left_alone(routed):
    write(routed.project / "serve.sh", "echo $$ >pid; exec sleep 30\n")
    write(routed.project / "test.sh", "until [ -s pid ]; do sleep 0.1; done\n")
    job = 'sh serve.sh & sh test.sh; test $! = "$(cat pid)" && echo same; kill "$(cat pid)"'
    steps = [job, "sh test.sh; sh -c 'yes | head -n 500'", "command -v git"]
    job, unknown, path = routed.call(*steps, options=ANY_COMMAND)
    assert (job.text, unknown.text.count("y"), path.text) == ("same", 500, "/usr/bin/git")


def test_it_works_in_the_sandbox(routed):
    options = [*ANY_COMMAND, "--settings", json.dumps({"sandbox": {"enabled": True}})]
    (probe,) = routed.call("echo $SANDBOX_RUNTIME", options=options)
    assert probe.text == "1"
    check_compaction_and_recall(routed, options)


def test_it_works_in_a_worktree(routed):
    steps = ["touch notes.md; pwd", "git status"]
    place, status = routed.call(*steps, options=[*ANY_COMMAND, "--worktree", "side"])
    assert place.text.endswith("/side") and is_compact_status(status)


def test_it_works_in_a_subagent(routed):
    # The subagent starts the script afresh, so its first call is the same `git status`.
    requests = routed.ask("go", *ANY_COMMAND, steps=["git status", subagent("Explore")])
    own = [request for request in requests if request["system"] != requests[0]["system"]]
    assert is_compact_status(routed.results(own[-1])[0]) and copies_of_note(own[-1]) == 1


def test_other_hooks_and_commands_run_when_the_program_is_gone(claude):
    hook = {"type": "command", "command": "echo 'it'\\''s run' >hook.out"}
    claude.settings(hooks={"SessionStart": [{"hooks": [hook]}]})
    claude.wire().binary.unlink()
    (status,) = claude.call("git status")
    assert HINT in status.text and not status.failed
    assert (claude.project / "hook.out").read_text() == "it's run\n"


def test_the_plugin_is_valid_and_installs_from_the_marketplace(claude):
    claude.wire()
    for folder in [REPOSITORY, claude.home / ".claude/skills/tokcut"]:
        claude.run(claude.program, "plugin", "validate", "--strict", folder)
    claude.tokcut("init", "claude", "--uninstall")
    claude.env["PATH"] += f":{claude.binary.parent}"
    claude.run(claude.program, "plugin", "marketplace", "add", REPOSITORY)
    claude.run(claude.program, "plugin", "install", "tokcut@tokcut")
    assert is_compact_status(*claude.call("git status"))
    assert "wired by its marketplace, and works" in claude.diagnosis()

    (request,) = claude.wire().ask("go")
    assert claude.copies_of_rules(request, "full") == 1 and copies_of_note(request) == 1


def test_caveman_starts_switches_and_stays_off_in_one_conversation(claude):
    session = str(uuid.uuid4())
    (first,) = claude.wire().ask("hello", "--session-id", session)
    assert claude.copies_of_rules(first, "full") == 1

    def say(prompt):
        return claude.ask(prompt, "--resume", session)[-1]

    def compact():
        claude.ask("/compact", "--resume", session)

    assert claude.copies_of_rules(say("/caveman ultra"), "ultra") == 1
    assert "mode is off" not in json.dumps(say("What does normal mode mean in vim?"))
    compact()
    request = say("go on")
    assert claude.copies_of_rules(request, "ultra") and not claude.copies_of_rules(request, "full")

    assert "Caveman mode is off" in json.dumps(say("stop caveman"))
    compact()
    assert "Caveman mode is on" not in json.dumps(say("go on"))
    assert claude.copies_of_rules(claude.ask("another conversation")[0], "full") == 1


def test_caveman_can_be_asked_for_when_the_default_is_off(claude):
    claude.wire().tokcut("caveman", "off")
    assert "Caveman mode is on" not in json.dumps(claude.ask("hello"))
    for prompt in ["/caveman", "Talk like caveman."]:
        assert claude.copies_of_rules(claude.ask(prompt)[0], "full") == 1


def test_the_skills_reach_the_model(claude):
    claude.wire()
    for prompt, text in {
        "/caveman-help": "Whole sentences without filler",
        "/cavecrew": "tokcut:cavecrew-builder",
        "/caveman-compress NOTES.md": f"{claude.home}/.claude/skills/tokcut/scripts/tokcut",
    }.items():
        assert text in json.dumps(claude.ask(prompt))


def test_cavecrew_models_follow_the_variables(claude):
    def model_of(role, value=None):
        variable = f"CAVECREW_{role.upper()}_MODEL"
        claude.env |= {variable: value} if value else {}
        steps = [subagent(f"tokcut:cavecrew-{role}")]
        requests = claude.ask("go", "--model", "claude-main", steps=steps)
        claude.env.pop(variable, None)
        return requests[1]["model"]

    claude.wire()
    assert "haiku" in model_of("investigator") and model_of("builder") == "claude-main"
    assert "sonnet" in model_of("reviewer", " sonnet ")
    assert "haiku" in model_of("reviewer", "opus\ntools: Write")
    # A full model name holds from the next load.
    model_of("builder", "claude-other")
    assert model_of("builder") == "claude-other"
    assert model_of("builder") == "claude-main"


@pytest.mark.parametrize("damage", [False, True])
def test_compress_runs_through_an_isolated_claude(claude, damage):
    imported = claude.project / "imported.md"
    write(imported, "not to be sent")
    original = f"# Rules\n\nPlease always run `make`; see @{imported}\n\n```sh\nmake all\n```\n"
    shorter = original.replace("Please always run", "Always run")
    write(claude.project / "CLAUDE.md", original)
    claude.wire().env["CAVEMAN_CLAUDE_BIN"] = claude.program
    claude.model.answer = lambda _: shorter.replace("make all", "make") if damage else shorter

    done = claude.run(claude.binary, "caveman", "compress", "CLAUDE.md", check=False)
    first = claude.model.requests[0]
    assert json.dumps(first).count("Please always run") == 1 and not first.get("tools")
    assert "Caveman mode is on" not in json.dumps(first)
    assert "not to be sent" not in json.dumps(first)
    files = {path.name: path.read_text() for path in claude.project.glob("CLAUDE*")}
    if damage:
        assert done.returncode == 1 and "code" in done.stderr
        assert files == {"CLAUDE.md": original}
    else:
        assert done.returncode == 0
        assert files["CLAUDE.md"] == shorter
        backup = done.stdout.partition("Original kept as ")[2].strip()
        assert (claude.project / backup).read_text() == original
