"""A whole competition, and corrections of its gold."""

import csv
import json
import shlex

import numpy as np
import pytest
import yaml

import lexscore
from lexscore.competition.bundle.dry_run import Rehearsal
from tests.support import (
    DEMO,
    demo_gold,
    demo_pairs,
    end_evaluation,
    everything_in,
    harmonic,
    lines,
    noisy,
    read,
    unzipped,
    write,
    zipped,
)

RANDOM = np.random.RandomState(0)
PAIRS = [(f"left{n}", f"right{n}") for n in range(80)]
RATINGS = dict(zip(PAIRS, (RANDOM.uniform(1000, 1004, (80, 1)) + RANDOM.normal(0, 0.5, (80, 2))).round(4)))


def sheet(ratings):
    return lines(["w1,w2,r1,r2", *(f"{a},{b},{x},{y}" for (a, b), (x, y) in ratings.items())])


def shown(ratings, folder):
    """The pairs whose gold is anywhere in the zips of a folder."""
    text = everything_in(read(folder)).decode(errors="replace")
    return {pair for pair, values in ratings.items() if f"{values.mean().round(10)}\n" in text}


def expected(ratings, run, pairs):
    return pytest.approx(
        harmonic([ratings[pair].mean() for pair in pairs], [run[pair] for pair in pairs]), abs=1e-6
    )


def test_from_ratings_to_the_final_ranking(cli, evaluate, tmp_path):
    write(tmp_path, {"ratings.csv": sheet(RATINGS)})
    assert cli("new", "task", "en=ratings.csv", "--live", "0.25", "--fillers", 40).status == 0
    assert "--reveal" in cli("bundle", "task").err
    dist, ref = tmp_path / "task" / "dist", "task/reference_data"
    live = shown(RATINGS, dist)
    assert len(live) == 20

    bundle = read(dist)["task-subtask1-codabench.zip"]
    assert b"secret share" in unzipped(bundle)["overview.md"]
    public = [tuple(line.split()) for line in read(tmp_path / ref)["en.test.data.txt"].decode().splitlines()]
    runs = {
        name: {
            pair: RATINGS.get(pair, np.array(1002)).mean() + RANDOM.normal(0, noise[pair in live])
            for pair in public
        }
        for name, noise in (("steady", (0.5, 0.5)), ("overfit", (3, 0.01)))
    }
    files = {name: {"en.output.txt": lines(run.values())} for name, run in runs.items()}
    for name, run in runs.items():
        assert Rehearsal(bundle, "codabench").submit(0, zipped(files[name])).scores["en_score"] == expected(
            RATINGS, run, live
        )

    changed_live, withdrawn, changed_final = min(live), *sorted(set(PAIRS) - live)[:2]
    corrected = {
        pair: values + 1.2345 * (pair in (changed_live, changed_final))
        for pair, values in RATINGS.items()
        if pair != withdrawn
    }
    write(tmp_path, {"corrected.csv": sheet(corrected)})
    told = cli("revise", "task", "corrected.csv", "--absent", "withdraw").out
    assert "2 items changed" in told
    assert "1 item withdrawn" in told
    assert shown(corrected, dist) == live
    assert shown(RATINGS, dist) == live - {changed_live}
    upload = unzipped(read(dist)["task-subtask1-test-live.zip"])
    assert evaluate(files["steady"], upload).scores["en_score"] == expected(corrected, runs["steady"], live)
    assert cli("bundle", "task").status == 0
    assert shown(corrected, dist) == live

    final = set(corrected) - live
    assert "secret until it has ended" in cli("bundle", "task", "--reveal").err
    assert shown(corrected, dist) == live
    end_evaluation(tmp_path / "task")
    assert cli("bundle", "task", "--reveal").status == 0
    upload = unzipped(read(dist)["task-subtask1-test-revealed.zip"])
    assert evaluate(files["steady"], upload).scores["en_score"] == expected(corrected, runs["steady"], final)

    day = yaml.safe_load(read(tmp_path)["task/competition.yaml"])["phases"][0]["start"][:10]
    write(
        tmp_path,
        {
            "bulk.zip": zipped(
                {
                    f"{n}_{name}_PhaseId1_{day}_10-00_run.zip": zipped(files[name])
                    for n, name in enumerate(runs, 1)
                }
            )
        },
    )
    assert (
        cli(
            "rank", "bulk.zip", "--ref", ref, "--before", f"{ref}.before-revision-1", "--out", "results"
        ).status
        == 0
    )
    results = read(tmp_path / "results")
    first, second = json.loads(results["rankings.json"])["rankings"]["en"]["standings"]
    assert [(s["team"], s["rank"], s["live"]["rank"]) for s in (first, second)] == [
        ("steady", 1, 2),
        ("overfit", 2, 1),
    ]
    assert first["score"]["value"] == expected(corrected, runs["steady"], final)
    assert first["before"]["score"] == expected(RATINGS, runs["steady"], final | {withdrawn})
    assert b"Rank before" in results["revision.html"]
    assert b"revision:1" in results["rankings.csv"]
    ceiling = list(csv.DictReader(results["overview.csv"].decode().splitlines()))[-1]
    assert (ceiling["Run"], float(ceiling["en"])) == (
        "Human ceiling",
        pytest.approx(harmonic(*np.array([corrected[pair] for pair in final]).T), abs=1e-6),
    )


