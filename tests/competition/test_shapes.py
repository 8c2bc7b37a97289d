"""Subtasks, ranking by dataset, training data, and development data for some datasets."""

import csv
import json

import numpy as np
import pytest
import yaml

import lexscore
from lexscore.competition.bundle.dry_run import Rehearsal
from tests.support import (
    compiled,
    end_evaluation,
    everything_in,
    lines,
    read,
    spelled,
    unzipped,
    write,
    zipped,
)


def gold(code, count=30):
    return np.random.RandomState(list(code.encode())).uniform(0, 4, count).round(2)


def table(code, words="", count=30):
    rows = (f"{words or code}{spelled(n)},{value},t{n % 15}" for n, value in enumerate(gold(code, count)))
    return lines(["word,score,note", *rows])


def answer(code, noise=1.0, seed=0):
    values = gold(code) + np.random.RandomState(seed).normal(0, noise, 30)
    return {f"{code}.output.txt": lines(f"{code}{spelled(n)}\t{value}" for n, value in enumerate(values))}


@pytest.fixture
def new(cli, tmp_path):
    write(tmp_path, {f"{code}.csv": table(code) for code in ("en", "de", "fr")})
    return lambda *options: cli("new", "t", "en.csv", "de.csv", "fr.csv", "--group-by", "none", *options)


def bundle_of(tmp_path, number=1, platform="codabench"):
    return (tmp_path / f"t/dist/t-subtask{number}-{platform}.zip").read_bytes()


def test_each_subtask_has_its_own_metric_and_rule(new, tmp_path):
    options = [
        "--subtask",
        "Near=fr",
        "--subtask",
        "Far=en,de",
        "--metric",
        "Far=mae",
        "--also",
        "Near=rmse",
        "--best",
        1,
        "none",
    ]
    assert new(*options).status == 0
    subtasks = yaml.safe_load(read(tmp_path)["t/reference_data/task.yaml"])["subtasks"]
    assert [(s["title"], s["metric"], s.get("also"), s["best"], list(s["datasets"])) for s in subtasks] == [
        ("Near", "spearman", ["rmse"], 1, ["fr"]),
        ("Far", "mae", None, "none", ["en", "de"]),
    ]


@pytest.mark.parametrize(
    "options", ["--subtask A=en,de", "--subtask A=en,de --subtask B=de,fr", "--subtask A=en,de,fr,it"]
)
def test_each_dataset_is_in_one_subtask(new, options):
    assert "en, de, fr" in new(*options.split()).err


def test_without_a_global_score_there_is_no_mean_and_each_dataset_counts_its_own_runs(new, cli, tmp_path):
    new("--best", "none")
    end_evaluation(tmp_path / "t")
    assert cli("bundle", "t").status == 0
    rehearsal = Rehearsal(bundle_of(tmp_path), "codabench")
    assert (rehearsal.phases[0]["max_submissions"], rehearsal.columns[0]) == (6, "en_score")
    outcome = rehearsal.submit(1, zipped({**answer("de"), **answer("fr")}))
    assert ("subtask1_global" in outcome.scores, "Global" in outcome.page) == (False, False)
    assert (
        outcome.scores["subtask1_rank_key"]
        > rehearsal.submit(1, zipped(answer("fr"))).scores["subtask1_rank_key"]
    )
    runs = [
        answer("en", 3),
        answer("de", 1),
        answer("en", 0.5),
        {**answer("fr", 1), **answer("en", 2, seed=1)},
    ]
    uploads = {f"{n}_ann_PhaseId1_2015-01-01_10-0{n}_run.zip": zipped(run) for n, run in enumerate(runs, 1)}
    result = lexscore.rank(write(tmp_path, {"bulk.zip": zipped(uploads)}) / "bulk.zip", "t", deadline="none")
    assert {key: [s.run for s in r.standings] for key, r in result.rankings.items()} == {
        "en": ["ann #3", "ann #4"], "de": ["ann #2"], "fr": ["ann #4"]}  # fmt: skip
    best = " | ".join(
        f"**{result.rankings[code].standings[0].score.value:.3f}**" for code in ("en", "de", "fr")
    )
    assert f"| ann | {best} |" in result.to_markdown("teams")
    assert b"lobal" not in everything_in(read(result.save("out")))
    assert "official:no" not in result.signature


