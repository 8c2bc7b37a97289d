"""Items in context: keyed by ID, with their text in the kit."""

import csv
import io
import json

import numpy as np
import pytest
from scipy import stats

import lexscore
from lexscore.competition.bundle.dry_run import Rehearsal
from tests.support import ROOT, end_evaluation, lines, read, scored, unzipped, write, zipped

GENERATOR = np.random.RandomState(0)
TEXTS = [
    '  "Come in," she said. ',
    "cafe\u0301\xa0au lait",
    "two\nlines\twith a tab",
    "<b>5\u2028$</b>",
    '"Quoted."',
]
ITEMS = [
    {
        "id": str(n),
        "word": f"w{n // 4}",
        "text": f"{TEXTS[n % 5]}" + " x" * (n // 5),
        "gold": round(GENERATOR.uniform(1, 5), 2),
    }
    for n in range(60)
]
OPTIONS = ["--id", "id", "--context", "word", "text"]


def as_csv(records):
    buffer = io.StringIO()
    csv.writer(buffer).writerows([list(records[0]), *(record.values() for record in records)])
    return buffer.getvalue()


FORMS = {
    "t.csv": as_csv(ITEMS),
    "t.jsonl": lines(map(json.dumps, ITEMS)),
    "t.json": json.dumps(ITEMS, indent=2),
    "by-id.json": json.dumps({item["id"]: {key: item[key] for key in list(item)[1:]} for item in ITEMS}),
}


def kit_items(folder, code, name="t"):
    bundle = unzipped(read(folder / "dist")[f"{name}-subtask1-codabench.zip"])
    text = unzipped(bundle["starting_kit_0.zip"])[f"reference_data/{code}.test.items.jsonl"].decode()
    return {record["id"]: record for record in map(json.loads, text.splitlines())}


def independent_scores(metrics, gold, system):
    return {
        "pearson": stats.pearsonr(gold, system)[0],
        "spearman": stats.spearmanr(gold, system)[0],
        "mae": metrics.mean_absolute_error(gold, system),
        "mse": metrics.mean_squared_error(gold, system),
        "r2": metrics.r2_score(gold, system),
    }


@pytest.fixture
def task(cli, tmp_path):
    write(tmp_path, FORMS)
    assert cli("new", "t", "en=t.csv", *OPTIONS, "--group-by", "word").status == 0
    return tmp_path / "t"


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMS)
def test_the_kit_has_each_text_exactly_as_written(cli, tmp_path, name):
    write(tmp_path, FORMS)
    assert cli("new", "t", f"en={name}", *OPTIONS).status == cli("bundle", "t").status == 0
    assert kit_items(tmp_path / "t", "en") == {
        item["id"]: {key: item[key] for key in ("id", "word", "text")} for item in ITEMS
    }
    assert scored(tmp_path / "t", "en") == {(item["id"],): item["gold"] for item in ITEMS}


ANSWERS = {item["id"]: int(np.clip(item["gold"] + GENERATOR.normal(), 1, 5)) for item in ITEMS[::-1]}


