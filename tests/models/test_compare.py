import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial import distance

import lexscore
from lexscore import vectors as models
from tests.support import (
    DEMO,
    ROOT,
    compiled,
    demo_gold,
    demo_pairs,
    harmonic,
    lines,
    read,
    text_vectors,
    write,
)


@pytest.fixture
def benchmarks(package):
    folder = Path(package("gensim").__file__).parent / "test" / "test_data"
    return [folder / "simlex999.txt", folder / "wordsim353.tsv"]


def rows_of(path):
    rows = [line.split("\t") for line in path.read_text().splitlines() if not line.startswith("#")]
    return [(first.lower(), second.lower(), float(gold)) for first, second, gold in rows]


@pytest.fixture
def spaces(benchmarks, tmp_path):
    """Vectors that are pulled together by the gold, with more and less noise, and some words missing."""
    rows, random = [row for path in benchmarks for row in rows_of(path)], np.random.RandomState(0)
    base = {word: random.normal(size=20) for word in sorted({word for row in rows for word in row[:2]})}
    for first, second, gold in rows * 3:
        base[first] = base[first] + gold / 30 * (base[second] - base[first])
    made = {
        name: {
            w: (v + random.normal(0, noise, 20)).round(5) for w, v in base.items() if random.uniform() > 0.1
        }
        for name, noise in (("good", 0.1), ("twin", 0.1), ("poor", 3))
    }
    write(tmp_path, {f"{name}.vec": text_vectors(vectors) for name, vectors in made.items()})
    return made


def cosines(vectors, rows):
    return np.array(
        [
            1 - distance.cosine(vectors[a], vectors[b]) if a in vectors and b in vectors else np.nan
            for a, b, _ in rows
        ]
    ).round(10)


def test_scores_are_scipys_and_each_file_is_read_once(cli, benchmarks, spaces, monkeypatch):
    opened, read_vectors = [], models.read_vectors
    monkeypatch.setattr(
        models, "read_vectors", lambda path, *rest: opened.append(path.name) or read_vectors(path, *rest)
    )
    printed = cli("compare", "good.vec", "twin.vec", "poor.vec", "--on", *benchmarks, "--format", "json").out
    assert opened == ["good.vec", "twin.vec", "poor.vec"]
    found = json.loads(printed)["rows"]
    assert len(found) == 6
    for row in found:
        rows = rows_of(next(path for path in benchmarks if path.stem == row["benchmark"]))
        values = cosines(spaces[row["model"]], rows)
        filled = np.nan_to_num(values, nan=(np.nanmin(values) + np.nanmax(values)) / 2)
        assert row["score"] == pytest.approx(
            stats.spearmanr([gold for *_, gold in rows], filled)[0], abs=1e-6
        )
        assert row["coverage"] == pytest.approx(np.isfinite(values).mean())
        assert (row["best"] or row["tied"]) == (row["model"] != "poor")


def test_the_covered_pairs_of_one_model_give_gensims_figures(package, benchmarks, spaces, tmp_path):
    model = package("gensim").models.KeyedVectors.load_word2vec_format(tmp_path / "good.vec")
    for path in benchmarks:
        pearson, spearman, unknown = model.evaluate_word_pairs(path)
        for metric, expected in (("pearson", pearson[0]), ("spearman", spearman[0])):
            result = lexscore.compare(model, path, metric=metric, covered=True)
            [row] = result.rows()
            assert (row["score"], row["coverage"]) == pytest.approx((expected, 1 - unknown / 100), abs=1e-6)
        assert "Only the pairs that all models cover" in result._repr_html_()


def test_covered_means_by_all_models(benchmarks, spaces):
    rows = [
        row for row in rows_of(benchmarks[0]) if all(row[0] in s and row[1] in s for s in spaces.values())
    ]
    result = lexscore.compare(spaces, {"simlex": benchmarks[0]}, covered=True)
    assert result.pairs == {"simlex": len(rows)}
    for row in result.rows():
        assert row["score"] == pytest.approx(
            stats.spearmanr([r[2] for r in rows], cosines(spaces[row["model"]], rows))[0]
        )


def test_every_file_of_a_comparison(cli, benchmarks, spaces, program, package, tmp_path):
    package("matplotlib")
    outcome = cli(
        "compare", "a_$1$=good.vec", "=twin.vec", "poor.vec", "--on", *benchmarks, "--out", "out", "--figures"
    )
    files = read(tmp_path / "out")
    assert files["comparison.txt"].decode() == outcome.out
    assert (
        len(re.findall(rb"\*\*0\.\d{3}\*\*", files["comparison.md"]))
        == files["index.html"].count(b"<strong>")
        == 2
    )
    assert {row["Model"] for row in csv.DictReader(files["comparison.csv"].decode().splitlines())} == {
        "a_$1$",
        "twin",
        "poor",
    }
    assert files["comparison.pdf"].startswith(b"%PDF")
    assert "Overfull" not in compiled(program("pdflatex"), tmp_path / "out")


