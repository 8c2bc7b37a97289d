from datetime import datetime, timezone

import numpy as np
import pytest
import yaml
from scipy import stats

import lexscore
from lexscore.organise.dry_run import Rehearsal
from lexscore.reading.ratings import read_ratings
from tests.support import harmonic, lines, read, unzipped, write, zipped

RANDOM = np.random.RandomState(0)
RATINGS = np.clip(np.linspace(10, 1, 60)[:, None] + RANDOM.normal(0, 1.5, (60, 20)), 1, 10).round(1)
RATINGS[RANDOM.uniform(size=RATINGS.shape) < 0.1] = np.nan
PAIRS = [(f"blå {n}", f"ord{n}") for n in range(60)]
MEANS = dict(zip(PAIRS, np.nanmean(RATINGS, axis=1).round(10)))
ROWS = [
    [str(n), *pair, *("" if np.isnan(r) else f"{r:g}" for r in row)]
    for n, (pair, row) in enumerate(zip(PAIRS, RATINGS))
]
HEADER = ["ID", "word 1", "word 2", *(f"rater {n}" for n in range(20))]
SHEET = lines(",".join(row) for row in [HEADER, *ROWS])


def listed(data):
    return [tuple(line.split("\t")) for line in data.decode().splitlines()]


def test_from_twenty_raters_to_a_scored_submission(cli, evaluate, tmp_path):
    write(tmp_path, {"no.csv": SHEET.replace(",", ";").replace(".", ",").encode("utf-8-sig")})
    created = cli("new", "norsk", "no.csv", "--fillers", 200, "--run-limit", 3)
    assert "Each against the rest" in created.out
    assert cli("bundle", "norsk/competition.yaml").status == 0
    assert cli("bundle", "norsk/competition.yaml", "--reveal").status == 0
    built = read(tmp_path / "norsk" / "dist")

    files = unzipped(built["norsk-subtask1-codabench.zip"])
    [phase] = yaml.safe_load(files["competition.yaml"])["phases"]
    assert phase["start"] > datetime.now(timezone.utc).strftime("%Y-%m-%d %H")
    assert phase["max_submissions"] == 3
    public = listed(unzipped(files[phase["public_data"]])["no.test.data.txt"])
    assert len(set(public)) == 260
    assert abs(stats.spearmanr([public.index(pair) for pair in PAIRS], list(MEANS.values()))[0]) < 0.7
    seed = (tmp_path / "norsk/reference_data/seed.txt").read_bytes().strip()
    assert not any(
        seed in inner for name in files if name.endswith(".zip") for inner in unzipped(files[name]).values()
    )

    answer = {pair: MEANS.get(pair, 5) + RANDOM.normal() for pair in public}
    run = {"no.output.txt": lines(answer.values())}
    assert Rehearsal(built["norsk-subtask1-codalab.zip"], "codalab").submit(0, zipped(run)).scores == {
        "subtask1_rank_key": -2
    }
    scores = evaluate(run, unzipped(built["norsk-subtask1-test-revealed.zip"])).scores
    assert scores["no_score"] == pytest.approx(
        harmonic(list(MEANS.values()), [answer[p] for p in PAIRS]), abs=1e-6
    )


def test_no_message_shows_which_pairs_count(cli, evaluate, tmp_path):
    write(tmp_path, {"x.csv": SHEET, "more.tsv": lines(f"a{n}\tb" for n in range(40))})
    cli("new", "task", "x.csv", "--filler-list", "more.tsv")
    ref = read(tmp_path / "task" / "reference_data")
    public = listed(ref["x.test.data.txt"])
    other_gold = {**ref, "x.test.gold.txt": lines(f"{a}\t{b}\t{len(a)}" for a, b in public[:60])}
    for kept in (public, public[5:], PAIRS):
        run = {"x.output.txt": lines(f"{a}\t{b}\t{len(a)}" for a, b in kept)}
        outcome = evaluate(run, ref, "feedback: blind")
        assert outcome.status == (0 if kept == public else 1)
        assert outcome == evaluate(run, other_gold, "feedback: blind")


def test_options_and_a_practice_phase(cli, tmp_path):
    write(tmp_path, {"a.csv": SHEET, "b.csv": SHEET, "trial.csv": "x,y,1\nx,z,2\ny,z,4\n"})
    options = ["--metric", "spearman", "--best", 1, "--title", "Costs $1 or $2: <b>"]
    assert (
        cli("new", "t", "en=a.csv", "en-de=b.csv", "--trial", "trial.csv", "trial.csv", *options).status == 0
    )
    competition = yaml.safe_load((tmp_path / "t/competition.yaml").read_text())
    assert [task["feedback"] for task in competition["tasks"]] == ["full", "blind"]
    assert cli("bundle", "t").status == 0
    assert "<b>" not in (tmp_path / "t/pages/overview.md").read_text()
    public = listed((tmp_path / "t/reference_data/en.test.data.txt").read_bytes())
    scores = lexscore.score({"en": [np.exp(MEANS[pair]) for pair in public]}, "t/reference_data").scores
    assert scores == pytest.approx(
        dict.fromkeys(["subtask1_global", "subtask1_rank_key", "en_score", "en_spearman"], 1)
    )


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["taken", "a.csv"], "never overwritten"),
        (["t", "a.csv", "--trial", "a.csv"], "test items too"),
        (["t", "a.csv", "--fillers", 99_999], "only 3,540 new pairs"),
        (["t", "a.csv", "--metric", "accuracy"], "0 or 1"),
        (["t", "a.csv", "--best", 2], "more than the number of tables"),
        (["t", "a.csv", "a.csv"], "same code"),
        (["t", "absent.csv"], "absent.csv"),
    ],
)
def test_a_refusal_changes_nothing(cli, tmp_path, arguments, phrase):
    before = read(write(tmp_path, {"a.csv": SHEET, "taken/notes.txt": "mine"}))
    outcome = cli("new", *arguments)
    assert outcome.status == 2
    assert phrase in outcome.err
    assert read(tmp_path) == before


