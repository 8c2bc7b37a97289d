"""Real Hugging Face models, against their own libraries."""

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