def test_a_table_in_doubt_is_a_question_here_too(cli, tmp_path):
    vectors = {word: [1, n] for n, word in enumerate("xbcde")}
    write(
        tmp_path,
        {
            "v.vec": text_vectors(vectors),
            "t.txt": lines(f"x {word} {9 - n} {n % 2}" for n, word in enumerate("bcde")),
        },
    )
    assert (
        "  lexscore compare v.vec --on t.txt --columns WORDS GOLD\n"
        in cli("compare", "v.vec", "--on", "t.txt").err
    )
    assert lexscore.compare(vectors, "t.txt", columns=[1, 2, 3]).rows()[0]["score"] == 1


PLANE = np.array([[1, 0], [1, 0.2], [1, 1], [0.1, 1], [-1, 1]])
WORDS = ["x", "b", "c", "d", "e"]
FALLING = "x,b,4\nx,c,3\nx,d,2\nx,e,1\n"


def test_other_forms_of_words_and_matrix(tmp_path):
    write(tmp_path, {"t.csv": FALLING, "m.vocab": lines(f"{word} 7" for word in WORDS)})
    np.save(tmp_path / "m.npy", PLANE)
    forms = {
        "rows by word": ({word: WORDS.index(word) for word in "edcbx"}, PLANE),
        "sparse": (WORDS, sparse.coo_matrix(PLANE)),
        "counted": tmp_path / "m.npy",
    }
    assert [row["score"] for row in lexscore.compare(forms, tmp_path / "t.csv").rows()] == [1, 1, 1]


def test_a_benchmark_that_nothing_covers_gets_a_dash(tmp_path):
    model, table = {f"/c/it/{w}": v for w, v in zip(WORDS, PLANE)}, write(tmp_path, {"t": FALLING}) / "t"
    assert lexscore.compare(model, {"simlex_it": table}).rows()[0]["score"] == 1
    result = lexscore.compare(model, {"it": table, "other": table})
    assert [row["score"] for row in result.rows()] == [1, None]
    assert "| – |" in result.to_markdown()
    assert "covers no pair of other. For keys like /c/it/casa" in result.notes[-1]
    with pytest.raises(lexscore.LexscoreError, match="covers no pair of other"):
        lexscore.compare(model, {"other": table})


def test_a_prefix_that_every_term_has_is_its_language(cli, case):
    case("language-prefix")
    [row] = lexscore.compare("m.vec", {"en-de": "pairs.tsv"}).rows()
    assert (round(row["score"], 6), row["coverage"]) == (0.944056, 1)


def test_tags_in_the_model_are_named(cli, case):
    case("tagged-vectors")
    assert 'keys end in tags, as in "lamp_NOUN"' in cli("compare", "m.vec", "--on", "pairs.tsv").err


def test_one_term_that_ends_like_a_tag_has_none(tmp_path):
    table = write(tmp_path, {"t.csv": FALLING + "x,b-a,1\nx,b-c,1\n"}) / "t.csv"
    assert lexscore.compare(dict(zip(WORDS, PLANE)), table).rows()[0]["coverage"] == 4 / 6


def test_terms_that_share_one_vector_are_not_covered(tmp_path):
    known = dict(zip([*WORDS, "ex"], [*PLANE, PLANE[0]]))
    table = write(tmp_path, {"t.csv": FALLING + "ex,b,4\n猫,狗,1\n山,水,2\n"}) / "t.csv"
    result = lexscore.compare(lambda terms: [known.get(term, [3, 7]) for term in terms], table)
    assert result.rows()[0]["coverage"] == 5 / 7
    assert "**‡" in result.to_markdown()
    assert "‡ The model covers under 90%" in result.to_markdown()


