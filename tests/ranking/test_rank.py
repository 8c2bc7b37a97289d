import csv
import json
import os
import zipfile

import numpy as np
import pytest
from scipy import stats

import lexscore
from tests.support import (
    DEMO,
    LANGUAGE_PAIRS,
    LANGUAGES,
    ROOT,
    compiled,
    demo_gold,
    harmonic,
    noisy,
    noisy_files,
    read,
    write,
    zipped,
)

BROKEN = zipped({"en.output.txt": "OOV\n"})


def run(seed, codes=("en",), noise=1.0):
    return zipped(noisy_files(codes, noise, seed))


def codabench(number, user, phase=7, separator="_", day="2017-01-20"):
    return f"{number}_{user}_PhaseId{phase}_{day}{separator}{59 - number % 60:02}-01_my_run.zip"


@pytest.fixture
def download(tmp_path):
    return lambda files, name="bulk_submissions.zip": write(tmp_path, {name: zipped(files)}) / name


def names(result, key="en"):
    return {standing.run for standing in result.rankings[key].standings}


def reasons(result):
    return {(entry.run, entry.subtask): entry.reason for entry in result.left_out}


def test_the_last_two_valid_runs_count_in_each_subtask(download):
    files = {
        codabench(100, "a_b"): run(1),
        codabench(9, "a_b"): run(2, ["en", "de-es"]),
        codabench(10, "a_b", separator=":"): run(3),
        codabench(101, "a_b"): BROKEN,
        codabench(102, "c"): b"not a zip",
        codabench(103, "c"): zipped({**noisy_files(["en"], seed=4), "de-es.output.txt": "1\n"}),
        "failed.txt": f"These failed:\n\n{codabench(104, 'd', separator=':')} (HTTP 500)",
    }
    result = lexscore.rank(download(files), DEMO)
    assert names(result) == {"a_b #10", "a_b #100", "c #103"}
    assert names(result, "de-es") == {"a_b #9"}
    expected = {
        ("a_b #9", 1): "only the last 2",
        ("a_b #101", None): "OOV",
        ("c #102", None): "damaged",
        ("c #103", 2): "found 1 line",
        ("d #104", None): "failed to download",
    }
    assert set(reasons(result)) == set(expected)
    assert all(phrase in reasons(result)[key] for key, phrase in expected.items())


def test_a_rerun_does_not_displace_the_teams_other_run(download):
    first = run(1)
    files = {codabench(1, "a"): first, codabench(2, "a"): run(2), codabench(61, "a"): first}
    result = lexscore.rank(download(files), DEMO)
    assert (names(result), reasons(result)) == (
        {"a #1", "a #2"},
        {("a #61", None): "It is the platform's re-run of a #1."},
    )


def test_a_second_download_recovers_a_failed_run(download):
    paths = [
        download({codabench(1, "a"): run(1)}, "new.zip"),
        download({codabench(2, "b"): run(2), "failed.txt": codabench(1, "a")}),
    ]
    assert names(lexscore.rank(paths, DEMO)) == {"a #1", "b #2"}


def test_a_download_of_nothing_but_failures_says_so(download):
    with pytest.raises(lexscore.Rejected, match="a #1: The platform failed to download it"):
        lexscore.rank(download({"failed.txt": codabench(1, "a")}), DEMO)


def test_no_run_of_a_folder_is_merged_or_lost(tmp_path):
    own = write(tmp_path / "own", {"task2_ann.zip": run(1), "task2_bob.zip": run(2), **noisy_files(["en"])})
    assert names(lexscore.rank(own, DEMO)) == {"task2_ann", "task2_bob", "en.output"}
    unpacked = write(tmp_path / "unpacked", {codabench(1, "a"): run(1), "baseline/run.zip": run(2)})
    assert names(lexscore.rank(unpacked, DEMO)) == {"a #1", "baseline"}


