"""The tests that every agent must pass. A subclass's module gives the fixture `agent`."""

import json
import re
import shlex

from harness import (
    HINT,
    REPOSITORY,
    check_compaction_and_recall,
    check_programs_read_raw_output,
    is_compact_status,
    write,
)

NOTE = json.dumps((REPOSITORY / "integrations/note.txt").read_text().strip())[1:-1]


def copies_of_note(request):
    return json.dumps(request).count(NOTE)


def check_subagent(agent, tool, **args):
    """A call of `tool` starts a subagent, which runs two commands."""

    def is_parents(request):
        return "Hand it over" in json.dumps(request)

    start = [{"tool": tool, "args": args}]
    agent.model.script_for = lambda request: start if is_parents(request) else ["git status"] * 2
    requests = agent.wire().ask("Hand it over", *agent.any_command)
    own = [request for request in requests if not is_parents(request)]
    assert all(is_compact_status(result) for result in agent.results(own[2]))
    assert [copies_of_note(request) for request in own[1:3]] == [1, 1]


class Contract:
    def test_output_is_compact_and_can_be_recalled(self, agent):
        check_compaction_and_recall(agent.wire(), agent.any_command, agent.marker_program)

    def test_programs_read_raw_output(self, agent):
        check_programs_read_raw_output(agent.wire(), agent.any_command, agent.runs_substitutions)

    def test_the_last_output_can_be_recalled_with_no_id(self, agent):
        recall = f"{agent.marker_program or shlex.quote(str(agent.binary))} raw"
        status, recalled = agent.wire().call("git status", recall, options=agent.any_command)
        assert is_compact_status(status) and HINT in recalled.text

    def test_output_that_fills_the_largest_budget_arrives_whole(self, agent):
        write(agent.home / ".config/tokcut/config.toml", "[budget]\nread = 900000\n")
        lines = [f"line {n} of a change that is long enough to pass a limit\n" for n in range(3000)]
        write(
            agent.project / "test_cart.py", "".join(lines[: 700 if agent.has_small_limit else None])
        )
        (diff,) = agent.wire().call("git diff", options=agent.any_command)
        shown = [int(number) for number in re.findall(r"\+line (\d+) of", diff.text)]
        assert len(shown) > (100 if agent.has_small_limit else 200) and " lines cut: " in diff.text
        assert not re.search("truncated|too large|omitted|showing lines", diff.text, re.IGNORECASE)

    def test_each_request_has_the_note_and_the_rules_once(self, agent):
        agent.wire().tokcut("caveman", "on", "ultra")
        requests = agent.ask("go", *agent.any_command, steps=["true", "true"])
        assert [copies_of_note(request) for request in requests] == [1, 1, 1]
        assert [agent.copies_of_rules(request, "ultra") for request in requests] == [1, 1, 1]

        agent.tokcut("caveman", "off")
        request = agent.ask("go", *agent.any_command)[0]
        assert copies_of_note(request) == 1 and "Caveman mode" not in json.dumps(request)

    def test_a_setting_turns_the_note_off(self, agent):
        write(agent.home / ".config/tokcut/config.toml", "[agents]\nnote = false\n")
        assert copies_of_note(agent.wire().ask("go")[0]) == 0

    def test_doctor_says_that_it_works_and_when_it_last_did(self, agent):
        assert re.search(r"wired, and works with \d.*no run recorded", agent.wire().diagnosis())
        agent.call("git status", options=agent.any_command)
        assert "last went through tokcut 2" in agent.diagnosis()

    def test_commands_run_when_the_program_is_gone(self, agent):
        agent.wire().binary.unlink()
        (status,) = agent.call("git status", options=agent.any_command)
        assert HINT in status.text and not status.failed

    def test_nothing_is_left_after_an_uninstall(self, agent):
        agent.wire().tokcut("init", "--uninstall")
        requests = agent.ask("go", *agent.any_command, steps=["git status"])
        assert HINT in agent.results(requests[-1])[0].text and copies_of_note(requests) == 0