def test_a_system_that_scores_pairs(cli, tmp_path):
    calls = []
    scorer = lexscore.PairScorer(
        lambda pairs: calls.append(pairs) or [len(a) * 1e-12 * len(b) for a, b in pairs]
    )
    pairs = demo_pairs("en")
    write(
        tmp_path,
        {"judge.csv": lines(["word1,word2,score", *(f"{a},{b},{len(a) * len(b)}" for a, b in pairs[4:])])},
    )
    result = lexscore.compare(
        {"length": scorer, "judge": "scores:judge.csv"}, [DEMO, ROOT / "examples/ratings.csv"]
    )
    rows = {(row["model"], row["benchmark"]): row for row in result.rows()}
    expected = harmonic(demo_gold("en"), [len(a) * 1e-12 * len(b) for a, b in pairs])
    assert rows["length", "demo en"]["score"] == pytest.approx(expected)
    assert (rows["judge", "demo en"]["coverage"], rows["judge", "demo fa"]["score"]) == (0.9, None)
    [asked] = calls
    assert len(asked) == len(set(asked))
    whole = lexscore.score(lexscore.predict(scorer, DEMO).run, DEMO).scores
    assert rows["length", "demo subtask2 global"]["score"] == pytest.approx(whole["subtask2_global"])
    assert cli("predict", "scores:judge.csv", "--ref", DEMO, "--out", "run.zip").status == 0


def test_a_dataframe_by_part_of_speech(cli, benchmarks, spaces, package):
    frame = package("pandas").DataFrame(rows_of(benchmarks[0]), columns=["word1", "word2", "score"])
    frame["POS"] = ["A"] * 111 + ["N"] * 666 + ["V"] * 222  # SimLex-999 lists them in this order.
    result = lexscore.compare({"good": spaces["good"]}, {"simlex": frame, "ws": benchmarks[1]}, by="pos")
    values = cosines(spaces["good"], rows_of(benchmarks[0]))
    frame["cosine"] = np.nan_to_num(values, nan=(np.nanmin(values) + np.nanmax(values)) / 2)
    rows = {row["benchmark"]: row for row in result.rows()}
    assert list(rows) == ["simlex", "simlex (A)", "simlex (N)", "simlex (V)", "ws"]
    for tag, part in frame.groupby("POS"):
        row = rows[f"simlex ({tag})"]
        assert row["low"] < row["score"] == pytest.approx(stats.spearmanr(part.score, part.cosine)[0])
        assert row["pairs"] == len(part)
    assert read(result.save("out"))["comparison.tex"].decode() == result.to_latex()


@pytest.mark.parametrize(
    "call",
    [
        lambda: lexscore.compare(7, DEMO),
        lambda: lexscore.compare((1, 2), DEMO),
        lambda: lexscore.compare({"a": [1, 2]}, 7),
        lambda: lexscore.compare({"a": [1, 2]}, [("a", "b", 1)]),
        lambda: lexscore.compare("org/model", DEMO),
        lambda: lexscore.compare(lexscore.PairScorer(lambda pairs: 1), DEMO),
        lambda: lexscore.compare({"a": [1, 2]}, DEMO, prompt="query: "),
        lambda: lexscore.predict(None, DEMO),
        lambda: lexscore.PairScorer("f"),
        lambda: lexscore.rank([1, 2], DEMO),
        lambda: lexscore.score(7, DEMO),
        lambda: lexscore.score({}, 7),
    ],
)
def test_a_wrong_kind_of_argument_says_what_is_taken(call):
    with pytest.raises(lexscore.LexscoreError, match=r"is (a|the|for) |hf:|must return|takes a"):
        call()


def test_a_spacy_pipeline(package, tmp_path):
    nlp = package("spacy").blank("en")
    for word, vector in zip(WORDS, PLANE):
        nlp.vocab.set_vector(word, vector)
    table = write(tmp_path, {"t.csv": FALLING + "x,unknown,2\n"}) / "t.csv"
    [row], [expected] = (lexscore.compare(m, table).rows() for m in (nlp, dict(zip(WORDS, PLANE))))
    assert (row, row["coverage"]) == (expected, 0.8)


@pytest.mark.parametrize("header", [[], ["word1,word2,score"]])
def test_a_first_score_that_is_text_is_no_header(cli, tmp_path, header):
    rows = ["c,d,2", "e,f,3", "g,h,4"]
    write(
        tmp_path, {"gold.csv": lines(["a,b,1", *rows]), "judge.csv": lines([*header, "a,b,about 1", *rows])}
    )
    done = cli("compare", "scores:judge.csv", "--on", "gold.csv")
    assert done.status == 2
    assert f'judge.csv:{len(header) + 1}: found "about 1", expected a finite number' in done.err


def test_a_table_of_scores_in_the_other_order_is_named(cli, tmp_path):
    rows = [("a", "b", 1), ("c", "d", 2), ("e", "f", 3), ("h", "g", 4)]
    write(tmp_path, {"gold.tsv": lines(f"{a}\t{b}\t{n}" for a, b, n in rows)})
    write(tmp_path, {"judge.tsv": lines(f"{min(a, b)}\t{max(a, b)}\t{n}" for a, b, n in rows)})
    assert (
        '1 pair only in the other order: "h | g"'
        in cli("compare", "scores:judge.tsv", "--on", "gold.tsv").err
    )
