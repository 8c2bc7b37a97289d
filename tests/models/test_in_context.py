"""Sentences and words in context, with models that need no download."""

import csv
import io
import json
import re
import shutil
import zlib

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

import lexscore
from tests.support import ROOT, lines, read, text_vectors, write, zipped

TARGETS = ROOT / "examples" / "targets.csv"
ROWS = list(csv.DictReader(TARGETS.read_text(encoding="utf-8").splitlines()))
GOLD = [int(row["relatedness"]) for row in ROWS]
COLUMNS = {"texts": ["sentence1", "sentence2"], "spans": ["span1", "span2"]}
OPTIONS = ["--texts", "sentence1", "sentence2", "--spans", "span1", "span2"]


def vector(*key):
    return np.random.RandomState(zlib.crc32(repr(key).encode())).normal(size=6)


def cosine(first, second):
    return round(1 - distance.cosine(first, second), 10)


def of_use(text, span):
    return vector(text, *map(int, span.split(":")))


def cosines(rows):
    return [cosine(*(of_use(row[f"sentence{n}"], row[f"span{n}"]) for n in (1, 2))) for row in rows]


def as_csv(rows, **dialect):
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return buffer.getvalue().encode()


@pytest.fixture
def encoder():
    """Each use has a vector of its own, so any slip in a text or a span changes the score."""
    model = lexscore.UseEncoder(
        lambda uses: model.calls.append(uses) or [vector(use.text, use.start, use.end) for use in uses]
    )
    model.calls = []
    return model


def score(*arguments, **options):
    [row] = lexscore.compare(*arguments, **options).rows()
    return row["score"]


def test_spans_in_two_columns_or_four_and_each_use_once(encoder, tmp_path):
    expected = stats.spearmanr(GOLD * 2, cosines(ROWS) * 2)[0]
    records = [
        {
            **{name: row[name] for name in ("sentence1", "sentence2", "relatedness")},
            **dict(zip(("a", "b", "c", "d"), map(float, re.split(":", f"{row['span1']}:{row['span2']}")))),
        }
        for row in ROWS * 2
    ]
    write(tmp_path, {"t.json": json.dumps(records)})
    assert score(encoder, TARGETS, **COLUMNS) == pytest.approx(expected)
    four = score(encoder, tmp_path / "t.json", **{**COLUMNS, "spans": list("abcd")}, rater="none")
    assert four == pytest.approx(expected)
    assert list(map(len, encoder.calls)) == [48, 48]


def test_words_and_uses_in_one_table(encoder):
    on = {"wic": TARGETS, "words": ROOT / "examples" / "ratings.csv"}
    result = lexscore.compare(encoder, on, **{name: {"wic": given} for name, given in COLUMNS.items()})
    scores = {row["benchmark"]: row["score"] for row in result.rows()}
    assert scores["wic"] == pytest.approx(stats.spearmanr(GOLD, cosines(ROWS))[0])
    assert scores["words"] == score(encoder, on["words"])
    assert "texts:sentence1,sentence2|spans:span1,span2" in result.signature


def test_two_targets_in_one_text(encoder, tmp_path):
    rows = [
        {"text": f"{'a' * n} b", "first": f"0:{n}", "second": f"{n + 1}:{n + 2}", "gold": n}
        for n in range(1, 9)
    ]
    expected = [cosine(of_use(row["text"], row["first"]), of_use(row["text"], row["second"])) for row in rows]
    table = write(tmp_path, {"t.csv": as_csv(rows)}) / "t.csv"
    found = score(encoder, table, texts=["text", "text"], spans=["first", "second"])
    assert found == pytest.approx(stats.spearmanr(range(8), expected)[0])


