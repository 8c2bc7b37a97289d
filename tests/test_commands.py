"""`check`, `score`, the Python interface, and what all commands share."""

import csv
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest

import lexscore
from tests.support import (
    DEMO,
    SAMPLES,
    SOURCES,
    demo_gold,
    demo_pairs,
    harmonic,
    lines,
    noisy,
    read,
    unzipped,
    write,
)

FULL = SAMPLES / "full" / "run"


def test_check_knows_the_official_counts_without_any_data(cli, tmp_path):
    write(tmp_path / "run", {"en.output.txt": lines(range(500)), "de-es.output.txt": lines(range(956))})
    assert cli("check", "run").status == 0
    assert "found 500 lines, expected 18" in cli("check", "run", "--split", "trial").err
    assert cli("check", "run/en.output.txt", "--subtask", "2").status == 1


def test_check_says_that_keyed_rows_need_the_pairs(cli, tmp_path):
    write(tmp_path, {"en.output.txt": lines(f"a{n}\tb\t{n}" for n in range(500))})
    outcome = cli("check", "en.output.txt")
    assert outcome.status == 0
    assert "need the task's pairs" in outcome.err
    assert cli("check", "en.output.txt", "--pack", "out.zip").status == 2
    assert not (tmp_path / "out.zip").exists()


def test_pack_writes_the_plain_official_form_from_pair_files_alone(cli, tmp_path):
    write(tmp_path / "kit", {name: content for name, content in read(DEMO).items() if ".gold." not in name})
    rows = [f"{a};{b};{value}".replace(".", ",") for (a, b), value in zip(demo_pairs("fa"), noisy("fa"))]
    write(tmp_path / "run", {"x/FA.output.txt.txt": lines(["a;b;score", *rows[::-1]]).encode("utf-16")})
    assert cli("check", "run", "--ref", "kit", "--pack", "clean.zip").status == 0
    assert unzipped((tmp_path / "clean.zip").read_bytes()) == {"fa.output.txt": lines(noisy("fa")).encode()}
    assert cli("check", "clean.zip", "--ref", "kit", "--pack", "clean.zip").status == 2


def test_every_format_has_the_score_and_the_signature(cli):
    expected = harmonic(demo_gold("en"), np.loadtxt(FULL / "en.output.txt"))
    printed = {
        form: cli("score", FULL, "--ref", DEMO, "--format", form).out
        for form in ("table", "json", "csv", "markdown", "latex")
    }
    assert json.loads(printed["json"])["datasets"]["en"]["score"]["value"] == pytest.approx(expected)
    row = next(csv.DictReader(printed["csv"].splitlines()))
    assert float(row["Low"]) < float(row["Score"]) == round(expected, 6) < float(row["High"])
    assert f"{expected:.3f}" in printed["table"]
    assert f"| {expected:.4f} |" in printed["markdown"]
    assert f"& {expected:.4f} &" in printed["latex"]
    assert all("seed:2017" in text for text in printed.values())


def test_score_ignores_blindness_and_replaces_a_stale_page(cli, tmp_path):
    write(tmp_path / "ref", {**read(DEMO), "phase.yaml": "feedback: blind"})
    assert cli("score", FULL, "--ref", "ref", "--html", "page.html").status == 0
    assert "Gold rank" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert cli("score", SAMPLES / "broken" / "run", "--ref", "ref", "--html", "page.html").status == 1
    assert "Rejected" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ([FULL], "lexscore data semeval2017"),
        (["absent.zip", "--ref", DEMO], "absent.zip: no such"),
        ([FULL, "--ref", "absent"], "absent: no such"),
        ([FULL, "--task", "semeval"], "semeval2017"),
        ([FULL, "--ref", DEMO, "--subtask", "3"], "no subtask 3"),
        ([FULL, "--ref", DEMO, "--html", "."], "directory"),
    ],
)
def test_bad_usage_is_status_two(cli, arguments, phrase):
    outcome = cli("score", *arguments)
    assert outcome.status == 2
    assert phrase in outcome.err


def test_arrays_from_python():
    result = lexscore.score({"en": noisy("en").tolist()}, DEMO)
    score = result.datasets["en"].score
    assert score.low < score.value == pytest.approx(harmonic(demo_gold("en"), noisy("en")))
    with pytest.raises(lexscore.Rejected) as error:
        lexscore.score({"fr": [], "en": [1, 2], "de": [np.nan] * 40, "it": ["x"] * 40}, DEMO)
    assert list(dict.fromkeys(problem[:2] for problem in error.value.problems)) == ["fr", "en", "de", "it"]


def test_a_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "lexscore", "score", str(FULL), "--ref", str(DEMO)]
    done = subprocess.run(
        command, env={**os.environ, "PYTHONPATH": SOURCES}, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_files_of_any_name_answer_the_named_dataset(cli, case):
    case("model-named-answer-file")
    files = ["en.test.modelA.txt", "en.test.modelB.txt"]
    for command in (["rank", *files], ["score", files[0]], ["check", files[0]]):
        refused = cli(*command, "--ref", "ref")
        assert (refused.status, "--dataset en" in refused.err) == (1, True)
        assert cli(*command, "--ref", "ref", "--dataset", "en").status == 0
    standings = lexscore.rank(files, "ref", dataset="en").rankings["en"].standings
    assert [round(standing.score.value, 6) for standing in standings] == [0.902098, 0.755245]
    assert "no dataset fr" in cli("score", files[0], "--ref", "ref", "--dataset", "fr").err


def test_a_missing_suffix_is_named_and_no_midpoint_advised(cli, case):
    case("answer-without-pos-suffix")
    outcome = cli("score", "en.output.txt", "--ref", "ref")
    assert outcome.status == 1
    assert 'found "lamp" for "lamp_nn", a word not in the task. Only "_nn" is missing.' in outcome.err
    assert "midpoint" not in outcome.err


@pytest.mark.parametrize(
    "command",
    [
        ["new", "out", "huge"],
        ["rank", FULL, "--ref", DEMO, "--teams", "huge"],
        ["bundle", "huge"],
        ["change", "synth", "texts", "--pairs", "huge", "--out", "out"],
    ],
)
def test_a_huge_table_is_refused_unread(cli, tmp_path, command):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(1 << 36)
    outcome = cli(*command)
    assert (outcome.status, "limit of 64 MiB" in outcome.err) == (2, True)


def test_every_command_has_its_help(cli):
    listed = re.findall(r"^    (\w+) ", cli("--help").out, re.M)
    assert {"check", "new", "change"} < set(listed)
    assert [cli(command, "--help").status for command in listed] == [0] * len(listed)