SMALL = "w1,w2,a,b\ncat,dog,1,2\nice cream,cake,3.5,\ninfinity,nan,,0\nsun,sea,1,1\n"
FORMS = {
    "plain": SMALL,
    "no header": SMALL.partition("\n")[2],
    "title and gaps": "Ratings, March,,\n,,,\n" + SMALL.replace("\nsun", "\n,,,\nsun") + ",,,\n",
    "numbered raters": SMALL.replace("a,b", "1,2", 1),
    "raters' own numbers": SMALL.replace("w1,w2,a,b", "palabra 1,palabra 2,104,17"),
    "marks for missing": SMALL.replace("3.5,", "3.5,N/A").replace(",,", ",-,"),
    "unicode text": SMALL.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "quoted decimal commas": SMALL.replace("3.5", '"3,5"'),
    "header on two lines": SMALL.replace(",a,", ',"rater\na",'),
    "pandas index": lines(f"{n - 1 if n else ''},{row}" for n, row in enumerate(SMALL.splitlines())),
    "summary columns": "w1,w2,POS,mean,SD,a,b,comment\ncat,dog,N,1.5,.5,1,2,ok\n"
    "ice cream,cake,N,3.5,0,3.5\ninfinity,nan,N,0,0,,0\nsun,sea,N,1,0,1,1\n",
    "score and spread": "w1,w2,score,sd\n"
    "cat,dog,1.5,9\nice cream,cake,3.5,9\ninfinity,nan,0,9\nsun,sea,1,9\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_tables_as_spreadsheets_save_them(tmp_path, form):
    ratings = read_ratings(write(tmp_path, {"t.csv": FORMS[form]}) / "t.csv")
    assert ratings.items == [("cat", "dog"), ("ice cream", "cake"), ("infinity", "nan"), ("sun", "sea")]
    assert ratings.means.tolist() == [1.5, 3.5, 0, 1]


@pytest.mark.parametrize(
    ("table", "phrase"),
    [
        (SMALL + "cat,dog,2,2\n", "Merge it with line 2"),
        (SMALL + "a,b,,\n", ":6: found .* no rating"),
        (SMALL.replace("1,2", ","), ":2: found .* no rating"),
        (SMALL + "Average,,2,2\n", "a word is missing"),
        ("word,score\na,1\nb,2\nc,4\nTotal,7\n", "sums up"),
        ("first,second,1,2,3\n" + lines(f"a{n},b,1,1,{n}" for n in range(4)), "header or ratings"),
        (SMALL + "a,b,01-Mar,2\n", ':6: found "01-Mar"'),
        (SMALL + "a,b,1,5,2\n", "more cells than the header"),
        (SMALL.replace(",", ",x,", 1).replace("\n", ",x\n"), "--columns"),
        (SMALL.replace("cat", "café").encode("cp1252"), "UTF-8"),
    ],
)
def test_a_faulty_table_names_the_cause(tmp_path, table, phrase):
    with pytest.raises(lexscore.LexscoreError, match=phrase):
        read_ratings(write(tmp_path, {"t.csv": table}) / "t.csv")


@pytest.mark.parametrize(
    ("header", "row", "phrase"),
    [
        ("similarity,annotators", lambda n: f"{n / 4},{8 + n % 3}", "similarity is not the mean"),
        ("Anna,Ben,Mittelwert", lambda n: f"{n},{n + n % 3},{n + n % 3 / 2}", "Mittelwert is the mean"),
        ("moyenne,écart-type", lambda n: f"{n / 4},{n % 2}", "hardly agrees"),
        ("r1,r2", lambda n: f"{n % 5},{-99 if n == 7 else n % 5}", ":9: found -99"),
    ],
)
def test_what_looks_like_no_rating_is_refused_until_it_is_named(tmp_path, header, row, phrase):
    path = (
        write(tmp_path, {"t.csv": lines([f"w1,w2,{header}", *(f"a{n},b,{row(n)}" for n in range(20))])})
        / "t.csv"
    )
    with pytest.raises(lexscore.LexscoreError, match=phrase):
        read_ratings(path)
    first = [float(row(n).split(",")[0]) for n in range(20)]
    assert read_ratings(path, header.split(",")[:1]).means.tolist() == first


def test_columns_can_be_named(tmp_path):
    ratings = read_ratings(write(tmp_path, {"t.csv": FORMS["summary columns"]}) / "t.csv", ["w2", "mean"])
    assert (ratings.items[0], ratings.means[0]) == (("dog",), 1.5)


def test_the_real_graded_ratings_of_single_words(cli, data, tmp_path):
    table = data / "change" / "graded-ratings.tsv"
    assert "for substance, average is not the mean" in cli("new", "graded", table).err
    rows = [line.split("\t") for line in table.read_text().splitlines()[1:]]
    write(tmp_path, {"first-rater.txt": lines(f"{row[0]}\t{row[1]}" for row in rows)})
    expected = stats.spearmanr([int(row[1]) for row in rows], [sum(map(int, row[1:6])) for row in rows])[0]
    assert lexscore.score("first-rater.txt", "graded/reference_data").scores[
        "subtask1_global"
    ] == pytest.approx(expected)
    assert cli("bundle", "graded").status == 0
