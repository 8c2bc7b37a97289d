"""Real runs against the figures of the official scorers and the papers."""

import csv

import numpy as np
import pytest

import lexscore
from lexscore_scorer.bootstrap import clusters_of
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import read_reference
from lexscore_scorer.tasks import built_in_task
from tests.support import lines, read, write


def tsv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


@pytest.fixture
def official(data):
    return data / "semeval2017" / "SemEval17-Task2"


def test_each_test_set_as_its_own_answer(evaluate, official):
    for path in official.rglob("*.test.gold.txt"):
        code = path.name.split(".")[0]
        ref = {path.name: path.read_bytes()}
        outcome = evaluate({f"{code}.output.txt": path.read_bytes()}, ref, "feedback: full")
        assert outcome.scores[f"{code.replace('-', '_')}_score"] == 1
        assert "Beside the gold" in outcome.page


def test_the_real_malformed_file(evaluate, data, official):
    outcome = evaluate(read(data / "semeval2017" / "malformed"), read(official))
    assert outcome.status == 1
    assert "de.output.txt:1: found" in outcome.err
    assert "found 581 lines, expected 500. Exactly 500 lines are scores: remove the other 81" in outcome.err


def test_the_global_interval_resamples_source_rows(data, official):
    score = lexscore.score(data / "semeval2017/runs/minilm-multilingual", official).subtasks[2].global_score
    assert round(score.value, 6) == 0.553132
    assert (score.low, score.high) == pytest.approx((0.50, 0.60), abs=0.01)


@pytest.mark.parametrize("split", ["trial", "test"])
def test_every_cross_lingual_gold_is_near_that_of_its_source_row(official, split):
    reference = read_reference(Folder(official, split=split))
    for dataset in reference.public.task.subtasks[1].datasets:
        rows = clusters_of(dataset.code, reference).of_line
        first, second = (reference.gold[code].values[rows] for code in dataset.languages)
        assert reference.gold[dataset.code].values == pytest.approx((first + second) / 2, abs=0.011)


def test_the_official_trial_sample_is_valid(evaluate, official):
    samples = {name: content for name, content in read(official).items() if "/output/" in name}
    assert "subtask2_global" in evaluate(samples, read(official), "split: trial").scores


@pytest.mark.parametrize(
    ("team", "subtask", "published"), [("Luminoso", 0, 0.743), ("Luminoso", 1, 0.754), ("Nasari", 0, 0.598)]
)
def test_the_global_rule_gives_the_published_figures(data, team, subtask, published):
    rows = [row for row in tsv(data / "semeval2017/reported_final_scores.tsv") if row["team"] == team]
    run = {row["dataset"]: float(row["final"]) for row in rows if ("-" in row["dataset"]) == bool(subtask)}
    assert round(built_in_task("semeval2017").subtasks[subtask].global_score(run), 3) == published


@pytest.mark.parametrize("gold", ["pku-500.tsv", "pku-500.with-ids.tsv"])
def test_nlpcc2016(evaluate, data, gold):
    ref = {gold: (data / "nlpcc2016" / gold).read_bytes(), "phase.yaml": "task: nlpcc2016"}
    runs = read(data / "nlpcc2016" / "runs")
    outcome = evaluate({"sgns.txt": runs["sgns.txt"]}, ref)
    assert outcome.scores["zh_score"] == outcome.scores["subtask1_rank_key"] == 0.021729
    assert "0.0338" in outcome.page
    assert "official:yes" in outcome.page

    rejected = evaluate({"zh.output.txt": runs["word2vec-with-oov.txt"]}, ref)
    assert rejected.status == 1
    assert all(phrase in rejected.err for phrase in (':3: found "OOV"', "midpoint", "18 more lines"))
    zeros = runs["word2vec-with-oov.txt"].replace(b"OOV", b"0")
    assert evaluate({"zh.output.txt": zeros}, ref).scores["zh_score"] == 0.263742

    rows = runs["sgns.txt"].decode().splitlines() + [f"甲{n}\t乙\t{n % 7 or 'OOV'}" for n in range(9500)]
    np.random.RandomState(0).shuffle(rows)
    long = "ID\tword1\tword2\tscore\n" + lines(f"{n}\t{row}" for n, row in enumerate(rows))
    assert evaluate({"zh.output.txt": long}, ref).scores == outcome.scores


def test_nlpcc2016_through_the_commands(cli, data, tmp_path):
    run = data / "nlpcc2016/runs/sgns.txt"
    assert cli("data", "nlpcc2016", "--from", data / "nlpcc2016/pku-500.with-ids.tsv").status == 0
    assert cli("check", run, "--task", "nlpcc2016", "--pack", "run.zip").status == 0
    assert "0.021729 (" in cli("score", "run.zip", "--task", "nlpcc2016").out
    [formula] = lexscore.score(run, "reference_data/nlpcc2016").datasets["zh"].beside.values()
    assert formula == pytest.approx(0.033780, abs=1e-6)


def test_semeval2020(cli, data, tmp_path):
    assert cli("data", "semeval2020", "--from", data / "semeval2020").status == 0
    both = lexscore.score(data / "semeval2020/runs/uwb.zip", task="semeval2020")
    assert [round(part.global_score.value, 6) for part in both.subtasks.values()] == [0.687260, 0.469253]
    assert both.signature.endswith("official:yes")
    graded = lexscore.score(data / "semeval2020/runs/circe", task="semeval2020").scores
    assert (round(graded["subtask2_global"], 6), graded["subtask1_rank_key"]) == (0.526678, -2)


def test_data_installs_the_official_files_alone(cli, official, tmp_path):
    source = write(tmp_path / "source", {n: c for n, c in read(official).items() if "/output/" not in n})
    assert cli("data", "semeval2017", "--from", source).status == 0
    assert len(read(tmp_path / "reference_data" / "semeval2017")) == 61
