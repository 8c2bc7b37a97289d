from datetime import datetime, timezone

import numpy as np
import pytest
import yaml
from scipy import stats

import lexscore
from lexscore.competition.bundle.dry_run import Rehearsal
from tests.support import end_evaluation, harmonic, lines, read, unzipped, write, zipped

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
    assert "Rater against rest, Spearman" in created.out
    assert cli("bundle", "norsk/competition.yaml").status == 0
    end_evaluation(tmp_path / "norsk")
    assert cli("bundle", "norsk/competition.yaml", "--reveal").status == 0
    built = read(tmp_path / "norsk" / "dist")

    files = unzipped(built["norsk-subtask1-codabench.zip"])
    phase, _ = yaml.safe_load(files["competition.yaml"])["phases"]
    assert phase["start"] > datetime.now(timezone.utc).strftime("%Y-%m-%d %H")
    assert phase["max_submissions"] == 3
    public = listed(unzipped(files[phase["public_data"]])["no.test.data.txt"])
    assert len(set(public)) == 260
    assert abs(stats.spearmanr([public.index(pair) for pair in PAIRS], list(MEANS.values()))[0]) < 0.7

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
    options = ["--metric", "spearman", "--best", 1, "--group-by", "none", "--title", "Costs $1 or $2: <b>"]
    assert (
        cli("new", "t", "en=a.csv", "en-de=b.csv", "--trial", "trial.csv", "trial.csv", *options).status == 0
    )
    competition = yaml.safe_load((tmp_path / "t/competition.yaml").read_text())
    assert [task["feedback"] for task in competition["tasks"]] == ["full", "blind", "scores"]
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


def test_the_same_items_give_the_same_list_whatever_their_values_and_order(cli, tmp_path):
    rows = [f"{a},{b},{value}" for (a, b), value in MEANS.items()]
    other = [f"{a},{b},{len(a) - value}" for (a, b), value in sorted(MEANS.items())]
    write(tmp_path, {"first.csv": lines(rows), "second.csv": lines(other)})
    for name in ("first", "second"):
        assert cli("new", name, f"x={name}.csv", "--fillers", 240).status == 0
    first, second = (
        listed(read(tmp_path / name)["reference_data/x.test.data.txt"]) for name in ("first", "second")
    )
    assert first == second
    assert stats.kstest([first.index(pair) / 300 for pair in PAIRS], "uniform").pvalue > 0.01


def test_a_repeat_does_not_tell_a_rated_pair_from_a_filler(cli, tmp_path):
    write(tmp_path, {"x.csv": lines(f"{a},{b},{n}" for n, (a, b) in enumerate(PAIRS + PAIRS[:6]))})
    cli("new", "t", "x.csv", "--fillers", 220)
    public = listed(read(tmp_path / "t")["reference_data/x.test.data.txt"])
    repeated = {pair for pair in public if public.count(pair) > 1}
    assert (len(public), len(repeated & set(PAIRS)), len(repeated - set(PAIRS))) == (286, 6, 20)
    run = {pair: PAIRS.index(pair) if pair in PAIRS else 0 for pair in public}
    expected = harmonic(range(66), [*range(60), *range(6)])
    assert lexscore.score({"x": run}, "t/reference_data").scores["x_score"] == pytest.approx(expected)


def test_a_shared_pair_leaves_the_trial_set(cli, case, tmp_path):
    case("trial-shares-one-pair")
    outcome = cli("new", "out", "en=test.tsv", "--trial", "en=trial.tsv")
    assert "left out of the public trial set for being in the test data, 1 item" in outcome.err
    test, trial = (
        set(listed(read(tmp_path / "out")[f"reference_data/en.{s}.data.txt"])) for s in ("test", "trial")
    )
    assert trial == {row[:2] for row in listed(read(tmp_path)["trial.tsv"])} - test
    assert cli("bundle", "out").status == 0


def test_no_dataset_leaks_through_anothers_trial_data(cli, tmp_path):
    def table(stem, form="{0}{1} x,y{1},{1}"):
        return lines(form.format(stem, n) for n in range(5))

    write(
        tmp_path,
        {
            "A.csv": table("a"),
            "B.csv": table("b"),
            "C.csv": table("c"),
            "respelled.csv": table("a", "Y{1},A{1}_X,{1}"),
        },
    )
    for trial in (["b=A.csv", "a=B.csv"], ["a=C.csv", "b=respelled.csv"]):
        assert (
            "test items too"
            in cli("new", "x", "a=A.csv", "b=B.csv", "--group-by", "none", "--trial", *trial).err
        )
    assert (
        cli("new", "x", "a=A.csv", "b=B.csv", "--group-by", "none", "--trial", "C.csv", "C.csv").status == 0
    )
    write(tmp_path, {"x/reference_data/b.trial.data.txt": table("a", "Y{1}\tA{1} X")})
    assert (
        "tasks[0].reference_data: trial gold is public, but these are test items too: Y0 A0 X"
        in cli("bundle", "x").err
    )


def test_a_number_within_a_term_is_no_leak(cli, tmp_path):
    write(tmp_path, {"card.tsv": lines(["1/4\tquarter\t4", *(f"a{n}\tb\t{n % 4}.5" for n in range(9))])})
    cli("new", "t", "card.tsv")
    assert cli("bundle", "t").status == 0
    write(tmp_path, {"t/pages/data.md": "For example:\n\n1/4, Quarter, 4\n"})
    assert "holds the secret test gold of card, on line 3" in cli("bundle", "t").err


def test_only_a_typed_code_names_two_languages(cli, tmp_path):
    write(tmp_path, {"ws-sim.csv": SHEET, "de-it.csv": SHEET})
    cli("new", "t", "ws-sim.csv", "de-it.csv", "en-de=de-it.csv", "--group-by", "none")
    datasets = yaml.safe_load(read(tmp_path)["t/reference_data/task.yaml"])["subtasks"][0]["datasets"]
    assert {code: d.get("languages") for code, d in datasets.items()} == {
        "ws-sim": None,
        "de-it": None,
        "en-de": ["en", "de"],
    }