def test_word_vectors_ignore_the_context_and_average_a_sentence(tmp_path):
    words = {
        word: vector(word) for row in ROWS for n in "12" for word in re.findall(r"\w+", row[f"sentence{n}"])
    }
    means = [
        cosine(*(np.mean([words[w] for w in re.findall(r"\w+", row[f"sentence{n}"])], axis=0) for n in "12"))
        for row in ROWS
    ]
    [row] = lexscore.compare(words, TARGETS, texts=COLUMNS["texts"], columns="relatedness").rows()
    assert (row["score"], row["coverage"]) == pytest.approx((stats.spearmanr(GOLD, means)[0], 1))
    one_cell = [
        {"Text": f"{row['sentence1']}\n{row['sentence2']}", "Score": row["relatedness"]} for row in ROWS
    ]
    assert score(words, write(tmp_path, {"t.csv": as_csv(one_cell)}) / "t.csv", texts="Text") == row["score"]

    first_words = [{**row, "span2": f"0:{row['sentence2'].index(' ')}"} for row in ROWS[:18]]
    targets = [cosine(words[row["word"]], words[row["sentence2"].split()[0]]) for row in first_words]
    result = lexscore.compare(words, write(tmp_path, {"u.csv": as_csv(first_words)}) / "u.csv", **COLUMNS)
    assert result.rows()[0]["score"] == pytest.approx(stats.spearmanr(GOLD[:18], targets)[0])
    assert "context ignored" in result.caption


def test_a_stray_bad_span_is_not_covered_and_shifted_ones_are_refused(encoder, tmp_path):
    write(tmp_path, {"stray.csv": as_csv([{**ROWS[0], "span1": "90:94"}, *ROWS[1:]])})
    write(tmp_path, {"shifted.csv": as_csv([{**row, "sentence1": "x" + row["sentence1"]} for row in ROWS])})
    result = lexscore.compare(encoder, tmp_path / "stray.csv", **COLUMNS)
    assert result.rows()[0]["coverage"] == 23 / 24
    assert any("1 use whose span misses" in note for note in result.notes)
    with pytest.raises(lexscore.LexscoreError, match="spans miss their target"):
        lexscore.compare(encoder, tmp_path / "shifted.csv", **COLUMNS)


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("--texts sentence1 --columns relatedness", "--texts takes two columns"),
        ("--texts sentence1 sentence2 --spans span1 --columns relatedness", "--spans takes two"),
        ("--spans span1 span2 --columns relatedness", "--texts takes two columns"),
        ("--texts 3-4 5 --columns relatedness", "no range"),
        ("--texts sentence1 sentence3", '"sentence3" is no single column'),
        ("--texts sentence1 sentence2 --spans span2 span1", "spans miss their target"),
        ("--texts sentence1 sentence2 --layer 2", "A layer is for transformers"),
    ],
)
def test_columns_that_are_no_pairs_of_uses(cli, options, phrase):
    outcome = cli("compare", ROOT / "examples" / "vectors.txt", "--on", TARGETS, *options.split())
    assert (outcome.status, phrase in outcome.err) == (2, True), outcome.err


def test_scores_by_id_and_a_function_of_sentences(tmp_path):
    write(tmp_path, {"s.csv": lines(["id,score", *(f"{row['id']},{len(row['sentence1'])}" for row in ROWS)])})
    models = {
        "table": f"scores:{tmp_path / 's.csv'}",
        "length": lexscore.PairScorer(lambda pairs: [len(first) for first, _ in pairs]),
        "place": lexscore.PairScorer(lambda pairs: [second.start for _, second in pairs]),
    }
    found = {
        row["model"]: row["score"] for row in lexscore.compare(models, TARGETS, id="id", **COLUMNS).rows()
    }
    by_length = stats.spearmanr(GOLD, [len(row["sentence1"]) for row in ROWS])[0]
    by_place = stats.spearmanr(GOLD, [int(row["span2"].split(":")[0]) for row in ROWS])[0]
    assert found == pytest.approx({"table": by_length, "length": by_length, "place": by_place})
    write(
        tmp_path, {"other.csv": as_csv([{**row, "id": other["id"]} for row, other in zip(ROWS, ROWS[::-1])])}
    )
    with pytest.raises(lexscore.LexscoreError, match="the ID of two items"):
        lexscore.compare(models["table"], [TARGETS, tmp_path / "other.csv"], id="id", **COLUMNS)


