"""Built-in metrics against their libraries, a new entry in every command, and an organiser's own."""

import csv
import json
import shutil

import numpy as np
import pytest
import yaml

import evaluate as entry_point
import lexscore
from lexscore.competition.bundle.dry_run import Rehearsal
from lexscore_scorer import bootstrap
from lexscore_scorer.metrics import METRICS
from tests.support import PROGRAM, ROOT, end_evaluation, lines, python, read, spelled, unzipped, write, zipped

WORDS = [spelled(number) for number in range(30)]
GOLD = [1 + number * 7 % 4 for number in range(30)]


@pytest.fixture(scope="module")
def oracles(package):
    sklearn, alpha = package("sklearn.metrics"), package("krippendorff").alpha
    return {
        "alpha": lambda gold, system: alpha([gold, system], level_of_measurement="ordinal"),
        "accuracy": sklearn.accuracy_score,
        "f1": sklearn.f1_score,
        "macro_f1": lambda gold, system: sklearn.f1_score(gold, system, average="macro"),
        "mae": sklearn.mean_absolute_error,
        "mse": sklearn.mean_squared_error,
        "rmse": sklearn.root_mean_squared_error,
        "r2": sklearn.r2_score,
    }


def assert_equals_the_oracle(name, oracle, gold, systems, rows):
    metric, counts = METRICS[name], bootstrap.counted(next(bootstrap.draws("", rows.max() + 1, 8))[1])
    for system, resampled in zip(systems, metric.fast(gold, systems, rows)(counts)):
        assert metric.function(gold, system) == pytest.approx(oracle(gold, system), abs=1e-9)
        expected = [oracle(np.repeat(gold, times), np.repeat(system, times)) for times in counts[rows].T]
        assert resampled == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", ["alpha", "accuracy", "f1", "macro_f1", "mae", "mse", "rmse", "r2"])
@pytest.mark.parametrize("seed", range(3))
def test_a_metric_equals_its_library_in_every_resample(oracles, name, seed):
    random = np.random.RandomState(seed)
    labels = [0.0, 1.0] if name == "f1" else [-1.0, 0.0, 2.0, 3.0, 7.0]
    gold = random.choice(labels[:4], 60)
    systems = [np.where(random.rand(60) < share, gold, random.choice(labels, 60)) for share in (0.2, 0.9)]
    assert_equals_the_oracle(name, oracles[name], gold, systems, random.permutation(60) // 3)


@pytest.mark.parametrize(
    ("language", "alpha", "macro_f1"), [("english", 0.326521, 0.334824), ("chinese", -0.086340, 0.202944)]
)
def test_comedi(oracles, published, language, alpha, macro_f1):
    def rows(path):
        return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))

    labels = rows(published / f"comedi/subtask1/test/{language}/labels.tsv")
    run = rows(published / f"comedi/runs/subtask1/{language}.tsv")
    answer = {(row["identifier1"], row["identifier2"]): float(row["prediction"]) for row in run}
    gold = np.array([float(row["median_cleaned"]) for row in labels])
    system = np.array([answer[row["identifier1"], row["identifier2"]] for row in labels])
    groups = np.unique([row["lemma"] for row in labels], return_inverse=True)[1]
    for name in ("alpha", "macro_f1", "mae", "rmse"):
        assert_equals_the_oracle(name, oracles[name], gold, [system], groups)
    found = [METRICS[name].function(gold, system) for name in ("alpha", "macro_f1")]
    assert found == pytest.approx([alpha, macro_f1], abs=1e-6)


def answers(values, code="en"):
    return {f"{code}.output.txt": lines(f"{word}\t{value}" for word, value in zip(WORDS, values))}


@pytest.fixture
def new(cli, tmp_path):
    """Makes the competition `t`. Each word has two ratings, a step above and below its gold."""

    def make(*options, code=""):
        rows = (f"{word},{value - 1},{value + 1}" for word, value in zip(WORDS, GOLD))
        write(tmp_path, {"en.csv": lines(["word,r1,r2", *rows]), "own.py": code})
        return cli("new", "t", "en.csv", *options)

    return make