def test_items_that_tell_of_each_other_fall_on_one_side(cli, tmp_path):
    def table(form, rows=range(40)):
        return lines(f"{form.format(n=n)},{n}" for n in rows)

    tables = {
        "en": table("ea{n},eb{n}"),
        "de": table("da{n},db{n}"),
        "en-de": table("ea{n},db{n}") + table("eb{n},da{n}", range(30)),
        "again": table("EB{n},ea{n}", range(39, 5, -1)),
    }
    write(tmp_path, {f"{code}.csv": text for code, text in tables.items()})
    groups = ["--group-by", "row", "--group-by", "again=none"]
    assert cli("new", "t", *(f"{code}={code}.csv" for code in tables), "--live", "50%", *groups).status == 0
    rows = [line.split("\t") for line in read(tmp_path)["t/reference_data/live.tsv"].decode().splitlines()]
    live = {code: {int(word[2:]) for own, word, _ in rows if own == code} for code in tables}
    assert live["en"] == live["de"] == live["en-de"]
    assert live["again"] == live["en"] - set(range(6))
    assert 14 < len(live["en"]) < 26


def test_a_short_table_is_a_question_and_a_new_item_is_refused(cli, tmp_path):
    ref = write(tmp_path / "ref", read(DEMO))
    rows = [f"{a}\t{b}\t{n + 0.25}" for n, (a, b) in enumerate(demo_pairs("en")[:3])]
    before = read(write(tmp_path, {"fixes.tsv": lines(rows), "new.tsv": lines([*rows, "cat\tdog\t1"])}))
    assert "No item can be added" in cli("revise", "ref", "en=new.tsv").err
    asked = cli("revise", "ref", "en=fixes.tsv")
    assert read(tmp_path) == before
    assert cli(*shlex.split(asked.err.splitlines()[2])[1:]).status == 0
    gold = np.concatenate([[0.25, 1.25, 2.25], demo_gold("en")[3:]])
    assert lexscore.score({"en": noisy("en")}, ref).scores["en_score"] == pytest.approx(
        harmonic(gold, noisy("en"))
    )
    assert read(tmp_path / "ref.before-revision-1") == {**read(DEMO), ".gitignore": b"*\n"}
    assert "nothing to revise" in cli("revise", "ref", "en=fixes.tsv", "--absent", "keep").err


def test_revised_official_data_is_unofficial(cli, data, evaluate, tmp_path):
    cli("data", "semeval2017", "--from", data / "semeval2017" / "SemEval17-Task2")
    ref, run = "reference_data/semeval2017", data / "semeval2017" / "runs" / "minilm-multilingual"
    gold = np.loadtxt(f"{ref}/de.test.gold.txt")
    gold[0] += 1
    write(tmp_path, {"de.test.gold.txt": lines(gold)})
    assert cli("revise", ref, "de.test.gold.txt").status == 0
    result = lexscore.score(run, subtask=1)
    assert result.scores["de_score"] == pytest.approx(harmonic(gold, np.loadtxt(run / "de.output.txt")))
    assert result.signature.endswith("official:no")
    assert lexscore.score(run, f"{ref}.before-revision-1").signature.endswith("official:yes")
    assert not read(tmp_path / "dist")
    outcome = evaluate(read(run), read(tmp_path / ref))
    assert (outcome.scores["subtask2_global"], "official:no" in outcome.page) == (0.553132, True)


