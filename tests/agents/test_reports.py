"""gain, discover and session, on the history that the real agents write."""

import json
import os

import pytest
from test_claude import Claude
from test_codex import Codex
from test_hermes import Hermes

ASKED_FOR = [it for it in [Claude, Codex, Hermes] if f"TOKCUT_TEST_{it.name.upper()}" in os.environ]


@pytest.fixture(params=ASKED_FOR)
def agent(request, tmp_path, model):
    agent = request.param(tmp_path, model)
    return agent.configure() if agent.name == "hermes" else agent


def report(agent, name):
    return json.loads(agent.tokcut(name, "--format", "json"))


def runs(rows):
    return {row["name"]: row["runs"] for row in rows}


def test_reports_follow_an_agent_from_before_it_is_wired(agent):
    options = agent.any_command
    steps = ["git status", "seq 300", "pytest"]
    agent.run("sh", "-c", "echo __pycache__ >.git/info/exclude")
    agent.call(*steps, options=options)
    missed = report(agent, "discover")
    assert runs(missed["filtered"]) == {"git-status": 1, "pytest": 1}
    assert runs(missed["unfiltered"]) == {"seq": 1}
    assert missed["total"]["tokens_saved"] > 0
    assert report(agent, "gain")["total"]["runs"] == 0

    agent.wire().call(*steps, "{marker} --lines 1-20", options=options)
    gain = report(agent, "gain")
    made = {row["name"]: row for row in gain["commands"]}
    assert runs(gain["commands"]) == {"git-status": 1, "plain": 1, "pytest": 1}
    assert made["pytest"]["runs_recalled"] == 1 and made["pytest"]["tokens_recalled"] > 0
    for foreseen in missed["filtered"]:
        row = made[foreseen["name"]]
        assert row["tokens_before"] == pytest.approx(foreseen["tokens_before"], rel=0.1)
        saved = row["tokens_saved"] + row["tokens_recalled"]
        assert saved == pytest.approx(foreseen["tokens_saved"], abs=row["tokens_before"] / 5)

    sessions = report(agent, "session")["sessions"]
    assert [(s["commands"], s["through_tokcut"], s["tokens_saved"]) for s in sessions] == [
        (4, 4, gain["total"]["tokens_saved"]),
        (3, 0, 0),
    ]
    assert report(agent, "discover")["filtered"] == missed["filtered"]