def on_the_platform(cli, tmp_path, files, platform="codabench"):
    """In the phase that shows scores."""
    end_evaluation(tmp_path / "t")
    built = cli("bundle", "t")
    assert built.status == 0, built.err
    return Rehearsal((tmp_path / f"t/dist/t-subtask1-{platform}.zip").read_bytes(), platform).submit(
        1, zipped(files)
    )


def test_labels_are_the_whole_numbers_of_the_scale(new, cli, tmp_path):
    assert "State the lowest and the highest label with --scale" in new("--metric", "alpha").err
    assert "f1 is for the labels 0 and 1" in new("--metric", "f1", "--scale", 0, 5).err
    assert new("--metric", "alpha", "--also", "macro_f1", "mae", "--scale", 0, 5).status == 0
    for wrong in (2.5, 6, "T"):
        outcome = cli("check", write(tmp_path / "run", answers([wrong, *GOLD[1:]])), "--ref", "t")
        assert (outcome.status, "expected a whole number from 0 to 5" in outcome.err) == (1, True)
    scores = on_the_platform(cli, tmp_path, answers([GOLD[0] + 3, *GOLD[1:]])).scores
    assert set(scores) == {
        "subtask1_global",
        "subtask1_rank_key",
        "en_score",
        "en_alpha",
        "en_macro_f1",
        "en_mae",
    }
    assert scores["en_mae"] == 0.1


def test_the_baseline_of_labels_is_the_majority(cli, tmp_path):
    rows = (f"{word},{number < 9}" for number, word in enumerate(WORDS))
    write(tmp_path, {"en.csv": lines(["word,label", *rows]), **answers([1, 0] * 15)})
    cli("new", "t", "en.csv")
    outcome = cli("score", "en.output.txt", "--ref", "t", "--html", "page.html")
    assert lexscore.score("en.output.txt", "t").datasets["en"].beside == {"Majority's accuracy": 0.7}
    assert "changed" not in outcome.out + (tmp_path / "page.html").read_text()


def test_lower_is_better_in_ranks_marks_and_the_best_datasets(cli, tmp_path):
    write(tmp_path, {"en.csv": lines(["word,score", *(f"{w},{v}" for w, v in zip(WORDS, GOLD))])})
    cli("new", "t", "en=en.csv", "de=en.csv", "--group-by", "row", "--metric", "mae", "--best", 1)

    def off_by(error):
        return {word: value + error * (1 + n % 2) / 1.5 for n, (word, value) in enumerate(zip(WORDS, GOLD))}

    runs = {"far": {"en": off_by(2), "de": off_by(3)}, "near": {"en": off_by(9), "de": off_by(0.1)}}
    result = lexscore.rank(runs, "t")
    standings = result.rankings["subtask1_global"].standings
    assert [(s.run, s.rank, s.rank_range) for s in standings] == [("near", 1, (1, 1)), ("far", 2, (2, 2))]
    assert [s.score.value for s in standings] == pytest.approx([0.1, 2])
    assert all(s.score.low < s.score.value < s.score.high for s in standings)
    assert "| 1 | near | **0.100** | 9.000 | **0.100** |" in result.to_markdown()
    assert "lower is better" in result.to_markdown()


@pytest.mark.parametrize("platform", ["codabench", "codalab"])
def test_both_boards_put_low_errors_first_and_no_score_last(new, cli, tmp_path, platform):
    new("--metric", "rmse", "--also", "pearson")
    assert on_the_platform(cli, tmp_path, answers(np.add(GOLD, 5)), platform).scores["subtask1_rank_key"] == 5
    bundle = (tmp_path / f"t/dist/t-subtask1-{platform}.zip").read_bytes()
    assert Rehearsal(bundle, platform).submit(0).scores == {"subtask1_rank_key": 1e9}
    settings = yaml.safe_load(unzipped(bundle)["competition.yaml"])
    if platform == "codabench":
        sortings = {column["key"]: column["sorting"] for column in settings["leaderboards"][0]["columns"]}
    else:
        sortings = {key: column["sort"] for key, column in settings["leaderboard"]["columns"].items()}
    assert sortings == {"en_score": "asc", "en_pearson": "desc", "subtask1_rank_key": "asc"}


def test_the_ceiling_is_in_the_tasks_own_metric(new):
    new("--metric", "mae")
    assert lexscore.rank({"a": {"en": dict(zip(WORDS, GOLD))}}, "t").rankings["en"].ceiling["score"] == 2