def test_a_word_is_withdrawn_from_a_task_that_has_only_gold_tables(cli, data, tmp_path):
    cli("data", "semeval2020", "--from", data / "semeval2020")
    truth = (data / "semeval2020/truth/task1/latin.txt").read_text().splitlines()
    write(tmp_path, {"latin.txt": lines(truth[1:])})
    command = ["revise", "reference_data/semeval2020", "task1-latin=latin.txt", "--absent", "withdraw"]
    assert "1 item withdrawn" in cli(*command).out
    run = {word: int(label) for word, label in map(str.split, truth)}
    run[truth[0].split()[0]] ^= 1
    assert lexscore.score({"task1-latin": run}, task="semeval2020").scores["task1_latin_score"] == 1


def test_one_correction_updates_the_figures_and_the_agreement(cli, tmp_path):
    write(tmp_path, {"en.csv": sheet(RATINGS), "fix.csv": "left0,right0,1005\n"})
    cli("new", "task", "en.csv")
    before = json.loads(read(tmp_path)["task/reference_data/statistics.json"])["en"]
    assert cli("revise", "task", "fix.csv", "--absent", "keep").status == 0
    after = json.loads(read(tmp_path)["task/reference_data/statistics.json"])["en"]
    assert [after["figures"][name] for name in ("Items", "Raters", "Highest")] == [80, 2, 1005]
    others = np.corrcoef(np.array([ratings for pair, ratings in RATINGS.items() if "left0" not in pair]).T)[
        0, 1
    ]
    assert before["agreement"] != after["agreement"]
    assert after["agreement"]["Pairwise, Pearson"]["value"] == pytest.approx(others)


def test_bare_values_in_the_tables_own_order_are_refused(cli, tmp_path):
    write(tmp_path, {"en.csv": sheet(RATINGS), "bare.txt": lines(v.mean() for v in RATINGS.values())})
    cli("new", "task", "en.csv")
    assert "order of the public list" in cli("revise", "task", "bare.txt").err


@pytest.mark.slow
def test_revising_the_trial_table_spares_what_the_test_data_awaits(cli, tmp_path):
    trial = "left0,right0,1\n" + lines(f"t{n},u{n},{n}" for n in range(12))
    write(tmp_path, {"en.csv": sheet(RATINGS), "trial.csv": trial, "fix.csv": "left1,right1,1005\n"})
    cli("new", "task", "en.csv", "--trial", "trial.csv", "--live", 0.3)
    cli("revise", "task", "fix.csv", "--absent", "keep")
    write(tmp_path, {"trial.csv": trial.replace(",8", ",7.5")})
    assert "1 item changed" in cli("revise", "task", "trial.csv", "--split", "trial").out
    assert "task-subtask1-test-live.zip" in read(tmp_path / "task" / "dist")


def test_one_dataset_of_a_table_of_several_is_revised(cli, tmp_path):
    header = "lemma,change_binary,change_binary_gain,change_binary_loss,change_graded,EARLIER,LATER,COMPARE"
    table = lines([header, *(f"w{n},{n % 2},0,0,0.{n},1,1,1" for n in range(10))])
    write(tmp_path, {"no.csv": table, "fixed.csv": table.replace("0.8", "0.9")})
    cli("new", "task", "no.csv")
    assert "no_graded: 1 item changed" in cli("revise", "task", "no_graded=fixed.csv").out


def test_revealed_gold_does_not_stay_beside_a_secret_build(cli, tmp_path):
    write(tmp_path, {"en.csv": sheet(RATINGS)})
    cli("new", "task", "en.csv")
    running = read(tmp_path)["task/competition.yaml"]
    end_evaluation(tmp_path / "task")
    cli("bundle", "task", "--reveal")
    assert shown(RATINGS, tmp_path / "task" / "dist")
    write(tmp_path, {"task/competition.yaml": running})  # The deadline is extended.
    assert "Removed" in cli("bundle", "task").err
    assert not shown(RATINGS, tmp_path / "task" / "dist")