def test_mixed_phases_need_a_choice(cli, download):
    path = download({codabench(1, "a", 7): run(1), codabench(2, "a", 8): run(2)})
    assert "7 (1 run), 8 (1 run). Choose the one to rank with --phase" in cli("rank", path, "--ref", DEMO).err
    assert cli("rank", path, "--ref", DEMO, "--phase", 9).status == 2
    result = lexscore.rank(path, DEMO, phase=7)
    assert (names(result), reasons(result)) == ({"a #1"}, {("a #2", None): "It is from phase 8."})


def test_codalabs_download_zipped_or_unpacked(download, tmp_path):
    files = {
        "ann - 3 submission.zip": run(1),
        "ann - 3 output.zip": zipped({"scores.txt": ""}),
        "ann - 3 profile.txt": "",
        "Team A - B  - 0 submission.zip": run(2),
        "team_names_and_members.txt": "",
    }
    for source in (download(files), write(tmp_path / "unpacked", files)):
        result = lexscore.rank(source, DEMO)
        assert (names(result), result.left_out) == ({"ann #3", "A - B #0"}, ())
        assert "only one run per user" in result.reminders[0]


def test_a_researchers_runs_are_all_ranked(tmp_path):
    folder = write(
        tmp_path / "runs",
        {"a.zip": run(1), "b.zip": run(2), "README.md": "", "readme-model.zip": run(5), "bad.zip": BROKEN},
    )
    write(folder / "c", noisy_files(["en"], seed=3))
    result = lexscore.rank([folder, write(tmp_path / "other" / "c", noisy_files(["en"], seed=4))], DEMO)
    assert names(result) == {"a", "b", "readme-model", "runs/c", "other/c"}
    assert set(reasons(result)) == {("bad", None), ("README.md", None)}


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_the_teams_table(download, tmp_path, delimiter, encoding):
    users = ["ann", "bob", "bob", "bob", "org", "eve"]
    path = download(
        {codabench(n, user): run(n, noise=0.1 if n > 3 else 1) for n, user in enumerate(users, 1)}
    )
    table = "Account,Team,Status,Run\r\nbob,,late,4\r\nAnn,Über Team,,\r\n"
    table += "bob,Über Team\r\norg,,Baseline\r\neve,,excluded\r\nzed,Z\r\n"
    write(tmp_path, {"teams.csv": table.replace(",", delimiter).encode(encoding)})
    result = lexscore.rank(path, DEMO, teams=tmp_path / "teams.csv")
    rows = {s.run: (s.team, s.status, s.rank_range) for s in result.rankings["en"].standings}
    assert rows == {
        "bob #2": ("Über Team", "", (1, 2)),
        "bob #3": ("Über Team", "", (1, 2)),
        "bob #4": ("Über Team", "late", None),
        "org #5": ("org", "baseline", None),
    }
    assert [standing.rank for standing in result.rankings["en"].standings] == [None, None, 1, 2]
    assert set(reasons(result)) == {("ann #1", 1), ("eve #6", None)}


@pytest.mark.parametrize(
    ("table", "phrase"),
    [
        ("user,team\nann,A", "expected a header"),
        ("account,staus\nann,late", '"staus"'),
        ("account,status\nann,tardy", ':2: found "tardy"'),
        ("account,status\nanne,late", "matches no run"),
        ("account,team\nann,A\nann,B", "differently"),
    ],
)
def test_a_mistake_in_the_teams_table_stops_the_ranking(cli, download, tmp_path, table, phrase):
    write(tmp_path, {"teams.csv": table})
    outcome = cli("rank", download({codabench(1, "ann"): run(1)}), "--ref", DEMO, "--teams", "teams.csv")
    assert outcome.status == 2
    assert phrase in outcome.err


def test_equal_runs_share_a_rank_and_have_p_one():
    same = {code: noisy(code) for code in LANGUAGES}
    runs = {"a": same, "b": same, "scaled": {c: 3 * v + 1 for c, v in same.items()}}
    result = lexscore.rank(
        {**runs, "poor": {c: noisy(c, 9) for c in LANGUAGES}, "few": {"de": noisy("de")}}, DEMO
    )
    overall = result.rankings["subtask1_global"]
    assert [(s.run, s.rank, s.rank_range) for s in overall.standings] == [
        ("a", 1, (1, 3)),
        ("b", 1, (1, 3)),
        ("scaled", 1, (1, 3)),
        ("poor", 4, (4, 4)),
    ]
    assert [pair.p for pair in overall.pairs if pair.second != "poor"] == [1, 1, 1]
    assert "Identical predictions on en, es, it, fa: a, b." in result.reminders
    assert any("needs 4 datasets: few" in note for note in result.notes)