@pytest.mark.parametrize(
    "answer",
    [
        lines(f"{key},{value}" for key, value in ANSWERS.items()),
        lines(["PairID,Pred_Score", *(f"{key},{value}" for key, value in ANSWERS.items())]),
        lines(json.dumps({"prediction": value, "id": int(key)}) for key, value in ANSWERS.items()),
        json.dumps(ANSWERS, indent=1),
    ],
    ids=["no header", "header", "jsonl", "mapping"],
)
def test_answers_get_scikit_learns_errors(task, evaluate, package, answer):
    expected = independent_scores(
        package("sklearn.metrics"), [i["gold"] for i in ITEMS], [ANSWERS[i["id"]] for i in ITEMS]
    )
    outcome = evaluate({"predictions.txt": answer}, read(task / "reference_data"), "feedback: full")
    assert {name: outcome.scores[f"en_{name}"] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert outcome.scores["subtask1_global"] == outcome.scores["en_spearman"]
    assert not any(phrase in outcome.page for phrase in ("unknown word", ">Word<", "pair"))


def test_answers_from_python_go_by_id(task, package):
    pandas, by_number = package("pandas"), {int(key): value for key, value in ANSWERS.items()}
    series = pandas.Series(by_number).sort_index()
    forms = [ANSWERS, by_number, series.rename_axis("id"), series.reset_index()]
    expected = stats.spearmanr([item["gold"] for item in ITEMS], series)[0]
    assert [lexscore.score({"en": form}, task).scores["en_score"] for form in forms] == pytest.approx(
        [expected] * 4
    )


def test_an_error_too_large_for_the_platform_is_left_out(task):
    scores = lexscore.score({"en": {key: value * 1e300 for key, value in ANSWERS.items()}}, task).scores
    assert ("en_pearson" in scores, "en_mse" in scores) == (True, False)


@pytest.mark.parametrize(
    ("answer", "phrase"),
    [
        (
            lines(f"{key},1" for key in list(ANSWERS)[1:]),
            'no row for 1 of the 60 items: "59". Every item needs',
        ),
        ('{"id": "0", "prediction": 1}\n{"id": "1", "prediction": }', ":2: not valid JSON"),
        ('{"0": 1, "0": 2}', "a key that is repeated"),
        ('{"0": ' * 100_000, "limit of 20 deep"),
        ('[{"id": ' + "[" * 30 + "]" * 30 + "}]", "limit of 20 deep"),
        ('[{"id": 1}' + ",[]" * 2_000_000 + "]", "limit of 2,000,000 objects"),
        (lines(json.dumps({"id": key, "prediction": None}) for key in ANSWERS), "expected a finite number"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_answer_names_the_cause(task, evaluate, answer, phrase):
    outcome = evaluate({"en.output.txt": answer}, read(task / "reference_data"))
    assert (outcome.status, phrase in outcome.err.replace("&quot;", '"'), "midpoint" in outcome.err) == (
        1,
        True,
        False,
    )


@pytest.mark.parametrize("spelling", [("F", "T"), (False, True), ("false", "TRUE")])
def test_labels_may_be_true_and_false(cli, tmp_path, spelling):
    records = [{**item, "gold": spelling[item["gold"] > 3]} for item in ITEMS]
    answers = [{"id": item["id"], "tag": spelling[item["gold"] > 2.5]} for item in ITEMS]
    write(tmp_path, {"t.csv": as_csv(records), "a.json": json.dumps(answers), "a.csv": as_csv(answers)})
    assert cli("new", "t", "en=t.csv", *OPTIONS).status == 0
    expected = np.mean([not 2.5 < item["gold"] <= 3 for item in ITEMS])
    assert [lexscore.score(name, "t").scores["en_accuracy"] for name in ("a.json", "a.csv")] == [expected] * 2


@pytest.mark.parametrize(
    ("records", "options", "phrase"),
    [
        (
            [{**item, "id": f"x-{n}"} for n, item in enumerate(sorted(ITEMS, key=lambda i: i["gold"]))],
            [],
            "IDs give away the test gold",
        ),
        ([*ITEMS, ITEMS[0]], [], "an ID that is repeated"),
        (ITEMS, ["gold", "--columns", "gold"], "gold cannot be part"),
        (ITEMS, ["--fillers", 9], "take no fillers"),
        (ITEMS, ["--trial", "t.csv"], "test items too"),
    ],
)
def test_what_would_give_gold_away_is_refused(cli, tmp_path, records, options, phrase):
    write(tmp_path, {"t.csv": as_csv(records)})
    assert phrase in cli("new", "t", "en=t.csv", *OPTIONS, *options).err


@pytest.mark.parametrize("name", [*FORMS, "texts.csv"])
def test_the_table_itself_is_a_leak(cli, task, name):
    text = (
        (task / "competition.yaml")
        .read_text()
        .replace("  max_submissions:", f"  public_data: {name}\n  max_submissions:")
    )
    without_ids = as_csv([{key: item[key] for key in list(item)[1:]} for item in ITEMS])
    write(task, {"competition.yaml": text, name: FORMS.get(name, without_ids)})
    assert f"{name} holds the secret test gold of en" in cli("bundle", "t").err


@pytest.mark.slow
def test_live_trial_revise_rank_and_release(cli, tmp_path):
    trial = [
        {**item, "word": f"other {item['word']}", "gold": len(item["text"])} for item in ITEMS[:20]
    ]  # The IDs start again.
    write(
        tmp_path,
        {
            **FORMS,
            "trial.csv": as_csv(trial),
            "fix.csv": "id,gold\n7,4.44\n",
            "run.json": json.dumps(ANSWERS),
        },
    )
    assert (
        cli(
            "new", "t", "en=t.json", *OPTIONS, "--trial", "trial.csv", "--group-by", "word", "--live", 0.3
        ).status
        == 0
    )
    live = [
        int(line.split()[1]) for line in read(tmp_path)["t/reference_data/live.tsv"].decode().splitlines()
    ]
    assert sorted(live) == sorted({n // 4 * 4 + k for n in live for k in range(4)})
    assert len(scored(tmp_path / "t", "en", "trial")) == 20
    assert 'en: 1 item changed: "7"' in cli("revise", "t", "fix.csv", "--absent", "keep").out
    assert cli("bundle", "t").status == cli("rank", "run.json", "--ref", "t", "--out", "out").status == 0
    assert b"| MAE |" in read(tmp_path / "out")["overview.md"]
    end_evaluation(tmp_path / "t")
    cli("bundle", "t", "--reveal")
    assert "en.test.items.jsonl" in unzipped(read(tmp_path / "t/dist")["t-released.zip"])


def published(folder):
    """For each task: its file, the options of `new`, and its IDs, texts and gold by plain parsing."""
    rows = [
        line.split("\t")
        for line in (folder / "complex-single-test.tsv").read_text(encoding="utf-8").split("\n")[1:-1]
    ]
    yield (
        "complex-single-test.tsv",
        "--id id --context sentence token --metric pearson",
        [(r[0], r[2], r[4]) for r in rows],
    )
    with (folder / "semrel-eng-test.csv").open(encoding="utf-8", newline="") as file:
        yield "semrel-eng-test.csv", "--id PairID --context Text", list(csv.reader(file))[1:]
    stories = json.loads((folder / "ambistory-dev.json").read_bytes())
    options = (
        "--id id --context sentence homonym judged_meaning precontext ending --columns average "
        "--group-by homonym"
    )
    yield (
        "ambistory-dev.json",
        options,
        [(key, s["sentence"], np.mean(s["choices"])) for key, s in stories.items()],
    )


@pytest.mark.slow
@pytest.mark.parametrize(("number", "count"), [(0, 917), (1, 2600), (2, 588)])
def test_a_published_task_becomes_a_bundle(cli, data, package, tmp_path, number, count):
    name, options, rows = list(published(data / "tasks"))[number]
    assert cli("new", "t", f"en={data / 'tasks' / name}", *options.split()).status == 0
    end_evaluation(tmp_path / "t")
    assert cli("bundle", "t").status == 0
    texts = {key: list(record.values())[1] for key, record in kit_items(tmp_path / "t", "en").items()}
    assert (len(texts), texts) == (count, {key: text for key, text, _ in rows})

    gold = np.array([value for _, _, value in rows], float)
    system = (gold + GENERATOR.normal(0, gold.std(), count)).round(4)
    rehearsal = Rehearsal(read(tmp_path / "t/dist")["t-subtask1-codabench.zip"], "codabench")
    scores = rehearsal.submit(
        1, zipped({"pred.csv": lines(f"{row[0]},{v}" for row, v in zip(rows, system))})
    ).scores
    expected = independent_scores(package("sklearn.metrics"), gold, system)
    assert {name: scores[f"en_{name}"] for name in expected} == pytest.approx(expected, abs=1e-6)
    if "ambistory" in name:
        assert lexscore.score(data / "tasks/ambistory-random.jsonl", "t").scores["en_score"] == pytest.approx(
            -0.080186, abs=1e-6
        )


@pytest.mark.parametrize(
    ("row", "phrase"),
    [
        ('{{"id": "u{:02}", "cosine": 0.25, "confidence": 0.9}}', "expected one field beside the ID"),
        ("u{:02},word,One.,Two.,0.5", "This has 5 columns"),
        ("0.{}", "Start each line with the ID"),
        ("u{:02},True", "numbers, not labels"),
    ],
)
def test_a_misshapen_answer_is_told_its_cause(cli, tmp_path, row, phrase):
    cli(
        "new",
        "t",
        ROOT / "examples" / "in-context.csv",
        "--id",
        "id",
        "--context",
        "word",
        "sentence1",
        "sentence2",
    )
    write(tmp_path, {"answer.txt": lines(map(row.format, range(1, 25)))})
    assert phrase in cli("check", "answer.txt", "--ref", "t").err