def test_items_are_resampled_by_their_groups_and_reported_by_a_column(encoder, tmp_path):
    rows = [{**row, "half": n // 12} for n, row in enumerate(ROWS)]
    options = {**COLUMNS, "columns": "relatedness", "by": "half"}
    table = write(tmp_path, {"t.csv": as_csv(rows)}) / "t.csv"
    plain, grouped = (
        lexscore.compare(encoder, table, **options, **more).rows() for more in ({}, {"group_by": "word"})
    )
    assert [row["score"] for row in plain] == [row["score"] for row in grouped]
    assert plain[0]["low"] != grouped[0]["low"]
    assert grouped[2]["score"] == pytest.approx(stats.spearmanr(GOLD[12:], cosines(ROWS[12:]))[0])


@pytest.fixture
def graph():
    """A word usage graph whose identifiers repeat between words, and each pair's expected gold and cosine."""
    random, files, expected = np.random.RandomState(0), {}, []
    for word in ("bank", "head", "light", "root"):
        uses = [(row[f"sentence{n}"], row[f"span{n}"]) for row in ROWS if row["word"] == word for n in "12"]
        files[f"data/{word}_nn/uses.csv"] = lines(
            ["lemma\tidentifier\tcontext\tindexes_target_token"]
            + [f"{word}_nn\tu{n}\t{text}\t{span}" for n, (text, span) in enumerate(uses)]
        )
        rows = ["identifier1\tidentifier2\tannotator\tjudgment\tcomment\tlemma\tround"]
        for a, b in zip(*np.triu_indices(len(uses), 1)):
            judgments = (random.randint(1, 4) + random.randint(0, 2, 3)) * (random.uniform(size=3) > 0.4)
            for rater, judgment in enumerate(judgments):
                first, second = (a, b) if rater else (b, a)
                rows.append(f'u{first}\tu{second}\tr{rater}\t{judgment}.0\t"hard\t{word}_nn\t1')
            if judgments.any():
                expected.append((judgments[judgments > 0].mean(), cosine(of_use(*uses[a]), of_use(*uses[b]))))
        files[f"data/{word}_nn/judgments.csv"] = lines(rows)
    return files, expected


def test_a_word_usage_graph_as_a_folder_or_a_zip(encoder, graph, tmp_path):
    files, expected = graph
    files["misc/sense/data/bank_nn/judgments.csv"] = "identifier\tidentifier_sense\nu0\ts1\n"
    write(tmp_path / "wug", files)
    write(tmp_path, {"wug.zip": zipped({f"wug/{name}": content for name, content in files.items()})})
    assert len(expected) < 60  # Some pairs have only judgments of 0.
    for name in ("wug", "wug.zip"):
        result = lexscore.compare(encoder, tmp_path / name)
        [row] = result.rows()
        assert (row["score"], row["pairs"]) == pytest.approx(
            (stats.spearmanr(*zip(*expected))[0], len(expected))
        )
    assert list(map(len, encoder.calls)) == [24, 24]
    one_word = lexscore.compare(encoder, tmp_path / "wug/data/bank_nn/judgments.csv")
    assert any("are in one group" in note for note in one_word.notes)


def test_judgments_of_other_uses_and_several_benchmarks_in_a_folder_are_refused(encoder, graph, tmp_path):
    files, _ = graph
    for part in ("two/dev", "two/test", "one"):
        write(tmp_path / part, files)
    (tmp_path / "one/data/bank_nn/uses.csv").unlink()
    with pytest.raises(
        lexscore.LexscoreError, match=r'a use is missing for \d+ of \d+ pairs, such as "bank_nn'
    ):
        lexscore.compare(encoder, tmp_path / "one")
    with pytest.raises(lexscore.LexscoreError, match="not the tables of one benchmark"):
        lexscore.compare(encoder, tmp_path / "two")
    write(tmp_path / "deep", {name.replace("data/bank", "data/more/bank"): files[name] for name in files})
    with pytest.raises(lexscore.LexscoreError, match="lie deeper than other judgments"):
        lexscore.compare(encoder, tmp_path / "deep")


@pytest.mark.parametrize("options", [{}, {"columns": [1, 2, 4]}])
def test_identifiers_are_never_taken_for_words(case, tmp_path, options):
    case("judgment-ids-as-words")
    rows = [f"a{n},b{n},x,{n}" for n in range(9)]
    write(tmp_path, {"ids.csv": lines(["identifier_1,identifier_2,comment,score", *rows])})
    for table in ("judgments.csv", "ids.csv"):
        with pytest.raises(lexscore.LexscoreError, match="holds IDs and no text"):
            lexscore.compare(lambda terms: list(map(vector, terms)), table, **options)
    write(tmp_path, {"s.csv": lines(f"a{n},b{n},{n}" for n in range(9))})
    assert score("scores:s.csv", "ids.csv", **options) == 1


def test_comedi_and_mcl_wic_as_published(encoder, published, tmp_path):
    folder = published / "comedi" / "subtask1" / "dev" / "english"
    uses, labels = (
        list(csv.DictReader(io.StringIO((folder / name).read_text(encoding="utf-8")), delimiter="\t"))
        for name in ("uses.tsv", "labels.tsv")
    )
    vectors = {use["identifier"]: of_use(use["context"], use["indices_target_token"]) for use in uses}
    expected = [
        (float(r["median_cleaned"]), cosine(vectors[r["identifier1"]], vectors[r["identifier2"]]))
        for r in labels
    ]
    assert score(encoder, folder) == pytest.approx(stats.spearmanr(*zip(*expected))[0])

    items, tags = (
        json.loads((published / "mcl-wic" / f"test.en-zh.{end}").read_bytes()) for end in ("data", "gold")
    )
    table = (
        write(tmp_path, {"t.json": json.dumps([{**item, **tag} for item, tag in zip(items, tags)])})
        / "t.json"
    )
    values = [
        cosine(
            *(vector(item[f"sentence{n}"], *map(int, re.split("[-,]", item[f"ranges{n}"])[:2])) for n in "12")
        )
        for item in items
    ]
    found = score(encoder, table, texts=COLUMNS["texts"], spans=["ranges1", "ranges2"])
    assert found == pytest.approx(stats.spearmanr([tag["tag"] == "T" for tag in tags], values)[0])


def make_task(cli, tmp_path, *options, label=int):
    """The first four words are the test data, and the others are in dev.csv."""
    rows = [{**row, "relatedness": label(int(row["relatedness"]))} for row in ROWS]
    write(tmp_path, {"test.csv": as_csv(rows[:12]), "dev.csv": as_csv(rows[12:])})
    context = ["--context", "sentence1", "sentence2", "span1", "span2"]
    made = cli("new", "t", "en=test.csv", "--id", "id", *context, "--columns", "relatedness", *options)
    assert made.status == 0, made.err
    return [row["relatedness"] for row in rows]


def test_a_baseline_for_an_organisers_task(cli, encoder, tmp_path):
    make_task(cli, tmp_path)
    expected = stats.spearmanr(GOLD[:12], cosines(ROWS[:12]))[0]
    run = lexscore.predict(encoder, "t", **COLUMNS).run
    assert lexscore.score(run, "t").datasets["en"].statistics["spearman"] == pytest.approx(expected)
    assert score(encoder, "t", **COLUMNS) == pytest.approx(lexscore.score(run, "t").scores["subtask1_global"])
    write(tmp_path, {"v.vec": text_vectors({row["word"]: vector(row["word"]) for row in ROWS})})
    asked = cli("predict", "v.vec", "--ref", "t", "--out", "run.zip")
    assert "--texts FIRST SECOND" in asked.err
    assert "  span1: " in asked.err
    assert cli("predict", "v.vec", "--ref", "t", "--out", "run.zip", *OPTIONS).status == 0
    assert cli("check", "run.zip", "--ref", "t").status == 0


@pytest.mark.parametrize(
    ("options", "label"),
    [
        ("--metric alpha --scale 1 4", int),
        ("--metric accuracy", lambda grade: int(grade < 3)),
        ("--metric mae", lambda grade: grade / 4),
    ],
)
def test_similarities_take_their_scale_from_the_development_gold(cli, tmp_path, options, label):
    grade_of = {row["sentence2"]: int(row["relatedness"]) for row in ROWS}
    knowing = lexscore.UseEncoder(lambda uses: [[1, 4 - grade_of.get(use.text, 4)] for use in uses])
    gold = make_task(cli, tmp_path, *options.split(), "--dev", "dev.csv", label=label)
    prediction = lexscore.predict(knowing, "t", **COLUMNS)
    ids = [item for (item,) in prediction.public.lists["en"]]
    assert dict(zip(ids, prediction.run["en"])) == {row["id"]: value for row, value in zip(ROWS[:12], gold)}
    assert "scale:dev" in prediction.signature
    result = lexscore.compare(knowing, "t", **COLUMNS)
    assert result.rows()[0]["score"] == pytest.approx(stats.spearmanr(gold[:12], GOLD[:12])[0])
    assert "The score is Spearman's rho" in result.caption
    # The split that is predicted never gives its own scale, and the test gold gives none.
    with pytest.raises(lexscore.LexscoreError, match="no development or trial gold"):
        lexscore.predict(knowing, "t", split="dev", **COLUMNS)


def test_labels_from_a_scorer_keep_the_tasks_metric(cli, tmp_path):
    gold = make_task(cli, tmp_path, "--metric", "accuracy", label=lambda grade: int(grade > 2))
    always = lexscore.PairScorer(lambda pairs: [1] * len(pairs))
    assert score(always, "t", **COLUMNS) == pytest.approx(np.mean(gold[:12]))
    with pytest.raises(lexscore.LexscoreError, match="needs 0 or 1"):
        lexscore.predict(lexscore.PairScorer(lambda pairs: [0.7] * len(pairs)), "t", **COLUMNS)


def test_an_uncovered_item_gets_a_label_that_the_task_takes(cli, tmp_path):
    make_task(cli, tmp_path, "--metric", "accuracy", label=lambda grade: int(grade > 2))
    gaps = lexscore.PairScorer(lambda pairs: [np.nan, *(n % 2 for n in range(len(pairs) - 1))])
    assert set(lexscore.predict(gaps, "t", **COLUMNS).run["en"]) == {0, 1}


def test_an_error_beside_pearson_leaves_pearson_the_score(cli, encoder, tmp_path):
    gold = make_task(cli, tmp_path, "--metric", "pearson", "--also", "mae")
    assert score(encoder, "t", **COLUMNS) == pytest.approx(stats.pearsonr(gold[:12], cosines(ROWS[:12]))[0])


def test_an_organisers_error_is_not_taken_of_cosines(cli, encoder, tmp_path):
    write(tmp_path, {"m.py": "def gap(gold, system):\n    return abs(gold - system).mean()\n"})
    gold = make_task(cli, tmp_path, "--metric", "m.py:gap", "--lower-is-better")
    assert score(encoder, "t", **COLUMNS) == pytest.approx(stats.spearmanr(gold[:12], cosines(ROWS[:12]))[0])
    with pytest.raises(lexscore.LexscoreError, match="no development or trial gold"):
        lexscore.predict(encoder, "t", **COLUMNS)


def test_one_models_failure_costs_only_its_own_row(cli, tmp_path):
    vectors, ratings = ROOT / "examples" / "vectors.txt", ROOT / "examples" / "ratings.csv"
    shutil.copy(vectors, "good.vec")
    write(tmp_path, {"cut.vec": vectors.read_bytes()[:-30]})
    outcome = cli("compare", "cut.vec", "good.vec", "--on", ratings, "--covered", "--out", "out")
    assert outcome.status == 2
    assert "cut.vec: cut short" in outcome.err
    assert re.search(r"^cut +– +–$", outcome.out, re.M)
    saved = json.loads(read(tmp_path / "out")["comparison.json"])
    assert [row["score"] for row in saved["rows"]] == [pytest.approx(score(vectors, ratings), abs=1e-6), None]
    assert list(saved["failures"]) == ["cut"]
    result = lexscore.compare({"broken": lambda terms: 1 / 0, "good": vectors}, ratings)
    assert "ZeroDivisionError" in result.failures["broken"]
    with pytest.raises(lexscore.LexscoreError) as alone:
        lexscore.compare(lambda terms: 1 / 0, ratings)
    assert isinstance(alone.value.__cause__, ZeroDivisionError)


def test_a_model_for_which_the_metric_is_undefined_costs_only_its_own_row(tmp_path):
    write(tmp_path, {"m.py": "def rise(gold, system): return system[0] if system[0] > 0 else None"})
    models = {str(n): lexscore.PairScorer(lambda pairs, n=n: [n] * len(pairs)) for n in (0, 2)}
    result = lexscore.compare(models, ROOT / "examples" / "ratings.csv", metric=f"{tmp_path / 'm.py'}:rise")
    assert ([row["score"] for row in result.rows()], list(result.failures)) == ([2, None], ["0"])


def test_the_signature_tells_what_changes_the_scores_of_word_vectors():
    vectors, ratings = ROOT / "examples" / "vectors.txt", ROOT / "examples" / "ratings.csv"
    options = [{}, {"limit": 50}, {"covered": True}, {"metric": "pearson"}]
    assert len({lexscore.compare(vectors, ratings, **given).signature for given in options}) == 4
