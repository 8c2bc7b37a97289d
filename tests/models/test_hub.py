"""Real Hugging Face models, against their own libraries."""

import json
import shutil

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

import lexscore
from tests.support import DEMO, ROOT, demo_gold, demo_pairs, lines, python, write

ENCODER, CROSS = "sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"


@pytest.fixture
def table(tmp_path):
    rows = [f"{a}\t{b}\t{gold}" for (a, b), gold in zip(demo_pairs("en"), demo_gold("en"))]
    return write(tmp_path, {"pairs.tsv": lines(rows)}) / "pairs.tsv"


@pytest.mark.models
@pytest.mark.parametrize("prompt", [None, "query: "])
def test_an_encoder_by_name_and_as_an_object(package, table, prompt):
    model = package("sentence_transformers").SentenceTransformer(ENCODER)
    cosines = [
        1 - distance.cosine(*model.encode([(prompt or "") + term for term in pair]))
        for pair in demo_pairs("en")
    ]
    result = lexscore.compare(
        {"name": f"hf:{ENCODER}", "object": model}, table, metric="pearson", prompt=prompt
    )
    expected = stats.pearsonr(demo_gold("en"), cosines)[0]
    assert [row["score"] for row in result.rows()] == pytest.approx([expected] * 2, abs=1e-6)
    assert f"{ENCODER}@" in result.signature


@pytest.mark.models
def test_a_cross_encoder_makes_a_run(package):
    expected = package("sentence_transformers").CrossEncoder(CROSS).predict(demo_pairs("en"))
    assert lexscore.predict(f"hf:{CROSS}", DEMO, subtask=1).run["en"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.models
def test_a_use_is_the_mean_of_its_words_pieces(package, tmp_path):
    transformers = package("transformers")
    tokenizer, network = (
        kind.from_pretrained(ENCODER) for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    texts = {
        "1900.txt": "The Mousetrap, it snapped.",
        "1950.txt": "A mousetrap is a plan to catch someone out.",
    }
    pieces = len(tokenizer.tokenize("mousetrap"))
    states = [
        network(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].detach()
        for text in texts.values()
    ]
    expected = distance.cosine(*(np.mean(own[2 : 2 + pieces].numpy(), axis=0) for own in states))
    change = lexscore.measure_change(write(tmp_path, texts), ["mousetrap"], model=f"hf:{ENCODER}", raw=True)
    assert pieces > 1
    assert change.distance[0, 0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.models
def test_a_short_name_and_a_decoder_without_padding(package, table):
    decoder = package("sentence_transformers").SentenceTransformer("distilbert/distilgpt2")
    decoder.tokenizer.pad_token = decoder.tokenizer.eos_token
    cosines = [1 - distance.cosine(*map(decoder.encode, pair)) for pair in demo_pairs("en")]
    result = lexscore.compare(["hf:all-MiniLM-L6-v2", "hf:distilbert/distilgpt2"], table, metric="pearson")
    assert result.rows()[1]["score"] == pytest.approx(stats.pearsonr(demo_gold("en"), cosines)[0], abs=1e-4)
    assert f"model:{ENCODER}@" in result.signature


@pytest.mark.models
def test_comedis_english_pairs_in_two_layers(published):
    folder = published / "comedi" / "subtask1" / "test" / "english"
    result = lexscore.compare({"last": f"hf:{ENCODER}", "2": f"hf:{ENCODER}"}, folder, layer={"2": 2})
    assert {row["model"]: round(row["score"], 4) for row in result.rows()} == {"last": 0.2836, "2": 0.4013}


@pytest.mark.models
def test_mcl_wic_and_dwug_equal_a_plain_implementation(package, published, data, tmp_path):
    transformers = package("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    network = transformers.AutoModel.from_pretrained(ENCODER).requires_grad_(False)

    def vector(text, start, end):
        start, end, cut = int(start), int(end), max(int(start) - 130, 0)
        pieces = tokenizer(text[cut : end + 130], return_tensors="pt")
        first, last = pieces.char_to_token(start - cut), pieces.char_to_token(end - cut - 1)
        return network(**pieces).last_hidden_state[0, first : last + 1].mean(dim=0).numpy()

    def check(benchmark, gold, pairs, **options):
        expected = stats.pearsonr(gold, [1 - distance.cosine(*pair) for pair in pairs])[0]
        [row] = lexscore.compare(f"hf:{ENCODER}", benchmark, metric="pearson", **options).rows()
        assert row["score"] == pytest.approx(expected, abs=1e-5)

    items, tags = (
        json.loads((published / "mcl-wic" / f"test.en-en.{end}").read_bytes()) for end in ("data", "gold")
    )
    items = [{**item, **tag} for item, tag in zip(items, tags)][:60]
    check(
        write(tmp_path, {"wic.json": json.dumps(items)}) / "wic.json",
        [float(item["tag"] == "T") for item in items],
        [
            [vector(*(item[name + n] for name in ("sentence", "start", "end"))) for n in "12"]
            for item in items
        ],
        texts=["sentence1", "sentence2"],
        spans=["start1", "end1", "start2", "end2"],
    )

    # DWUG's own uses, with made-up judgments. The second annotator cannot decide.
    shutil.unpack_archive(data / "change" / "dwug-en-uses.tar.xz", tmp_path, filter="data")
    gold, pairs = [], []
    for word in ("plane_nn", "graft_nn"):
        folder = tmp_path / "dwug_en" / "data" / word
        uses = [
            line.split("\t") for line in (folder / "uses.csv").read_text(encoding="utf-8").splitlines()[1:21]
        ]
        vectors = [vector(use[6], *use[7].split(":")) for use in uses]
        rows = ["identifier1\tidentifier2\tannotator\tjudgment\tcomment\tlemma"]
        for n in range(19):
            rows += [
                f"{uses[n][4]}\t{uses[n + 1][4]}\t{a}\t{j}\t\t{word}" for a, j in (("a", n % 4 + 1), ("b", 0))
            ]
            gold.append(n % 4 + 1)
            pairs.append(vectors[n : n + 2])
        write(folder, {"judgments.csv": lines(rows)})
    check(tmp_path / "dwug_en", gold, pairs)


@pytest.mark.slow
def test_no_command_without_such_a_model_imports_torch(tmp_path):
    """Here torch and its users are packages that stop the program."""
    write(
        tmp_path,
        {
            f"{name}.py": "import os; os._exit(9)"
            for name in ("torch", "transformers", "sentence_transformers")
        },
    )
    examples, run = ROOT / "examples", [ROOT / "examples" / "run", "--ref", DEMO]
    for command in (
        ["score", *run],
        ["rank", *run],
        ["new", "t", examples / "ratings.csv"],
        ["bundle", "t"],
        ["predict", examples / "vectors.txt", "--ref", DEMO, "--out", "run.zip"],
        ["compare", examples / "vectors.txt", "--on", examples / "ratings.csv"],
        ["change", "report", examples / "texts.csv", "--html", "change.html"],
    ):
        assert python("-m", "lexscore", *command, cwd=tmp_path).returncode == 0
    assert (
        python("-m", "lexscore", "compare", "hf:x", "--on", examples / "ratings.csv", cwd=tmp_path).returncode
        == 9
    )