def test_only_copies_across_teams_are_flagged(download):
    files = {
        codabench(1, "a"): run(1),
        codabench(2, "a"): run(1),
        codabench(3, "b"): run(2),
        codabench(4, "c"): run(2),
    }
    flags = [note for note in lexscore.rank(download(files), DEMO).reminders if "Identical" in note]
    assert flags == ["Identical predictions on en: b #3, c #4."]


def test_a_difference_has_the_interval_of_scipys_paired_bootstrap():
    gold, first, second = demo_gold("en"), noisy("en", 0.7), noisy("en", 1.2, seed=1)
    [pair] = lexscore.rank({"first": {"en": first}, "second": {"en": second}}, DEMO).rankings["en"].pairs
    rows = np.random.RandomState(0).randint(0, 40, (20_000, 40))

    def scores(system):
        r = stats.pearsonr(gold[rows], system[rows], axis=1)[0]
        rho = stats.pearsonr(
            stats.rankdata(gold[rows], axis=1), stats.rankdata(system[rows], axis=1), axis=1
        )[0]
        return 2 * r * rho / (r + rho)

    gap = harmonic(gold, first) - harmonic(gold, second)
    stretch = np.sqrt(40 / 39) * stats.t.ppf(0.975, 39) / 1.96
    draws = gap + stretch * (scores(first) - scores(second) - gap)
    assert pair.difference.value == pytest.approx(gap)
    assert pair.difference[1:] == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=0.01)
    assert pair.p == pytest.approx(2 * np.mean(draws <= 0), abs=0.015)


AWKWARD = ["a_b&c", "<b>", "=1+1", "[x]|*y*", "100% $^~#{}", "Łódź 北京 فارسی"]


@pytest.fixture
def written(cli, download, tmp_path):
    files = {f"Team {team}  - 1 submission.zip": run(n, LANGUAGES) for n, team in enumerate(AWKWARD)}
    outcome = cli("rank", download({**files, "@x - 1 submission.zip": BROKEN}), "--ref", DEMO, "--out", "out")
    texts = {name: content.decode() for name, content in read(tmp_path / "out").items()}
    assert outcome.status == 0
    return texts


def test_team_names_stay_text_in_every_format(written):
    from markdown import markdown

    assert {
        row["team"] for row in json.loads(written["rankings.json"])["rankings"]["en"]["standings"]
    } == set(AWKWARD)
    teams = {row["Team"] for row in csv.DictReader(written["rankings.csv"].splitlines())}
    assert teams == set(AWKWARD) - {"=1+1"} | {"'=1+1"}
    for name in ("rankings.csv", "overview.csv", "pairs.csv", "left_out.csv"):
        assert not any(
            cell.startswith(("=", "@")) for row in csv.reader(written[name].splitlines()) for cell in row
        )
    assert len(written["pairs.csv"].splitlines()) == 1 + 6 * 15
    for page in (
        written["index.html"],
        *(markdown(written[name], extensions=["tables"]) for name in ("rankings.md", "overview.md")),
    ):
        assert "<b>" not in page
        assert "<td>[x]|*y*</td>" in page
        assert "<td>&lt;b&gt;</td>" in page or "<td>&#60;b&#62;</td>" in page
    assert r"a\_b\&c" in written["rankings.tex"]


def test_the_latex_compiles(written, program, tmp_path):
    assert "multiply" not in compiled(program("pdflatex"), tmp_path / "out")
    assert written["rankings.tex"].count(r"\toprule") == 6


