"""Which part is scored, what may be published, and the release after the deadline."""

import hashlib
import io
import shutil

import numpy as np
import openpyxl
import pytest
import yaml

import lexscore
from tests.support import (
    end_evaluation,
    everything_in,
    harmonic,
    lines,
    listed,
    read,
    scored,
    unzipped,
    write,
    zipped,
)

GENERATOR = np.random.RandomState(0)
RATINGS = (GENERATOR.uniform(1, 4, (80, 1)) + GENERATOR.normal(0, 0.6, (80, 3))).clip(0, 5).round()
LONG = [
    [name, f"a{n}", f"b{n}", int(value)]
    for n, row in enumerate(RATINGS)
    for name, value in zip(["Ann", "Bo", "Cy"], row)
]
LONG_TEXT = lines(["rater,word1,word2,rating", *(",".join(map(str, row)) for row in LONG)])


@pytest.fixture
def live(cli, tmp_path):
    """A live competition, a run, and the run's score on each part."""
    write(tmp_path, {"en.csv": LONG_TEXT})
    assert cli("new", "t", "en.csv", "--live", 0.3, "--fillers", 20).status == 0
    gold = scored(tmp_path / "t", "en")
    run = {item: gold.get(item, 0) + GENERATOR.normal() for item in listed(tmp_path / "t", "en")}
    write(tmp_path, {"run.zip": zipped({"en.output.txt": lines(run.values())})})
    chosen = {
        tuple(line.split()[1:]) for line in read(tmp_path)["t/reference_data/live.tsv"].decode().splitlines()
    }
    parts = {"live": chosen, "final": set(gold) - chosen, "all": set(gold)}
    return {
        part: harmonic([gold[i] for i in items], [run[i] for i in items]) for part, items in parts.items()
    }


@pytest.mark.parametrize("ref", ["t", "t/competition.yaml", "t/reference_data", "outer"])
def test_score_and_rank_use_the_final_part_wherever_ref_points(cli, live, tmp_path, ref):
    shutil.copytree(tmp_path / "t/reference_data", tmp_path / "outer/a/copy")
    printed = cli("score", "run.zip", "--ref", ref).out
    assert f"{live['final']:.6f}" in printed
    assert "Scored on the final part: 56 of 80 items" in printed
    assert "|part:final|" in printed
    [standing] = lexscore.rank("run.zip", ref).rankings["en"].standings
    assert (standing.score.value, standing.live.score) == pytest.approx((live["final"], live["live"]))
    assert {
        part: lexscore.score("run.zip", ref, part=part).scores["en_score"] for part in live
    } == pytest.approx(live)


@pytest.mark.parametrize(
    "command", ["score run.zip --ref t", "rank run.zip --ref t/reference_data", "bundle t", "revise t en.csv"]
)
def test_a_lost_list_of_live_items_is_refused(cli, live, tmp_path, command):
    (tmp_path / "t/reference_data/live.tsv").unlink()
    outcome = cli(*command.split())
    assert (outcome.status, "live.tsv" in outcome.err) == (2, True)


def test_all_that_rank_writes_may_be_published(cli, live, tmp_path):
    day = yaml.safe_load(read(tmp_path)["t/competition.yaml"])["phases"][0]["end"][:10]
    uploads = {
        f"{n}_{name}_PhaseId1_{day}_10-00_run.zip": read(tmp_path)["run.zip"]
        for n, name in enumerate("xy", 1)
    }
    write(tmp_path, {"bulk.zip": zipped(uploads)})
    outcome = cli("rank", "bulk.zip", "--ref", "t", "--out", "t/results", "--private", "mine")
    public, private = (everything_in(read(tmp_path / name)).decode() for name in ("t/results", "mine"))
    for phrase in ("Identical predictions", "Check their hours", "Compare that with"):
        assert (phrase in outcome.err, phrase in " ".join(private.split()), phrase in public) == (
            True,
            True,
            False,
        )
    assert "Gold rank" in private
    assert not any(f"{a} / {b}" in public for a, b in listed(tmp_path / "t", "en"))
    assert "cannot be inside" in cli("rank", "bulk.zip", "--ref", "t", "--out", "x", "--private", "x/y").err