def test_training_data_is_public_from_the_start_and_holds_no_test_item(new, cli, tmp_path):
    write(tmp_path, {"train.csv": table("xx") + "en" + spelled(4) + ",1,t1\n"})
    assert (
        f"left out of the training set for being in the test data, 1 item: en{spelled(4)}"
        in new("--train", "en=train.csv").err
    )
    assert cli("bundle", "t").status == 0
    public = unzipped(unzipped(bundle_of(tmp_path))["public_data_0.zip"])
    rows = [line.split("\t") for line in public["train/en.train.tsv"].decode().splitlines()[1:]]
    assert [float(value) for _, value in rows] == gold("xx").tolist()


def test_development_data_for_one_dataset(cli, tmp_path):
    write(
        tmp_path,
        {"en.csv": table("en"), "de.csv": table("de"), "fr.csv": table("fr"), "dev.csv": table("xx")},
    )
    command = ["new", "t", "en.csv", "de.csv", "fr.csv", "--dev", "de=dev.csv", "--group-by", "note"]
    command += ["--subtask", "A=en,de", "--subtask", "B=fr"]
    assert "add --overlap keep" in cli(*command).err
    assert cli(*command, "--overlap", "keep").status == cli("bundle", "t").status == 0
    first, second = (Rehearsal(bundle_of(tmp_path, number, "codalab"), "codalab") for number in (1, 2))
    assert (len(first.phases), len(second.phases)) == (3, 2)
    scores = first.submit(0, zipped({"de.output.txt": answer("xx")["xx.output.txt"]})).scores
    assert scores["subtask1_rank_key"] == scores["de_score"] > 0.5
    assert "secret until it has ended" in cli("bundle", "t", "--reveal-dev").err
    settings = yaml.safe_load(read(tmp_path)["t/competition.yaml"])
    settings["phases"][0].update(start="2001-01-01 00:00:00", end="2001-02-01 00:00:00")
    settings["phases"][1]["start"] = "2001-02-01 00:00:01"
    write(tmp_path, {"t/competition.yaml": yaml.safe_dump(settings)})
    assert cli("bundle", "t", "--reveal-dev").out == "t/dist/t-dev-released.zip\n"
    assert not any(
        ".test." in name or "statistics" in name
        for name in unzipped(read(tmp_path)["t/dist/t-dev-released.zip"])
    )
    run = write(tmp_path / "run", {"de.output.txt": answer("xx")["xx.output.txt"]})
    assert lexscore.score(run, "t/dist/t-dev-released.zip").scores["de_score"] == pytest.approx(
        scores["de_score"], abs=1e-6
    )


HEADER = "Submission ID,File Name,Owner,Created When,Status,Phase"


def test_an_upload_that_failed_on_the_platform_displaces_none(cli, case):
    case("workbook-leak")
    case("codabench-status")
    cli("new", "t", "en=ratings.csv")
    result = lexscore.rank("bulk_submissions.zip", "t", submissions="submissions.csv", deadline="none")
    assert {standing.run for standing in result.rankings["en"].standings} == {"team1 #11", "team1 #13"}


