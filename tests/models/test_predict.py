import bz2
import gzip
import io
import lzma
import pickle
import sys

import numpy as np
import pytest
from scipy.spatial import distance

import lexscore
from lexscore.models.benchmarks import word_pairs
from lexscore.models.lookup import Lexicon
from tests.support import DEMO, binary_vectors, demo_pairs, lines, text_vectors, write, zipped

RANDOM = np.random.RandomState(0)
TERMS = {term for code in ("en", "de") for pair in demo_pairs(code) for term in pair}
VECTORS = {
    term.replace(" ", "_"): RANDOM.normal(size=5).round(4) for term in ["\xa0", *sorted(TERMS), "\x85"]
}
TEXT = text_vectors(VECTORS)
GLOVE = TEXT.partition(b"\n")[2]
BINARY = binary_vectors(VECTORS)


def cosine(first, second):
    return 1 - distance.cosine(first, second)


def expected(code):
    return [cosine(*(VECTORS[term.replace(" ", "_")] for term in pair)) for pair in demo_pairs(code)]


FORMS = {
    "word2vec text": TEXT,
    "fastText's trailing spaces": TEXT.replace(b"\n", b" \n"),
    "windows": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n") + b"\r\n",
    "glove": GLOVE.rstrip(),
    "glove with spaces in tokens": GLOVE.replace(b"_", b" ") + b"cup . . 1 2 3 4 5\n",
    "tabs": GLOVE.replace(b" ", b"\t"),
    "binary": BINARY,
    "binary without newlines": binary_vectors(VECTORS, b""),
    "bzip2": bz2.compress(TEXT),
    "xz": lzma.compress(BINARY),
    "zip": zipped({"README.txt": "hello", "vectors.vec": TEXT}),
    "a blank token first": b" 1 2 3 4 5\n" + GLOVE + b"  1 2 3 4 5\n",
    "a blank token under a header": b"%d 5\n 1 2 3 4 5\n" % (len(VECTORS) + 1) + GLOVE,
    "indented rows, and empty lines": b" " + GLOVE.replace(b"\n", b"\n\n "),
    "a token cut mid-character": GLOVE + "долго".encode()[:-1] + b" 1 2 3 4 5\n",
    "binary with spaces in keys": binary_vectors({w.replace("_", " "): v for w, v in VECTORS.items()}),
    "the same without newlines": binary_vectors({w.replace("_", " "): v for w, v in VECTORS.items()}, b""),
    "gzipped text": gzip.compress(TEXT),
    "gzipped binary": gzip.compress(BINARY),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("chunk", [1 << 20, 61])
def test_every_format_gives_the_same_cosines(tmp_path, monkeypatch, form, chunk):
    monkeypatch.setattr("lexscore.vectors.files.BUFFER_BYTES", chunk)
    prediction = lexscore.predict(write(tmp_path, {"v": FORMS[form]}) / "v", DEMO)
    assert len(prediction.run) == 15
    assert prediction.run["en-de"] == pytest.approx(expected("en-de"), abs=1e-6)
    assert prediction.covered("en").all()


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (TEXT[:-20], f"cut short after {len(VECTORS) - 1} of {len(VECTORS)}"),
        (TEXT[: TEXT.index(b"cup ")], "cut short after"),
        (GLOVE[:-20], "cut short after"),
        (BINARY[:-9], f"--limit {len(VECTORS) - 1}"),
        (gzip.compress(TEXT)[:-99], "cut short"),
        (TEXT.replace(b"cup ", b"cup 1\nx "), "is not a word and 5 numbers"),
        (GLOVE + b"cup 1\nx 1 2 3 4 5\n", f"vector {len(VECTORS) + 1} is not a word and 5 numbers"),
        (TEXT.replace(b" 5\n", b" 50\n", 1), "50 dimensions"),
        (TEXT.decode().encode("utf-16"), "UTF-8"),
        (GLOVE.decode().encode("latin-1", "replace"), "may be Latin-1"),
        (GLOVE + "größer 1 2 3 4 5\n".encode("latin-1"), "may be Latin-1"),
        (zipped({"a.txt": TEXT, "b.txt": TEXT}), "v/a.txt"),
        (pickle.dumps(VECTORS), "never opened"),
        (b"", "expected word2vec"),
        (b"Just some words in 1 or 2 lines\n", "expected word2vec"),
        (b"1 99999999\n", "limit of 20,000 dimensions"),
        (b"unrelated 1 2 3\n", "covers no pair"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_the_cause(cli, tmp_path, content, phrase):
    outcome = cli("predict", write(tmp_path, {"v": content}) / "v", "--ref", DEMO, "--out", "run.zip")
    assert outcome.status == 2
    assert phrase in outcome.err
    assert not (tmp_path / "run.zip").exists()


@pytest.mark.parametrize("content", [TEXT[:-20], BINARY[:-9]], ids=["text", "binary"])
def test_the_whole_part_of_a_truncated_file_can_be_used(tmp_path, content):
    prediction = lexscore.predict(write(tmp_path, {"v": content}) / "v", DEMO, limit=len(VECTORS) - 1)
    assert prediction.run["en"] == pytest.approx(expected("en"), abs=1e-6)


def test_each_route_in_its_order(tmp_path):
    rows = [
        "x",
        "APPLE",
        "Apple",
        "ice_cream",
        "ice",
        "cream",
        "STRASSE",
        "كيك",
        "میرود",
        "big",
        "cat",
        "ZERO",
    ]
    vectors = {
        **{word: RANDOM.normal(size=4).round(4) for word in rows},
        "zero": np.zeros(4),
        "void": np.zeros(4),
    }
    found = {
        "Apple": vectors["Apple"],
        "ice cream": vectors["ice_cream"],
        "apple": vectors["APPLE"],
        "Straße": vectors["STRASSE"],
        "کیک": vectors["كيك"],
        "می\u200cرود": vectors["میرود"],
        "zero": vectors["ZERO"],
        "Big cat": vectors["big"] + vectors["cat"],
        "rare cat": vectors["cat"],
    }
    files = {
        "task.yaml": "{name: t, subtasks: [{metric: spearman, datasets: {xx: {lines: {test: 11}}}}]}",
        "xx.test.data.txt": lines(f"x\t{term}" for term in [*found, "void", "absent"]),
        "v": text_vectors(vectors),
    }
    prediction = lexscore.predict(write(tmp_path, files) / "v", tmp_path)
    known = [cosine(vectors["x"], vector) for vector in found.values()]
    assert prediction.run["xx"] == pytest.approx(known + [(min(known) + max(known)) / 2] * 2)
    routes = {"exact": 1, "joined": 1, "normalised": 5, "all words": 1, "some words": 1, "unknown": 2}
    assert prediction.coverage["xx"] == routes


def test_a_file_for_each_language_or_conceptnet_keys(cli, tmp_path):
    flipped = {word: -vector for word, vector in VECTORS.items()}
    concepts = {
        f"/c/{code}/{word}": v
        for code, space in (("de", flipped), ("en", VECTORS))
        for word, v in space.items()
    }
    write(tmp_path, {"en.vec": TEXT, "de.vec": text_vectors(flipped), "concepts": text_vectors(concepts)})
    separate = lexscore.predict({"en": "en.vec", "de": "de.vec"}, DEMO)
    assert list(separate.run) == ["en", "de", "en-de"]
    for prediction in (separate, lexscore.predict("concepts", DEMO)):
        assert -prediction.run["en-de"] == pytest.approx(expected("en-de"))
    assert "Left out" in cli("predict", "en=en.vec", "de=de.vec", "--ref", DEMO, "--out", "run.zip").err
    assert lexscore.score("run.zip", DEMO).scores == lexscore.score(separate.run, DEMO).scores
    assert "expected a language" in cli("predict", "fr=en.vec", "--ref", DEMO, "--out", "run.zip").err


def test_any_function_from_terms_to_vectors():
    prediction = lexscore.predict(lambda terms: [VECTORS.get(term.replace(" ", "_")) for term in terms], DEMO)
    assert prediction.run["de"] == pytest.approx(expected("de"))
    assert prediction.coverage["fa"] == {"unknown": 40}
    with pytest.raises(lexscore.LexscoreError, match="one vector"):
        lexscore.predict(lambda terms: np.ones(len(terms)), DEMO)


def test_real_vectors_give_gensims_cosines_from_text_and_binary(cli, data, package, tmp_path):
    text, ref = data / "vectors/multilingual-48.vec", data / "semeval2017/SemEval17-Task2"
    assert cli("predict", text, "--ref", ref, "--out", "run.zip").status == 0
    assert len(lexscore.score("run.zip", ref).datasets) == 15
    model = package("gensim").models.KeyedVectors.load_word2vec_format(text)
    model.save_word2vec_format(str(tmp_path / "v.bin"), binary=True)
    for path in (text, tmp_path / "v.bin"):
        compared = 0
        for code, values in lexscore.predict(path, ref).run.items():
            pairs = next(ref.rglob(f"{code}.test.data.txt")).read_text(encoding="utf-8").replace(" ", "_")
            for (a, b), value in zip((line.split("\t") for line in pairs.splitlines()), values):
                if a in model and b in model:
                    assert abs(value - model.similarity(a, b)) < 1e-6
                    compared += 1
        assert compared > 10_000


def saved(function, *arrays, **named):
    buffer = io.BytesIO()
    function(buffer, *arrays, **named)
    return buffer.getvalue()


WORDS, MATRIX = list(VECTORS)[1:-1], np.array(list(VECTORS.values()))[1:-1]
MATRICES = {
    "m.npy": {"m.npy": saved(np.save, MATRIX), "m.vocab": lines(WORDS)},
    "1900-w.npy": {"1900-w.npy": saved(np.save, MATRIX), "1900-vocab.pkl": pickle.dumps(WORDS, 0)},
    "h.zip/sgns/1900-w.npy": {
        "h.zip": zipped(
            {"sgns/1900-w.npy": saved(np.save, MATRIX), "sgns/1900-vocab.pkl": pickle.dumps(WORDS, 0)}
        )
    },
    "1900-u.npy": {"1900-u.npy": saved(np.save, MATRIX), "1900-vocab.pkl": pickle.dumps(WORDS, 0)},
    "m.npz": {"m.npz": saved(np.savez, vectors=MATRIX, words=WORDS)},
    "m.zip/b.txt": {"m.zip": zipped({"a.txt": "", "b.txt": TEXT})},
}


@pytest.mark.parametrize("name", MATRICES)
def test_a_matrix_with_its_words(tmp_path, name):
    assert lexscore.predict(write(tmp_path, MATRICES[name]) / name, DEMO).run["en-de"] == pytest.approx(
        expected("en-de")
    )


def test_a_word_list_that_would_run_code_is_refused(tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    write(tmp_path, {**MATRICES["1900-w.npy"], "1900-vocab.pkl": pickle.dumps([Touch()])})
    write(tmp_path, {"o.npy": saved(np.save, np.array([Touch()]))})
    for name in ("1900-w.npy", "o.npy"):
        with pytest.raises(lexscore.LexscoreError, match="pickle"):
            lexscore.predict(tmp_path / name, DEMO)
    assert not (tmp_path / "touched").exists()


def test_the_same_vectors_give_the_same_run_as_a_file_and_as_any_object(package, tmp_path):
    lowered = {
        word.lower(): vector for word, vector in VECTORS.items() if "_" not in word[:6] and word.strip()
    }
    path = write(tmp_path, {"v": text_vectors(lowered)}) / "v"
    models = [
        lowered,
        {word: vector.tolist() for word, vector in lowered.items()},
        package("pandas").DataFrame(lowered).T,
        package("gensim").models.KeyedVectors.load_word2vec_format(path),
        (list(lowered), np.array(list(lowered.values()))),
        lambda terms: list(map(lowered.get, terms)),
    ]
    from_file = lexscore.predict(path, DEMO)
    for model in [*models, *({"en": model, "de": model} for model in models)]:
        prediction = lexscore.predict(model, DEMO)
        assert prediction.run["en-de"] == pytest.approx(from_file.run["en-de"], abs=1e-6)
        assert prediction.coverage["en-de"] == from_file.coverage["en-de"]


def test_a_fasttext_model_composes_unknown_words(package, tmp_path):
    gensim = package("gensim")
    model = gensim.models.FastText([["gift", "doctor", "start"]] * 9, vector_size=8, bucket=500, workers=1)
    gensim.models.fasttext.save_facebook_model(model, str(tmp_path / "m.bin"))
    plain = (tmp_path / "m.bin").read_bytes()
    packed = {"m.bin.gz": gzip.compress(plain), "m.zip": zipped({"m.bin": plain}), "unpacked.gz": plain}
    for given in (*(write(tmp_path, packed) / name for name in ("m.bin", *packed)), model):
        prediction = lexscore.predict(given, DEMO)
        assert prediction.run["en"][0] == pytest.approx(model.wv.similarity(*demo_pairs("en")[0]), abs=1e-6)
        assert prediction.routes["en"][0] == "subwords"


@pytest.mark.parametrize(
    ("language", "term", "tokens"),
    [
        ("de", "Maße", ["maße", "MASSE", "masse"]),
        ("en", "Apple", ["apple", "APPLE"]),
        ("tr", "Irak", ["ırak", "irak"]),
        ("tr", "İl", ["il", "ıl"]),
        ("en", "Irak", ["irak", "ırak"]),
        ("en", "X-ray", ["x_ray", "x", "ray"]),
        ("en", "X-ray", ["x-ray", "x_ray"]),
        ("en", "sun-n", ["sun-n", "sun"]),
        ("en", "sun_nn", ["sun", "nn"]),
    ],
)
def test_the_nearest_form_wins(language, term, tokens):
    model = {token: [1, n] for n, token in reversed(list(enumerate(tokens)))}
    [(_, (term, _))] = word_pairs([(term, "other-n")], [language])
    assert Lexicon(model, [term], None).find(term).vector.tolist() == [1, 0]


def test_a_tag_is_no_word():
    [(_, (term, _))] = word_pairs([("foo-n", "bar-v")], ["en"])
    assert Lexicon({"n": [1, 2]}, [term], None).find(term) == ("unknown", None)


@pytest.mark.parametrize("name", ["sharp-s-wrong-vector", "pos-suffix-averaged"])
def test_vectors_that_give_the_gold(cli, case, name):
    case(name)
    assert cli("predict", "v.vec", "--ref", "ref", "--out", "run.zip").status == 0
    assert lexscore.score("run.zip", "ref").scores["subtask1_global"] == pytest.approx(1)


def test_sparse_rows_are_named(cli, case):
    case("sparse-text-called-binary")
    assert "index:value" in cli("predict", "v.vec", "--ref", "ref", "--out", "run.zip").err


def test_without_lzma_only_xz_files_are_refused(cli, tmp_path, monkeypatch):
    vectors = b"a 1 0\nb 1 1\nc 0 1\nd -1 1\n"
    write(tmp_path, {"m.vec": vectors, "m.xz": lzma.compress(vectors), "p.csv": "a,b,3\nb,c,2\nb,d,1\n"})
    monkeypatch.setitem(sys.modules, "lzma", None)
    assert cli("compare", "m.vec", "--on", "p.csv").status == 0
    assert "built without lzma" in cli("compare", "m.xz", "--on", "p.csv").err