@pytest.mark.parametrize("platform", ["codabench", "codalab"])
def test_the_real_runs_from_a_download(data, download, platform):
    folder = data / "semeval2017"
    runs = sorted(path.name for path in (folder / "runs").iterdir())
    name = codabench if platform == "codabench" else lambda number, user: f"{user} - {number} submission.zip"
    path = download({name(n, user): zipped(read(folder / "runs" / user)) for n, user in enumerate(runs, 1)})
    rankings = lexscore.rank(path, folder / "SemEval17-Task2").rankings

    official = {}
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        official.setdefault(row["dataset"], {})[row["run"]] = float(row["score"])
    datasets = dict(official)
    for key, cross, best in (("subtask1_global", False, 4), ("subtask2_global", True, 6)):
        scores = {
            r: sorted(v[r] for c, v in datasets.items() if r in v and ("-" in c) == cross) for r in runs
        }
        official[key] = {r: np.mean(values[-best:]) for r, values in scores.items() if values}
    assert set(rankings) == set(official)
    for key, scores in official.items():
        assert [s.team for s in rankings[key].standings] == sorted(scores, key=scores.get, reverse=True)
        assert {s.team: s.score.value for s in rankings[key].standings} == pytest.approx(scores, abs=1e-5)


def test_runs_of_one_file_name_go_by_their_folders(case):
    case("same-zip-name-in-rank")
    standings = lexscore.rank(["dbscan/answer.zip", "kmeans/answer.zip"], "ref").rankings["en"].standings
    assert [(s.run, round(s.score.value, 6)) for s in standings] == [
        ("dbscan", 0.902098),
        ("kmeans", 0.755245),
    ]


def test_a_file_name_that_is_not_utf8(cli, tmp_path):
    write(
        tmp_path / "runs",
        {os.fsdecode(b"caf\xe9.zip"): run(1), os.fsdecode(b"\xff.pdf"): "", "b.zip": run(2)},
    )
    assert cli("rank", "runs", "--ref", DEMO, "--out", "out").status == 0
    assert json.loads(read(tmp_path / "out")["rankings.json"])["left_out"][0]["run"] == "\\udcff.pdf"


def test_a_misnamed_file_costs_only_the_subtask_that_it_is_for(tmp_path):
    result = lexscore.rank(
        write(tmp_path / "run", {**noisy_files(["en", "de-es"]), "de-en.output.txt": "1"}), DEMO
    )
    assert (list(result.rankings), list(reasons(result))) == (["en"], [("run", 2)])