def test_the_list_of_submissions_settles_the_hour_and_names_what_is_lacking(new, cli, tmp_path):
    new()
    run = {**answer("en"), **answer("de"), **answer("fr")}
    uploads = {f"{n}_u{n}_PhaseId1_2030-01-05_30-00_run.zip": zipped(run) for n in (1, 2, 3)}
    times = [
        "2030-01-05T11:30:00.123Z",
        "2030-01-05T12:30:00Z",
        "2030-01-05T13:30:00+02:00",
        "2030-01-05T09:00:00Z",
    ]
    rows = [f"{n},run.zip,u{n},{time},Finished,Evaluation" for n, time in enumerate(times, 1)]
    write(
        tmp_path,
        {
            "bulk.zip": zipped(uploads),
            "all.csv": lines([HEADER, *rows, "9,a.zip,u1,2030-01-01T00:00:00Z,Finished,Practice"]),
        },
    )
    result = lexscore.rank("bulk.zip", "t", submissions="all.csv", deadline="2030-01-05 12:00:00")
    assert {s.team: s.status for s in result.rankings["en"].standings} == {"u1": "", "u2": "late", "u3": ""}
    assert [(run, "download lacks it" in reason) for run, _, reason in result.left_out] == [("u4 #4", True)]
    write(tmp_path, {"page.csv": lines([HEADER, rows[0]])})
    assert "it lacks u2 #2, u3 #3" in cli("rank", "bulk.zip", "--ref", "t", "--submissions", "page.csv").err


def test_a_late_run_far_above_the_winner_is_not_tied(cli, case, tmp_path):
    case("late-tied")
    cli("new", "t", "en=t.csv", "--id", "id", "--context", "text")
    cli("rank", "runs", "--ref", "t", "--teams", "teams.csv", "--out", "out")
    rows = csv.DictReader(read(tmp_path)["out/overview.csv"].decode().splitlines())
    assert {row["Run"]: row["en mark"] for row in rows} == {"ontime": "best", "weak": "tied", "tardy": ""}
    standings = json.loads(read(tmp_path)["out/rankings.json"])["rankings"]["en"]["standings"]
    assert [s["rank_range"] for s in standings] == [None, [1, 2], [1, 2]]


def test_rank_ranges_are_among_the_ranked_runs(new, tmp_path):
    new()
    for name, noise in (("base", 0), ("good", 0.4), ("poor", 9)):
        write(tmp_path / "runs" / name, answer("en", noise))
    write(tmp_path, {"teams.csv": "account,status\nbase,baseline\n"})
    standings = lexscore.rank("runs", "t", teams="teams.csv").rankings["en"].standings
    assert [(s.run, s.rank_range) for s in standings] == [("base", None), ("good", (1, 1)), ("poor", (2, 2))]


def test_every_row_of_a_large_ranking_is_on_a_page(new, program, tmp_path):
    new("--also", "mae", "rmse", "pearson", "r2")
    runs = {
        f"run{n}": {
            code: dict(zip(map(f"{code}{{}}".format, map(spelled, range(30))), gold(code) + gold(str(n))))
            for code in ("en", "de", "fr")
        }
        for n in range(80)
    }
    folder = lexscore.rank(runs, "t").save("out")
    log, overview = compiled(program("pdflatex"), folder), (folder / "overview.tex").read_text()
    assert not any(fault in log for fault in ("Overfull", "too large", "multiply"))
    assert ("en MAE" in overview, "fr R$^2$" in overview, overview.count("run79 ")) == (True, True, 3)


def test_the_rerun_of_a_failed_upload_keeps_its_place(new, tmp_path):
    new()
    run = zipped({**answer("en"), **answer("de"), **answer("fr")})
    uploads = {1: ("a", "Failed"), 2: ("b", "Finished"), 3: ("c", "Finished"), 9: ("a", "Finished")}
    bulk = {f"{n}_ann_PhaseId1_2030-01-05_00-00_{name}.zip": run for n, (name, _) in uploads.items()}
    rows = [f"{n},x.zip,ann,2030-01-05T0{n}:00:00Z,{status},Evaluation" for n, (_, status) in uploads.items()]
    write(tmp_path, {"bulk.zip": zipped(bulk), "all.csv": lines([HEADER, *rows])})
    result = lexscore.rank("bulk.zip", "t", submissions="all.csv", deadline="none")
    assert {standing.run for standing in result.rankings["en"].standings} == {"ann #2", "ann #3"}
