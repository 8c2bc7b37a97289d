"""What users stored with a release."""

import shutil

import pytest

import lexscore
from tests.support import ROOT


def test_a_competition_stored_in_the_first_format_still_opens(cli, tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "1", tmp_path / "stored")
    assert cli("bundle", "stored").status == 0
    # The gold is 2, 1, 3 on the first three lines; the fourth is a filler.
    assert lexscore.score({"no": [1, 2, 3, 9]}, "stored/gold").scores["no_score"] == pytest.approx(0.5)
