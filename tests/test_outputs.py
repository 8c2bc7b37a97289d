"""No command loses a file of the user's, or leaves half of its outputs."""

import errno
import os
import re
from pathlib import Path

import pytest

from lexscore.tables import statistics
from tests.support import DEMO, ROOT, lines, noisy_files, read, topic_sentences, write, zipped

RANK = ["rank", "a.zip", "b.zip", "--ref", "ref", "--out", "results"]


@pytest.fixture
def files(cli, tmp_path):
    write(tmp_path / "ref", read(DEMO))
    write(tmp_path / "run", noisy_files(["en"]))
    write(tmp_path / "texts", {f"{year}.txt": lines(topic_sentences(200, year)) for year in (1900, 1950)})
    runs = {f"{name}.zip": zipped(noisy_files(["en"], seed=seed)) for seed, name in enumerate("ab")}
    own = {"mine/index.html": "my page", "results.json": "{}", "notes": "keep", "words.txt": "aaa\n"}
    return read(write(tmp_path, {**runs, **own, "broken/en.output.txt": "OOV\n"}))


@pytest.mark.parametrize(
    "command",
    [
        "score --html a.zip b.zip --ref ref",
        "score a.zip --ref ref --html notes",
        "score a.zip --ref ref --html run/en.output.txt",
        "score run --ref ref --html run/page.html",
        "score a.zip --ref ref --html ref/test/en.test.gold.txt",
        "score a.zip --ref ref --html ref/page.html",
        "check a.zip --ref ref --pack a.zip",
        "check run --ref ref --pack run/upload.zip",
        "check run --ref ref --pack words.txt",
        "rank a.zip b.zip --ref ref --out mine",
        "rank a.zip run --ref ref --out run/results",
        "rank a.zip b.zip --ref ref --out ref",
        "predict a.zip --ref ref --out a.zip",
        "change report texts --html texts/1900.txt",
        "change report texts --html texts/report.html",
        "change report texts --html results.html",
        "change report texts --words words.txt --html r.html --json words.txt",
        "change measure texts --words words.txt --out texts/run.zip",
        "change control texts --out texts/control",
        "change synth texts --out texts/planted",
    ],
)
def test_is_refused_and_changes_nothing(cli, files, tmp_path, command):
    outcome = cli(*command.split())
    assert outcome.status == 2
    assert any(remedy in outcome.err for remedy in ("Name a place outside it", "ends in", "Move it away"))
    assert read(tmp_path) == files


def test_its_own_files_are_replaced_until_the_user_edits_one(cli, files, tmp_path):
    assert cli(*RANK).status == cli(*RANK[:2], *RANK[3:]).status == 0
    assert b'"b"' not in read(tmp_path / "results")["rankings.json"]
    write(tmp_path / "results", {"rankings.tex": "my edits"})
    assert "rankings.tex: lexscore did not write this as it is" in cli(*RANK).err


def interrupt(monkeypatch, owner, name, call):
    original, calls = getattr(owner, name), []

    def stand_in(*arguments, **options):
        calls.append(name)
        if len(calls) == call:
            raise KeyboardInterrupt
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, stand_in)


def test_an_interruption_while_writing_keeps_the_old_outputs_and_says_so(cli, files, tmp_path, monkeypatch):
    cli(*RANK[:2], *RANK[3:])
    before = read(tmp_path)
    interrupt(monkeypatch, Path, "write_bytes", call=4)
    outcome = cli(*RANK)
    assert (outcome.status, read(tmp_path)) == (130, before)
    assert "Left from an earlier run: results/" in outcome.err


def test_an_interruption_while_moving_finishes_the_move(cli, files, tmp_path, monkeypatch):
    cli(*RANK[:-1], "whole")
    cli(*RANK[:2], *RANK[3:])
    interrupt(monkeypatch, Path, "replace", call=4)
    cli(*RANK)
    assert read(tmp_path / "results") == read(tmp_path / "whole")


def test_an_interrupted_new_does_not_block_the_retry(cli, tmp_path, monkeypatch):
    interrupt(monkeypatch, statistics, "agreement", call=1)
    command = ["new", "deep/task", ROOT / "examples" / "ratings.csv"]
    assert (cli(*command).status, list(tmp_path.iterdir())) == (130, [])
    assert cli(*command).status == 0


def test_a_rejected_pack_names_the_older_zip(cli, files):
    outcome = cli("check", "broken", "--ref", "ref", "--pack", "b.zip")
    assert outcome.status == 1
    assert outcome.err.endswith("Nothing was written. Left from an earlier run: b.zip.\n")


def test_a_fault_in_the_results_page_costs_no_table(cli, files, tmp_path, monkeypatch):
    monkeypatch.setattr("lexscore.ranking.rankings.results_page", lambda result: 1 / 0)
    outcome = cli(*RANK)
    written = read(tmp_path / "results")
    assert (outcome.status, b"Rank range" in written["rankings.txt"]) == (0, True)
    assert b"ZeroDivisionError" in written["index.html"]


def test_another_name_for_an_input_is_that_input(cli, files, tmp_path):
    os.link(tmp_path / "a.zip", tmp_path / "A2.zip")  # What A.zip is on macOS and Windows.
    assert "Name a place outside it" in cli("check", "a.zip", "--ref", "ref", "--pack", "A2.zip").err


@pytest.mark.parametrize(
    ("command", "named"), [(RANK, "results/"), (["new", "task", ROOT / "examples" / "ratings.csv"], "task/")]
)
def test_a_full_disk_names_the_output(cli, files, monkeypatch, command, named):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert re.search(rf"^{named}\S+: No space left", cli(*command).err, re.M)


def test_printed_commands_can_be_pasted(cli):
    printed = cli("new", "my task", ROOT / "examples" / "ratings.csv").out.splitlines()[-1]
    assert printed.endswith('lexscore bundle "my task/competition.yaml"')
