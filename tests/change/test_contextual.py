import csv
import re
import shutil

import numpy as np
import pytest
from scipy.spatial import distance

import lexscore
from lexscore.change.report import area_under_roc
from tests.change.support import bag_of_words, write_drifting
from tests.support import CASES, lines, write


class Recording:
    def __init__(self):
        self.uses = []

    def __call__(self, uses):
        self.uses += uses
        return bag_of_words(uses)


@pytest.fixture
def ends(tmp_path):
    write_drifting(tmp_path / "texts")
    return [tmp_path / "texts" / name for name in ("1900.txt", "1970.txt")]


def test_apd_and_prototypes_follow_their_definitions(ends):
    model = Recording()
    apd = lexscore.measure_change(ends, ["drifter"], model=model, uses=30, raw=True).distance
    early, late = (np.array(bag_of_words([use for use in model.uses if use.bin == n])) for n in (0, 1))
    assert (len(early), len(late)) == (30, 30)
    assert apd == pytest.approx(distance.cdist(early, late, "cosine").mean(), abs=1e-6)
    means = [(own / np.linalg.norm(own, axis=1, keepdims=True)).mean(axis=0) for own in (early, late)]
    prototypes = lexscore.measure_change(
        ends, ["drifter"], model=model, uses=30, raw=True, distance="prototype"
    )
    assert prototypes.distance == pytest.approx(distance.cosine(*means), abs=1e-6)


def test_each_use_is_encoded_once_and_the_seed_chooses_the_sample(ends):
    samples = []
    for seed in (1, 1, 2):
        model = Recording()
        change = lexscore.measure_change(ends, ["drifter", "stayer"], model=model, uses=20, seed=seed)
        assert len(set(model.uses)) == len(model.uses)
        assert change.p[0] <= 0.05
        samples.append(model.uses)
    assert samples[0] == samples[1] != samples[2]


def test_a_use_is_its_sentence_as_written(tmp_path):
    write(
        tmp_path,
        {"1900.txt": "Before it. “The Mouse,” said Mr. Poe, “is a mouse!” After.", "1950.txt": "L'ﬁn MOUSE."},
    )
    model = Recording()
    lexscore.measure_change(tmp_path, ["mouse"], model=model, raw=True)
    assert [use.text[use.start : use.end] for use in model.uses] == ["Mouse", "mouse", "MOUSE"]
    assert model.uses[0].text == "“The Mouse,” said Mr. Poe, “is a mouse!”"


@pytest.mark.parametrize("model", [lambda uses: [[1.0]], lambda uses: None])
def test_a_function_that_gives_no_matrix_is_refused(ends, model):
    with pytest.raises(lexscore.LexscoreError, match="one vector, or None, for each"):
        lexscore.measure_change(ends, ["drifter"], model=model)


def test_exported_uses_are_a_corpus_with_the_same_distances(cli, ends, tmp_path):
    write(tmp_path, {"words.txt": lines(["drifter", "stayer", "absent"])})
    outcome = cli("change", "uses", *ends, "--words", "words.txt", "--uses", 25, "--out", "uses.tsv")
    assert "100 uses of 2 words" in outcome.out
    assert "Not in the corpus: absent" in outcome.err
    rows = list(
        csv.DictReader((tmp_path / "uses.tsv").read_text(encoding="utf-8-sig").splitlines(), delimiter="\t")
    )
    for row in rows:
        assert row["context"][slice(*map(int, row["indexes_target_token"].split(":")))] == row["lemma"]
    assert {(row["date"], row["grouping"]) for row in rows} == {("1900", "1"), ("1970", "2")}
    direct = lexscore.measure_change(ends, ["drifter", "stayer"], model=bag_of_words, uses=25, raw=True)
    exported = lexscore.measure_change(tmp_path / "uses.tsv", model=bag_of_words, raw=True)
    assert exported.distance == pytest.approx(direct.distance, abs=1e-6)
    [drifter, _] = lexscore.measure_change(tmp_path / "uses.tsv", model=bag_of_words).rows()
    assert (drifter["p"] <= 0.05, drifter["changed"]) == (True, None)