def test_an_older_download_whose_uploads_come_in_blocks(tmp_path):
    with zipfile.ZipFile(tmp_path / "bulk.zip", "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        for name, data in (("ID_7_run.zip", run(1)), ("ID_9_run.zip", run(2))):
            for start in range(0, len(data), 99):
                archive.writestr(name, data[start : start + 99])
    write(tmp_path, {"teams.csv": "account,team\nrun #7,A\n"})
    result = lexscore.rank(tmp_path / "bulk.zip", DEMO, teams=tmp_path / "teams.csv")
    assert {s.run: s.team for s in result.rankings["en"].standings} == {"run #7": "A", "run #9": ""}
    assert any("Read 2 uploads" in note for note in result.reminders)


def test_the_competitions_deadline_and_run_limit_apply(cli, download, tmp_path):
    text = (
        (ROOT / "competition.yaml")
        .read_text()
        .replace("semeval2017", "demo")
        .replace("max_submissions: 2", "max_submissions: 3")
    )
    ref = write(write(tmp_path, {"competition.yaml": text}) / "reference_data" / "demo", read(DEMO))
    days = ["2017-01-10", "2017-01-11", "2017-01-12", "2017-01-31", "2017-02-21"]
    path = download({codabench(n, "a", day=day): run(n) for n, day in enumerate(days, 1)})

    def statuses(**options):
        result = lexscore.rank(path, ref, **options)
        return {s.uploaded: s.status for s in result.rankings["en"].standings}, " ".join(result.reminders)

    found, notes = statuses()
    assert found == {**dict.fromkeys(days[1:4], ""), days[4]: "late"}
    assert "counted as in time: a #4." in notes
    assert "Read 5 uploads, dated 2017-01-10 to 2017-02-21" in notes
    assert statuses(deadline="none")[0] == dict.fromkeys(days[2:], "")
    assert statuses(deadline="2017-01-10 12:00:00")[0] == {days[0]: "", **dict.fromkeys(days[1:], "late")}
    later = download({codabench(1, "a", day="2026-05-05"): run(1)}, "later.zip")
    assert "--deadline none" in cli("rank", later, "--ref", ref).err


def test_the_overview_marks_the_best_and_fits_the_page(cli, program, package, tmp_path):
    package("matplotlib")
    made = {"the_best_system_of_all #101": (2, 0.54), "near": (1, 0.5), "poor": (1, 4), "base": (1, 0.1)}
    write(
        tmp_path / "runs",
        {f"{name}.zip": run(seed, LANGUAGE_PAIRS, noise) for name, (seed, noise) in made.items()},
    )
    write(tmp_path, {"teams.csv": "account,status\nbase,baseline\n"})
    assert cli("rank", "runs", "--ref", DEMO, "--teams", "teams.csv", "--out", "out", "--figures").status == 0
    files = read(tmp_path / "out")
    rows = list(csv.DictReader(files["overview.csv"].decode().splitlines()))
    assert [(row["Run"][:4], row["subtask2_global mark"]) for row in rows] == [
        ("the_", "best"),
        ("near", "tied"),
        ("poor", ""),
        ("base", ""),
    ]
    assert float(rows[2]["de-fa"]) == pytest.approx(
        harmonic(demo_gold("de-fa"), noisy("de-fa", 4, 1)), abs=1e-6
    )
    assert files["overview.tex"].count(rb"\textbf") == 11
    assert b"|  | Spearman |" in files["overview.md"]
    assert "Overfull" not in compiled(program("pdflatex"), tmp_path / "out")
    assert files["subtask2.pdf"].startswith(b"%PDF")
    cli("rank", "runs", "--ref", DEMO, "--out", "out")
    assert not (tmp_path / "out" / "subtask2.pdf").exists()


def test_the_item_that_all_runs_get_wrong_is_the_hardest():
    runs = {seed: {"en": np.concatenate([[-9], noisy("en", 0.3, seed)[1:]])} for seed in range(3)}
    assert lexscore.rank(runs, DEMO).rankings["en"].hardest[0][::2] == (("gift", "present"), 40)


def test_tables_lead_with_rank_and_team(cli, download, tmp_path):
    noises = {("alpha", 521): 0.3, ("alpha", 522): 0.4, ("beta2", 525): 1.5, ("gamma", 526): 0.1}
    path = download({codabench(n, user): run(n, noise=noise) for (user, n), noise in noises.items()})
    teams = "account,team,status,e-mail,affiliation\nbeta2,Beta Lab,,b@example.org,B\ngamma,Gamma,late,,\n"
    write(tmp_path, {"teams.csv": teams})
    outcome = cli("rank", path, "--ref", DEMO, "--before", DEMO, "--teams", "teams.csv", "--out", "out")
    files = {name: content.decode() for name, content in read(tmp_path / "out").items()}
    assert "not used, the columns: e-mail, affiliation" in outcome.err
    assert "| 3 | Beta Lab | #525 |" in files["overview.md"]
    assert ("| 2 | Beta Lab | 0." in files["teams.md"], "#52" in files["teams.md"]) == (True, False)
    assert "| late | Gamma | #526 |" in files["revision.md"]
    assert not any("beta2 #525</td>" in files[name] for name in ("index.html", "revision.html"))
    assert not any("example.org" in text for text in files.values())


def test_python_gives_what_the_command_writes(cli, tmp_path):
    write(tmp_path / "runs", {f"{n}.zip": run(n, LANGUAGES) for n in range(6)})
    printed = cli("rank", "runs", "--ref", DEMO, "--out", "command").out
    result = lexscore.rank("runs", DEMO)
    files = read(result.save("python"))
    assert files == read(tmp_path / "command")
    assert (result.to_latex(), result.to_markdown("rankings")) == (
        files["overview.tex"].decode(),
        files["rankings.md"].decode(),
    )
    assert "max-t" in result.to_latex()
    assert len(printed.splitlines()) < 30
    assert max(map(len, printed.splitlines())) <= 100
