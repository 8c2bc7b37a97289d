"""What users stored with a release."""

import shutil

import pytest

import lexscore
from tests.support import ROOT, end_evaluation, listed, scored, write


def test_a_competition_stored_in_the_first_format_still_opens(cli, tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "1", tmp_path / "stored")
    assert cli("bundle", "stored").status == 0
    # The gold is 2, 1, 3 on the first three lines; the fourth is a filler.
    assert lexscore.score({"no": [1, 2, 3, 9]}, "stored/gold").scores["no_score"] == pytest.approx(0.5)


@pytest.fixture
def second(cli, tmp_path):
    return shutil.copytree(ROOT / "tests" / "stored" / "2", tmp_path / "stored")


def test_the_second_format_ranks_as_it_did(second, monkeypatch):
    monkeypatch.setattr("lexscore_scorer.bootstrap.FEW_GROUPS", 0)  # That version widened no interval.
    result = lexscore.rank({"a": {"en": range(30), "de": range(30)}}, "stored/reference_data")
    # What version 1.1.0 gives.
    assert result.rankings["subtask1_global"].standings[0].score == pytest.approx(
        (0.229760, 0.007805, 0.439564), abs=1e-6
    )
    assert any("intervals are too narrow" in note for note in result.notes)


def test_the_second_format_bundles_revises_and_is_released(cli, second, tmp_path):
    filler = next(item for item in listed(second, "en") if item[0][3:] != item[1][3:])
    write(tmp_path, {"fix.csv": f"ena1,enb1,2.5\n{','.join(filler)},1\n"})
    assert (
        'en: 1 item scored again: "ena1 | enb1"'
        in cli("revise", "stored", "en=fix.csv", "--absent", "keep").out
    )
    assert len(scored(second, "en")) == 24
    assert cli("bundle", "stored").status == 0
    end_evaluation(second)
    assert cli("bundle", "stored", "--reveal").status == 0
    scores = (
        lexscore.score({"en": range(30)}, ref).scores for ref in ("stored", "stored/dist/stored-released.zip")
    )
    assert next(scores) == next(scores)


def test_the_second_format_is_refused_without_its_live_items(cli, second):
    (second / "reference_data" / "live.tsv").unlink()
    with pytest.raises(lexscore.LexscoreError, match=r"Restore its live\.tsv"):
        lexscore.score({"en": range(30)}, "stored/reference_data")


def test_the_first_format_revises(cli, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "stored" / "1", tmp_path / "stored")
    write(tmp_path, {"bare.txt": "1\n2\n3\n9\n"})
    assert cli("revise", folder, "bare.txt", "--changes", 2).status == 0
    assert lexscore.score({"no": [1, 2, 3, 0]}, "stored/gold").scores["no_score"] == pytest.approx(1)


@pytest.fixture
def third(cli, tmp_path):
    """Its phases end in 2027, so they are moved to where no test outlives them."""
    shutil.copytree(ROOT / "tests" / "stored" / "3", tmp_path, dirs_exist_ok=True)
    for path in tmp_path.glob("*/competition.yaml"):
        path.write_text(path.read_text().replace("'2027-", "'2097-"))
    return tmp_path


@pytest.mark.parametrize("ref", ["pairs", "pairs-released.zip"])
@pytest.mark.parametrize(
    ("part", "score", "gold"),
    [("final", 0.061954, "0789927d"), ("live", 0.054058, "20444e7a"), ("all", 0.029574, "d5ff5463")],
)
def test_the_third_format_scores_as_it_did(third, ref, part, score, gold):
    result = lexscore.score({"en": range(50), "en-de": range(88)}, ref, part=part)
    # What version 1.2.0 gives.
    assert result.scores["en_score"] == pytest.approx(score, abs=1e-6)
    assert f"gold:{gold}" in result.signature


def test_items_of_the_third_format_score_as_they_did(third):
    scores = lexscore.score({"en": {f"u{n:02}": n % 5 for n in range(1, 19)}}, "items").scores
    expected = {"en_score": 0.357233, "en_pearson": 0.358774, "en_mae": 1.277778, "en_r2": -0.771167}
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
def test_the_third_format_bundles_and_revises_with_its_stored_filter(cli, third):
    assert cli("bundle", "pairs").status == cli("bundle", "items").status == 0
    assert ("lemon", "orange") not in scored(third / "pairs", "en")
    outcome = cli("revise", "pairs", f"en={ROOT / 'examples/survey/en.csv'}")
    assert outcome.status == 0, outcome.err
    rows = [line.split(",") for line in (ROOT / "examples/survey/en.csv").read_text().splitlines()]
    approved = [int(row[4]) for row in rows if row[1] == "lemon" and row[5] == "approved"]
    assert scored(third / "pairs", "en")["lemon", "orange"] == sum(approved) / len(approved)
    assert ("lemon", "Apfelsine") in scored(third / "pairs", "en-de")
