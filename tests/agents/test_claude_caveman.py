"""Caveman in Claude Code, with the program and with the marketplace's plugin alone."""

import json
import uuid

import pytest
from harness import HINT, REPOSITORY
from test_claude import ANY_COMMAND, Claude


@pytest.fixture
def alone(tmp_path, model):
    """The plugin is installed, and the program is nowhere that it looks."""
    claude = Claude(tmp_path, model)
    claude.run(claude.program, "plugin", "marketplace", "add", REPOSITORY)
    claude.run(claude.program, "plugin", "install", "tokcut@tokcut")
    return claude


def test_the_plugin_alone_gives_rules_and_switches(alone):
    session = str(uuid.uuid4())
    (first,) = alone.ask("hello", "--session-id", session)
    assert alone.copies_of_rules(first, "full") == 1
    (switched,) = alone.ask("/caveman ultra", "--resume", session)
    assert alone.copies_of_rules(switched, "ultra") == 1
    assert "Caveman mode is off" in json.dumps(alone.ask("normal mode", "--resume", session))
    alone.ask("/compact", "--resume", session)
    assert "Caveman mode is on" not in json.dumps(alone.ask("go on", "--resume", session))


def test_the_plugin_alone_says_once_how_to_add_compaction_and_breaks_no_command(alone):
    def events():
        options = ["--output-format=stream-json", "--verbose"]
        return alone.run(alone.program, "-p", "hello", *options).stdout

    alone.env["CAVEMAN_DEFAULT_MODE"] = "lite"
    assert ["install the tokcut program" in events() for _ in range(2)] == [True, False]
    assert alone.copies_of_rules(alone.model.requests[-1], "lite") == 1
    (status,) = alone.call("git status", options=ANY_COMMAND)
    assert HINT in status.text and not status.failed


@pytest.mark.parametrize("level", ["ultra", "off"])
def test_a_fork_keeps_its_parents_level(tmp_path, model, level):
    claude = Claude(tmp_path, model).wire()
    parent, fork = str(uuid.uuid4()), str(uuid.uuid4())
    (before,) = claude.ask(f"/caveman {level}", "--session-id", parent)
    (forked,) = claude.ask("go on", "--resume", parent, "--fork-session", "--session-id", fork)
    assert claude.copies_of_rules(forked, "full") == claude.copies_of_rules(before, "full")
    assert "Caveman (full)" not in json.dumps(forked)

    claude.ask("/compact", "--resume", fork)
    (compacted,) = claude.ask("go on", "--resume", fork)
    assert not claude.copies_of_rules(compacted, "full")
    assert bool(claude.copies_of_rules(compacted, "ultra")) == (level == "ultra")