def test_one_group_gives_no_interval_and_no_verdict(cli, tmp_path):
    write(tmp_path, {"en.csv": lines(["word,score,topic", *(f"{w},{v},x" for w, v in zip(WORDS, GOLD))])})
    cli("new", "t", "en.csv", "--group-by", "topic")
    result = lexscore.rank(
        {"a": {"en": dict(zip(WORDS, GOLD))}, "b": {"en": dict(zip(WORDS, range(30)))}}, "t"
    )
    [pair] = result.rankings["en"].pairs
    assert (pair.p, pair.significant, result.rankings["en"].standings[0].score.interval) == (1, False, None)
    assert not any(b"nan" in data for name, data in read(result.save("out")).items())


@pytest.mark.slow
def test_one_entry_is_a_metric_in_every_command(tmp_path):
    for name in ("scoring_program", "toolkit"):
        shutil.copytree(ROOT / name, tmp_path / name)
    metrics = tmp_path / "scoring_program/lexscore_scorer/metrics.py"
    entry = 'Metric("gap", "Gap", "the gap", lambda g, s: abs((g - s).mean()), lower_is_better=True),'
    metrics.write_text(metrics.read_text().replace("_ENTRIES = [", f"_ENTRIES = [{entry}"))
    pairs = [(f"{word},{word}x", value) for word, value in zip(WORDS, GOLD)]
    write(
        tmp_path, {"en.csv": lines(["word1,word2,r1,r2", *(f"{pair},{v - 1},{v + 1}" for pair, v in pairs)])}
    )
    write(tmp_path, {f"runs/{n}.csv": lines(f"{pair},{v + n * v / 2}" for pair, v in pairs) for n in (1, 2)})

    def run(*arguments):
        sources = f"{tmp_path / 'scoring_program'}:{tmp_path / 'toolkit'}"
        done = python("-m", "lexscore", *arguments, cwd=tmp_path, path=sources)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("new", "t", "en.csv", "--metric", "gap")
    end_evaluation(tmp_path / "t")
    run("bundle", "t")
    bundle = (tmp_path / "t/dist/t-subtask1-codabench.zip").read_bytes()
    assert b"the gap, where lower is better" in unzipped(bundle)["evaluation.md"]
    outcome = Rehearsal(bundle, "codabench").submit(
        1, zipped({"en.output.txt": read(tmp_path / "runs")["1.csv"]})
    )
    assert outcome.scores["en_gap"] == pytest.approx(np.mean(GOLD) / 2, abs=1e-6)
    assert "95% interval" in run("score", "runs/1.csv", "--ref", "t")
    ranking = json.loads(run("rank", "runs", "--ref", "t", "--format", "json"))["rankings"]["en"]
    assert ([s["run"] for s in ranking["standings"]], ranking["ceiling"]["score"]) == (["1", "2"], 2)
    assert ranking["pairs"][0]["significant"]
    compared = run(
        "compare",
        "scores:runs/2.csv",
        "scores:runs/1.csv",
        "--on",
        "en.csv",
        "--metric",
        "gap",
        "--format",
        "json",
    )
    assert [(row["model"], row["best"]) for row in json.loads(compared)["rows"]] == [
        ("1", True),
        ("2", False),
    ]


def test_compare_refuses_errors_of_cosines_and_reports_what_is_asked(cli):
    vectors, ratings = ROOT / "examples/vectors.txt", ROOT / "examples/ratings.csv"
    assert "on the scale of the gold" in cli("compare", vectors, "--on", ratings, "--metric", "mae").err
    [row] = lexscore.compare(vectors, ratings, also="pearson").rows()
    assert row["pearson"] == lexscore.compare(vectors, ratings, metric="pearson").rows()[0]["score"]


BIAS = '''
def bias(gold, system):
    """How far the answers are <b>above</b> the gold."""
    gold.sort()
    print(gold)
    if system[0] == 13:
        raise KeyError(f"secret {gold}")
    return None if system[0] == 12 else abs((system - gold).mean())
'''
SPREAD = "def spread(gold, system, ratings): return (ratings.max(1) - ratings.min(1) + system).mean()"


