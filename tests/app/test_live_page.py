"""Planning and rehearsing, which need no votes file."""

import pytest

from app.lessons.scenes import Live
from sda_core import SdaError
from sda_core.teaching.poll.ready import READY
from tests.pages import press, said, visit


@pytest.mark.parametrize("study", [*READY, "own"])
def test_a_rehearsal_is_labelled_hides_its_result_and_writes_nothing(
    study, workspace, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    app = visit("live", v="2", study=study)
    assert "This study needs about" in said(app)
    assert "Open voting" not in [button.label for button in app.button]
    assert "95% interval" not in said(press(app, "Rehearse it"))
    words = said(press(app, "Reveal"))
    assert "95% interval" in words
    assert "These students are simulated" in words
    assert not app.exception
    assert [*tmp_path.iterdir()] == []


def test_without_a_votes_file_the_projectors_link_opens_the_plan():
    assert "This study needs about" in said(visit("live", v="2", lesson="class"))


def test_a_study_of_ones_own_survives_its_link_and_cannot_claim_to_be_published():
    scene = Live(study="own", own=READY["subscriptions"].as_own())
    assert Live.from_link(scene.to_link()) == scene
    with pytest.raises(SdaError, match="That link"):
        Live.from_link({"v": "2", "own": READY["subscriptions"].model_dump_json()})


def test_every_setting_is_reset_by_some_tab():
    assert {"lesson", "poll"}.union(*Live.SETTINGS.values()) == set(Live.model_fields)
