"""A scratch home and project for one agent, and the checks that several tests share."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from mock_model import offered_tools

REPOSITORY = Path(__file__).parents[2]

# git prints this hint, and tokcut drops it.
HINT = '(use "git add'

NOISY_TEST = """
def test_total():
    for n in range(400):
        print("row", "".join(chr(97 + n // 26**place % 26) for place in range(3)) * 12)
    assert 41 == 42
"""
MIDDLE_ROW = "row " + "sha" * 12


@dataclass
class Result:
    """What the model was told of one call."""

    text: str
    failed: bool


class Agent:
    """A subclass gives `name`, `title`, `converse(prompt, *options)` and `results(request)`."""

    # Its name for `tests/agents/run`, where that is not `name`.
    package = None
    # The options that let it run any command.
    any_command = ()
    # How a marker names tokcut, if not by its path.
    marker_program = None
    runs_substitutions = True
    # Whether the noisy test prints more than the agent shows its model.
    has_small_limit = False

    def __init__(self, folder, model):
        self.model, self.home, self.project = model, folder / "home", folder / "project"
        self.program = os.environ[f"TOKCUT_TEST_{(self.package or self.name).upper()}"]
        # Off PATH and with a space in its path: the hardest place to be found in.
        self.binary = self.home / "my tools/tokcut"
        self.binary.parent.mkdir(parents=True)
        shutil.copy(os.environ["TOKCUT_BINARY"], self.binary)

        tools = folder / "bin"
        write(tools / "pytest", f'#!/bin/sh\nexec {sys.executable} -m pytest "$@"\n', 0o755)
        (tools / "node").symlink_to(shutil.which("node"))
        (tools / self.name).symlink_to(self.program)
        path = f"{tools}:/usr/bin:/bin"
        write(self.home / ".profile", f"export PATH={path}\n")
        (folder / "tmp").mkdir()
        self.env = {"HOME": self.home, "PATH": path, "TMPDIR": folder / "tmp"}
        self.env |= {"LANG": "C.UTF-8", "SHELL": "/bin/bash"}

        write(self.home / ".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        write(self.project / "test_cart.py", NOISY_TEST)
        self.run("sh", "-c", "git init -q && git add . && git commit -qm first && touch notes.md")

    def run(self, *argv, check=True):
        done = subprocess.run(
            argv,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def tokcut(self, *args):
        return self.run(self.binary, *args).stdout

    def wire(self):
        self.tokcut("init", self.name)
        return self

    def diagnosis(self):
        """What `doctor` says of this agent."""
        lines = self.run(self.binary, "doctor", check=False).stdout.splitlines()
        return next(line for line in lines if line.startswith(f"{self.title} "))

    def ask(self, prompt, *options, steps=()):
        """Runs the agent once, and gives the requests of its main loop."""
        self.model.script, self.model.requests = list(steps), []
        self.converse(prompt, *options)
        return [request for request in self.model.requests if offered_tools(request)]

    def call(self, *steps, options=()):
        """Has the model make these calls, and gives a `Result` for each."""
        results = self.results(self.ask("go", *options, steps=steps)[-1])
        assert len(results) == len(steps), results
        return results

    def copies_of_rules(self, request, level):
        rules = json.dumps(self.tokcut("caveman", "rules", level).strip())[1:-1]
        return json.dumps(request).count(rules)


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))
    path.chmod(mode)


def tool_messages(request):
    """The text of each result in a request for a chat completion."""
    contents = [item["content"] for item in request["messages"] if item["role"] == "tool"]
    return [it if isinstance(it, str) else "".join(part["text"] for part in it) for it in contents]


def is_compact_status(result):
    return "notes.md" in result.text and HINT not in result.text and not result.failed


def check_compaction_and_recall(agent, options=(), program=None):
    recall = "{marker} --lines 150-250" if agent.has_small_limit else "{marker}"
    passing, failing, recalled = agent.call("git status", "pytest", recall, options=options)
    assert is_compact_status(passing), passing
    assert failing.failed
    assert "41 == 42" in failing.text and "1 failed" in failing.text
    assert MIDDLE_ROW not in failing.text
    assert failing.text.count(f"cut: {program or shlex.quote(str(agent.binary))} raw ") == 1
    assert MIDDLE_ROW in recalled.text and not recalled.failed


def check_programs_read_raw_output(agent, options=(), substitution=True):
    raw = agent.run("git", "status").stdout
    agent.run("sh", "-c", "echo '*.out' >.git/info/exclude")
    lines = {
        "piped.out": "git status | tee piped.out",
        "redirected.out": "git status >redirected.out 2>&1",
    }
    if substitution:
        lines["nested.out"] = "bash -c 'git status' | cat >nested.out"
        lines["substituted.out"] = 'echo "$(git status)" >substituted.out'
    agent.call(*lines.values(), options=options)
    assert {name: (agent.project / name).read_text() for name in lines} == dict.fromkeys(lines, raw)


def check_verdicts(agent, allowed, *refused, options=()):
    """Each refused command would make a tag. They must end alike with and without tokcut."""
    plain = agent.call(allowed, *refused, options=options)
    wired = agent.wire().call(allowed, *refused, options=options)
    assert HINT in plain[0].text and is_compact_status(wired[0])
    assert wired[1:] == plain[1:] and all(result.failed for result in wired[1:])
    assert agent.run("git", "tag").stdout == ""
    for command in refused:
        assert agent.run(agent.binary, "rewrite", command).stdout != ""
    return wired[1:]