@pytest.mark.slow
def test_an_own_metric_in_score_rank_the_kit_and_the_pages(new, cli, tmp_path):
    trial = lines(["word,score", *(f"x{word},{value}" for word, value in zip(WORDS, GOLD))])
    write(tmp_path, {"trial.csv": trial, "run/en.output.txt": trial})
    assert new("--metric", "own.py:bias", "--lower-is-better", "--trial", "trial.csv", code=BIAS).status == 0
    (tmp_path / "own.py").unlink()
    runs = {
        name: {"en": dict(zip(WORDS, np.add(GOLD, shift)))} for name, shift in (("far", 3), ("near", 0.5))
    }
    result = lexscore.rank({**runs, "undefined": {"en": dict.fromkeys(WORDS, 12)}}, "t")
    assert [(s.run, s.score.value) for s in result.rankings["en"].standings] == [("near", 0.5), ("far", 3)]
    assert "bias is undefined" in result.left_out[0].reason
    assert "|metric:bias-" in result.signature
    assert cli("bundle", "t").status == 0
    bundle = unzipped((tmp_path / "t/dist/t-subtask1-codabench.zip").read_bytes())
    assert b"How far the answers are &#60;b&#62;above" in bundle["evaluation.md"]
    kit = write(tmp_path / "kit", unzipped(bundle["starting_kit_0.zip"]))
    done = python("-m", "lexscore", "score", "../run", cwd=kit, path="")
    assert ("t: 0.000000" in done.stdout, "Running the metric's code in" in done.stderr) == (True, True)


@pytest.mark.slow
def test_a_platform_shows_nothing_that_an_own_metric_says(new, cli, tmp_path):
    new("--metric", "own.py:bias", code=BIAS)
    failed = on_the_platform(cli, tmp_path, answers([13] * 30))
    assert (failed.status, failed.scores) == (2, {})
    assert "failed with KeyError" in failed.stderr
    assert "secret" not in failed.stderr + failed.page
    undefined = on_the_platform(cli, tmp_path, answers([12] * 30))
    assert (undefined.status, undefined.scores, "[1." in undefined.stderr) == (1, {}, False)
    assert "secret" in cli("score", write(tmp_path / "run", answers([13] * 30)), "--ref", "t").err


def test_the_dry_run_calls_the_metric_of_a_blind_phase(new, cli):
    new("--metric", "own.py:broken", code="import not_installed\ndef broken(gold, system): ...")
    outcome = cli("bundle", "t")
    assert (outcome.status, "ModuleNotFoundError" in outcome.err) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "code"), [("spread", SPREAD), ("bias", BIAS)])
def test_ratings_reach_the_platform_only_with_gold_and_on_request(new, cli, tmp_path, name, code):
    new("--metric", f"own.py:{name}", code=code)
    outcome = on_the_platform(cli, tmp_path, answers(GOLD))
    assert outcome.scores["en_score"] == pytest.approx(2 + np.mean(GOLD) if name == "spread" else 0, abs=1e-6)
    bundle = unzipped((tmp_path / "t/dist/t-subtask1-codabench.zip").read_bytes())
    holders = [key for key in bundle if key.endswith(".zip") and "ratings" in "".join(unzipped(bundle[key]))]
    assert holders == (["reference_data_1.zip"] if name == "spread" else [])