def test_dwug_with_the_control_beside_the_gold(cli, data, tmp_path):
    shutil.unpack_archive(data / "change" / "dwug-en-uses.tar.xz", tmp_path, filter="data")
    reference = ["--ref", data / "semeval2020" / "truth", "--task", "semeval2020"]
    outcome = cli(
        "change", "measure", "dwug_en", *reference, "--dataset", "task2-english", "--out", "run.zip"
    )
    figures = re.search(
        r"37 words: (\S+) for the distance, (\S+) with the periods shuffled, and (\S+) for",
        " ".join(outcome.out.split()),
    )
    scored = lexscore.score(tmp_path / "run.zip", reference[1], task="semeval2020").datasets["task2-english"]
    assert float(figures[3]) == pytest.approx(scored.score.value, abs=5e-4)


def test_the_area_under_the_roc_curve_is_scikit_learns(package):
    gold = np.repeat([1, 0], [40, 60])
    scores = np.random.RandomState(0).normal(gold).round(1)
    assert area_under_roc(gold, scores) == pytest.approx(
        package("sklearn.metrics").roc_auc_score(gold, scores)
    )


def test_uses_that_the_model_cannot_encode_give_no_figure(ends):
    def model(uses):
        return [
            vector * (np.nan if use.word == "drifter" else 1) for use, vector in zip(uses, bag_of_words(uses))
        ]

    drifter, stayer = lexscore.measure_change(
        ends, ["drifter", "stayer"], model=model, uses=20, controls=19
    ).rows()
    assert (drifter["distance"], drifter["p"], drifter["reason"]) == (None, None, "unknown to the model")
    assert stayer["p"] > 0.05
    with pytest.raises(lexscore.LexscoreError, match="The model cannot encode them"):
        lexscore.measure_change(ends, ["drifter"], model=lambda uses: [[np.nan]] * len(uses))


def test_a_layer_is_for_a_transformer(cli, ends):
    assert "--layer is for a transformer" in cli("change", "measure", *ends, "--layer", 2).err


@pytest.mark.models
def test_a_transformer_on_published_forms_of_uses(cli, case):
    model = "hf:sentence-transformers/all-MiniLM-L6-v2"
    plain, quoted = (
        lexscore.measure_change(CASES / "quoted-uses" / name, model=model) for name in ("plain", "pandas")
    )
    assert quoted.distance == pytest.approx(plain.distance)
    lower = lexscore.measure_change(CASES / "quoted-uses" / "plain", model=model, layer=2)
    assert lower.distance != pytest.approx(plain.distance, abs=0.001)
    assert re.search(r"all-MiniLM-L6-v2@\w+\|layer:2\|.*distance:apd", lower.signature)
    assert "layer 2" in lower.to_latex()
    case("unknown-pieces")
    outcome = cli("change", "measure", "uses", "--model", model)
    assert (outcome.status, "The model cannot encode them" in outcome.err) == (2, True)


def test_a_function_may_give_a_data_frame_or_no_vector(ends, package):
    def measured(model):
        return lexscore.measure_change(ends, ["drifter"], model=model, raw=True).distance[0, 0]

    def without_some(missing):
        return lambda uses: [missing if n % 3 else v for n, v in enumerate(bag_of_words(uses))]

    frame = package("pandas").DataFrame
    assert measured(lambda uses: frame(bag_of_words(uses))) == measured(bag_of_words)
    assert measured(without_some(None)) == measured(without_some(np.zeros(32))) != measured(bag_of_words)


def test_two_functions_in_one_report_keep_their_own_figures(ends):
    def reversed_rows(uses):
        return bag_of_words(uses)[::-1]

    both, alone = (
        list(lexscore.report_change(ends, ["drifter"], model=models, uses=10).models.values())
        for models in ([bag_of_words, reversed_rows], [bag_of_words])
    )
    assert both[0]["curve"][0].value == alone[0]["curve"][0].value != both[1]["curve"][0].value