def test_many_uploads_give_a_team_only_its_counted_runs(cli, live, tmp_path):
    phase = yaml.safe_load(read(tmp_path)["t/competition.yaml"])["phases"][0]
    assert (phase["max_submissions"], phase["runs_counted"]) == (100, 2)
    uploads = {
        f"{n}_x_PhaseId1_{phase['start'][:10]}_10-{n:02}_run.zip": zipped(
            {"en.output.txt": lines(GENERATOR.rand(100))}
        )
        for n in range(1, 21)
    }
    ranking = lexscore.rank(write(tmp_path, {"bulk.zip": zipped(uploads)}) / "bulk.zip", "t").rankings["en"]
    assert {standing.run for standing in ranking.standings} == {"x #19", "x #20"}
    cli("bundle", "t")
    files = unzipped(read(tmp_path / "t/dist")["t-subtask1-codabench.zip"])
    assert b"runs_counted" not in files["competition.yaml"]
    for text in (files["overview.md"], unzipped(files["starting_kit_0.zip"])["README.md"]):
        assert b"100 uploads, 5 a day, of which the ranking counts a team's last 2 valid runs" in text


def test_own_gold_under_a_built_in_name_is_secret(cli, tmp_path):
    write(tmp_path, {"en.csv": LONG_TEXT})
    cli("new", "semeval2017", "en.csv")
    assert "secret until it has ended" in cli("bundle", "semeval2017", "--reveal").err


def workbook(rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("long.csv", LONG_TEXT),
        (
            "export.tsv",
            lines(f"2026-01-01\t{who}\tapproved\tweb\ten\tx\t{a}\t{b}\t{v}" for who, a, b, v in LONG),
        ),
        ("wide.csv", lines(f"a{n},b{n},{','.join(map(str, row))}" for n, row in enumerate(RATINGS))),
        ("long.xlsx", workbook(LONG)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_the_raters_own_table_is_a_leak(cli, live, tmp_path, name, content):
    text = read(tmp_path)["t/competition.yaml"].decode()
    write(
        tmp_path / "t",
        {
            name: content,
            "competition.yaml": text.replace("  runs_counted", f"  public_data: {name}\n  runs_counted"),
        },
    )
    assert f"public_data: {name} holds the secret test gold of en" in cli("bundle", "t").err


def test_a_raters_table_is_found_without_the_stored_ratings_and_a_baseline_is_not(cli, case, tmp_path):
    case("raters-table-public")
    cli("new", "t", "en=slider.csv")
    (tmp_path / "t/reference_data/en.test.ratings.tsv").unlink()
    text = (
        read(tmp_path)["t/competition.yaml"]
        .decode()
        .replace("  max_submissions:", "  public_data: x.csv\n  max_submissions:")
    )
    write(tmp_path / "t", {"competition.yaml": text, "x.csv": read(tmp_path)["slider.csv"]})
    assert "holds the secret test gold of en" in cli("bundle", "t").err
    write(
        tmp_path / "t",
        {
            "x.csv": lines(
                f"{a},{b},{v + GENERATOR.normal(0, 1.5):.2f}"
                for (a, b), v in scored(tmp_path / "t", "en").items()
            )
        },
    )
    assert cli("bundle", "t").status == 0


def test_the_release_gives_the_papers_number_and_names_nobody(cli, live, tmp_path):
    write(
        tmp_path,
        {
            "fixed.csv": LONG_TEXT.replace("a0,b0", "x,y")
            .replace("Ann,x,y", "Ann,a0,b0")
            .replace("Bo,x,y", "Bo,a0,b0")
        },
    )
    assert cli("revise", "t", "fixed.csv", "--drop", "word1=x", "--absent", "withdraw").status == 0
    end_evaluation(tmp_path / "t")
    assert cli("bundle", "t", "--reveal").status == 0
    files = unzipped(read(tmp_path / "t/dist")["t-released.zip"])
    assert not any(name in everything_in(files) for name in (b"Ann", b"Cy"))
    sums = dict(line.split()[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    rows = [line.split("\t") for line in files["tables/en.test.tsv"].decode().splitlines()]
    assert rows[0] == ["word1", "word2", "gold", "part"]
    assert {(a, b): float(gold) for a, b, gold, _ in rows[1:]} == scored(tmp_path / "t", "en")
    assert files["tables/en.test.ratings.tsv"].count(b"\n") == 1 + 239
    assert f"a5\tb5\t2\t{RATINGS[5, 1]}\n".encode() in files["tables/en.test.ratings.tsv"]

    paper, released = (lexscore.score("run.zip", ref) for ref in ("t", "t/dist/t-released.zip"))
    assert released.datasets["en"].score == paper.datasets["en"].score
    assert released.signature == f"{paper.signature}|released:yes|official:yes"
    tampered = lines(line + "1" for line in files["en.test.gold.txt"].decode().splitlines())
    write(tmp_path / "edited", {**files, "en.test.gold.txt": tampered})
    assert lexscore.score("run.zip", "edited").signature.endswith("official:no")