def test_code_runs_only_from_a_folder_that_the_user_names(new, cli, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    new("--metric", "own.py:one", code=f"open({str(ran)!r}, 'w')\ndef one(gold, system): return 1")
    end_evaluation(tmp_path / "t")
    cli("bundle", "t", "--reveal")
    run = write(tmp_path / "run", answers(GOLD))
    for command in ("score", "rank"):
        assert "Unpack t-released.zip, read" in cli(command, run, "--ref", "t/dist/t-released.zip").err
    assert cli("check", run, "--ref", "t").status == 0
    monkeypatch.chdir(tmp_path / "t")
    assert "name its folder: --ref reference_data" in cli("score", run).err
    shutil.copytree("reference_data", tmp_path / "input/ref")
    shutil.copytree(run, tmp_path / "input/res")
    assert python(PROGRAM / "evaluate.py", tmp_path / "input", tmp_path / "output").returncode == 2
    assert cli("score", run, "--ref", tmp_path / "input").status == 2
    assert not ran.exists()
    assert cli("score", run, "--ref", ".").status == 0
    assert ran.exists()


def test_a_slow_metric_costs_a_run_only_its_intervals(new, evaluate, tmp_path, monkeypatch):
    new(
        "--metric",
        "own.py:slow",
        code="import time\ndef slow(gold, system):\n    time.sleep(0.1)\n    return 0.5",
    )
    monkeypatch.setattr(entry_point, "INTERVAL_SECONDS", 0.2)
    monkeypatch.setattr(entry_point, "__file__", str(tmp_path / "evaluate.py"))
    write(tmp_path / "own_metrics", {"own.py": (tmp_path / "own.py").read_bytes()})
    outcome = evaluate(answers(GOLD), read(tmp_path / "t/reference_data"))
    assert (outcome.scores["en_score"], "The scores stand" in outcome.page) == (0.5, True)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def other(a, b): ...", "no function f"),
        ("def f(a): ...", "expected f(gold, system)"),
        ("def f(", "not valid Python"),
        ("def f(a, b, weights): ...", "expected f(gold, system)"),
    ],
)
def test_new_refuses_a_function_that_is_no_metric(new, code, message):
    assert message in new("--metric", "own.py:f", code=code).err


@pytest.mark.parametrize(
    "parameters", ["predictions, references", "a, gold", "gold, system, *, ratings=None"]
)
def test_a_function_that_would_get_other_arguments_than_it_names(cli, tmp_path, parameters):
    write(tmp_path, {**answers(GOLD), "m.py": f"def fit({parameters}):\n    return 1\n"})
    assert "expected fit(gold, system)" in cli("new", "t", "en=en.output.txt", "--metric", "m.py:fit").err


def test_a_rater_on_whom_the_metric_fails_is_left_out_of_the_ceiling(cli, tmp_path):
    long = [f"{word},{rater},{value}" for word, value in zip(WORDS, GOLD) for rater in "ab"]
    long += [f"{word},c,{value}" for word, value in zip(WORDS[:4], GOLD)]
    code = "def tenth(gold, system):\n    return float(gold[9] == system[9])\n"
    write(tmp_path, {"en.csv": lines(["word,rater,rating", *long]), "m.py": code})
    cli("new", "t", "en.csv", "--metric", "m.py:tenth")
    write(tmp_path / "runs/a", answers(GOLD))
    assert lexscore.rank("runs", "t").rankings["en"].ceiling["score"] == 1


def test_each_own_metric_has_its_own_direction(cli, tmp_path):
    code = "def error(gold, system):\n    return 1\n\n\ndef hits(gold, system):\n    return 1\n"
    write(tmp_path, {**answers(GOLD), "m.py": code})
    command = ["new", "t", "en=en.output.txt", "de=en.output.txt", "--group-by", "none"]
    command += [
        "--subtask",
        "A=en",
        "--subtask",
        "B=de",
        "--metric",
        "A=m.py:error",
        "--metric",
        "B=m.py:hits",
    ]
    assert "use --lower-in" in cli(*command, "--lower-is-better").err
    assert cli(*command, "--lower-in", "A").status == 0
    boards = yaml.safe_load(read(tmp_path)["t/competition.yaml"])["leaderboards"]
    assert [board["columns"][0]["sorting"] for board in boards] == ["asc", "desc"]


@pytest.mark.parametrize("command", ["score", "rank"])
def test_resampling_an_own_metric_shows_its_progress(cli, tmp_path, monkeypatch, command):
    import tqdm

    bars = []

    class Bar(tqdm.tqdm):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            bars.append(self)

    write(tmp_path, {"m.py": "def gap(gold, system):\n    return abs(gold - system).mean()\n"})
    cli("new", "t", f"en={ROOT / 'examples' / 'ratings.csv'}", "--metric", "m.py:gap")
    write(tmp_path, {"run/en.output.txt": lines(range(40))})
    monkeypatch.setattr(tqdm, "tqdm", Bar)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert cli(command, "run", "--ref", "t").status == 0
    [bar] = [bar for bar in bars if bar.desc == "Resampling"]
    assert bar.n == bar.total >= 1000
