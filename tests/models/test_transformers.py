"""Each kind of checkpoint, as a small model with random weights, against the library that saved it."""

import json
import re
import shutil
import string
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

import lexscore
from lexscore.vectors.hub import TargetEncoder
from tests.models.test_in_context import COLUMNS, GOLD, ROWS, TARGETS
from tests.support import DEMO, ROOT, demo_pairs, lines, write

pytestmark = pytest.mark.models

RATINGS = ROOT / "examples" / "ratings.csv"
PAIRS = demo_pairs("en")
SIZES = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 24}
PIECES = [*string.ascii_lowercase, *(f"##{c}" for c in string.ascii_lowercase), *".,':", "yes", "no"]
VOCABULARY = {piece: n for n, piece in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *PIECES])}


@pytest.fixture(scope="module")
def libraries(package):
    names = {
        "torch": "torch",
        "hf": "transformers",
        "st": "sentence_transformers",
        "tensors": "safetensors.torch",
    }
    return SimpleNamespace(**{short: package(name) for short, name in names.items()})


@pytest.fixture
def saved(libraries, tmp_path):
    """Saves a network of that class with a tokenizer of letters, and returns its folder."""

    def save(kind="BertModel", added=(), **settings):
        folder, network_class = tmp_path / kind, getattr(libraries.hf, kind)
        tokenizer = libraries.hf.BertTokenizer(vocab=VOCABULARY)
        tokenizer.add_tokens(list(added))
        libraries.torch.manual_seed(0)
        settings = {
            **SIZES,
            "vocab_size": len(tokenizer),
            "pad_token_id": 0,
            "initializer_range": 0.3,
            **settings,
        }
        network_class(network_class.config_class(**settings)).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return save


def run(model, **options):
    return lexscore.predict(model, DEMO, subtask=1, **options).run["en"]


def similarities(model, **options):
    return model.similarity_pairwise(*(model.encode(list(side), **options) for side in zip(*PAIRS))).numpy()


def states(libraries, folder, text):
    """Each layer's, and the pieces' places."""
    pieces = libraries.hf.AutoTokenizer.from_pretrained(folder)(text, return_offsets_mapping=True)
    network = libraries.hf.AutoModel.from_pretrained(folder)
    network = network.get_encoder() if network.config.is_encoder_decoder else network
    layers = network(libraries.torch.tensor([pieces["input_ids"]]), output_hidden_states=True).hidden_states
    return np.array([layer[0].detach().numpy() for layer in layers]), pieces["offset_mapping"]


def use(text, word, **more):
    return SimpleNamespace(text=text, start=text.index(word), end=text.index(word) + len(word), **more)


def edit_json(path, **changes):
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def with_prefixed_weights(libraries, folder):
    weights = libraries.tensors.load_file(folder / "model.safetensors")
    libraries.tensors.save_file(
        {f"net.{k}": v.clone() for k, v in weights.items()}, folder / "model.safetensors"
    )


def without_tokenizer(libraries, folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()


def as_sparse_encoder(libraries, folder):
    libraries.st.SparseEncoder(str(folder)).save(str(folder), create_model_card=False)


FAULTS = {
    "prefix": (with_prefixed_weights, "lacks weights that it needs"),
    "a layer too many": (
        lambda _, f: edit_json(f / "config.json", num_hidden_layers=4),
        "lacks weights.*layer.3",
    ),
    "no tokenizer": (without_tokenizer, "tokenizer has no vocabulary"),
    "no vocabulary": (lambda _, folder: (folder / "tokenizer.json").unlink(), "tokenizer has no vocabulary"),
    "auto_map": (lambda _, f: edit_json(f / "config.json", auto_map={"AutoModel": "mine.Bert"}), "own code"),
    "cut": (
        lambda _, f: write(f, {"model.safetensors": (f / "model.safetensors").read_bytes()[:-99]}),
        "loaded",
    ),
    "sparse": (as_sparse_encoder, "it is a SparseEncoder"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_checkpoint_is_refused_by_every_command(cli, libraries, saved, tmp_path, fault):
    damage, phrase = FAULTS[fault]
    good = saved("BertForMaskedLM")
    damage(libraries, shutil.copytree(good, tmp_path / "bad"))
    words = ["--words", ROOT / "examples" / "words.txt"]
    for command in (
        ["predict", "hf:bad", "--ref", DEMO, "--out", "run.zip"],
        ["change", "measure", ROOT / "examples" / "texts.csv", "--bins", 2, *words, "--model", "hf:bad"],
        ["compare", "hf:bad", f"good=hf:{good}", "--on", RATINGS],
    ):
        outcome = cli(*command)
        assert outcome.status == 2
        assert re.search(f"hf:bad: .*{phrase}", outcome.err), outcome.err
    assert re.search(r"^good +-?0\.\d{3}\*", outcome.out, re.M)


def test_an_unused_pooler_is_no_fault_and_leaves_the_signature_alone(libraries, saved):
    folder = saved("BertForMaskedLM")
    assert run(f"hf:{folder}") == pytest.approx(
        similarities(libraries.st.SentenceTransformer(folder)), abs=1e-5
    )
    assert len({lexscore.predict(f"hf:{folder}", DEMO).signature for _ in range(2)}) == 1


def test_dense_passage_retrieval_gets_a_message(saved):
    for kind in ("DPRContextEncoder", "DPRQuestionEncoder"):
        with pytest.raises(
            lexscore.LexscoreError, match=f"{kind}: (this model cannot be|its checkpoint lacks)"
        ):
            run(f"hf:{saved(kind)}")


@pytest.mark.parametrize("similarity", ["cosine", "dot", "euclidean", "manhattan"])
def test_a_saved_similarity_and_prompt_hold_and_are_recorded(libraries, saved, similarity):
    folder, prompts = saved(), {"prompts": {"query": "query: "}, "default_prompt_name": "query"}
    model = libraries.st.SentenceTransformer(folder, similarity_fn_name=similarity, **prompts)
    model.save(folder, create_model_card=False)
    for given in (f"hf:{folder}", model):
        assert run(given) == pytest.approx(similarities(model), abs=1e-4)
    assert run(model, prompt="") == pytest.approx(similarities(model, prompt=""), abs=1e-4)
    result = lexscore.compare(f"hf:{folder}", RATINGS)
    assert f'prompt:"query: "|layer:last|pooling:mean|similarity:{similarity}' in result.signature
    assert f'prompt "query: "; layer last; pooling mean; similarity {similarity}.' in result.to_markdown()


def test_a_prompt_for_one_model(cli, saved):
    models = [f"{name}=hf:{saved()}" for name in "ab"]
    table = json.loads(
        cli("compare", *models, "--on", RATINGS, "--prompt", "b=x=y: ", "--format", "json").out
    )
    alone = [
        lexscore.compare(models[0], RATINGS, prompt=text).rows()[0]["score"] for text in (None, "=x=y: ")
    ]
    assert {row["model"]: row["score"] for row in table["rows"]} == pytest.approx(
        dict(zip("ab", alone)), abs=1e-6
    )
    assert alone[0] != alone[1]
    assert re.search(r'a: model [^;]*; layer.* b: model [^;]*; prompt "x=y: "', table["caption"])
    assert "names none of the transformers" in cli("compare", *models, "--on", RATINGS, "--prompt", "c=x").err


def test_a_prompt_is_never_for_an_unknown_model(saved):
    folder = saved()
    for prompt in ({"No such model": "query: "}, "hf:no/such=query: "):
        with pytest.raises(lexscore.LexscoreError, match="names none of the transformers"):
            lexscore.compare(f"hf:{folder}", RATINGS, prompt=prompt)


def test_a_saved_prompt_goes_by_its_name(libraries, saved):
    model = libraries.st.SentenceTransformer(saved(), prompts={"sts": "find: like text\n"})
    assert run(model, prompt="sts") == pytest.approx(similarities(model, prompt_name="sts"), abs=1e-4)


def test_any_weight_changes_the_signature(libraries, saved):
    model = libraries.st.SentenceTransformer(saved())
    before = lexscore.compare(model, RATINGS).signature
    next(model.parameters()).data[-1] += 1
    assert lexscore.compare(model, RATINGS).signature != before


def test_each_kind_of_cross_encoder_is_run_by_its_class(libraries, saved, tmp_path):
    st, modules = libraries.st, libraries.st.sentence_transformer.modules
    head = modules.Dense(16, 1, activation_function=None, module_output_name="scores")
    from_modules = st.CrossEncoder(modules=[modules.Transformer(saved()), modules.Pooling(16), head])
    from_modules.save(str(tmp_path / "modules"), create_model_card=False)
    st.CrossEncoder(saved("LlamaForCausalLM")).save(str(tmp_path / "causal"), create_model_card=False)
    for folder in (
        tmp_path / "modules",
        tmp_path / "causal",
        saved("BertForSequenceClassification", num_labels=1),
    ):
        assert run(f"hf:{folder}") == pytest.approx(st.CrossEncoder(str(folder)).predict(PAIRS), abs=1e-4)
        with pytest.raises(lexscore.LexscoreError, match="a cross-encoder scores pairs"):
            TargetEncoder(f"hf:{folder}")
    sentences = [(row["sentence1"], row["sentence2"]) for row in ROWS]
    result = lexscore.compare(from_modules, TARGETS, **COLUMNS)
    assert result.rows()[0]["score"] == pytest.approx(
        stats.spearmanr(GOLD, from_modules.predict(sentences))[0]
    )
    assert "target ignored" in result.caption


def test_a_classifier_and_a_bare_language_model_are_not_guessed_at(libraries, saved):
    with pytest.raises(lexscore.LexscoreError, match="gives 3 numbers for a pair"):
        run(f"hf:{saved('BertForSequenceClassification', num_labels=3)}")
    with pytest.raises(lexscore.LexscoreError, match=r"gives 2 numbers for a pair.*--layer -1"):
        lexscore.compare(f"hf:{saved('BertForSequenceClassification', num_labels=2)}", TARGETS, **COLUMNS)
    folder = saved("LlamaForCausalLM")
    with pytest.raises(lexscore.LexscoreError, match=r"language model from a reranker.*--layer -1"):
        run(f"hf:{folder}")
    expected = similarities(libraries.st.SentenceTransformer(folder))
    assert run(f"hf:{folder}", layer=-1) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "settings", "is_decoder"),
    [
        ("BertModel", {}, False),
        ("BertForSequenceClassification", {"num_labels": 3}, False),
        ("RobertaForMaskedLM", {}, False),
        ("T5ForConditionalGeneration", {"d_kv": 8, "d_ff": 24}, False),
        ("BartModel", {"decoder_layers": 1, "decoder_attention_heads": 2}, False),
        ("GPT2LMHeadModel", {}, True),
        ("LlamaForCausalLM", {}, True),
    ],
)
def test_a_use_is_the_mean_of_its_targets_pieces_in_any_layer(libraries, saved, kind, settings, is_decoder):
    folder, texts = saved(kind, **settings), ["On the bank of it.", "A bank, at last, is it."]
    layers = []
    for text in texts:
        hidden, places = states(libraries, folder, text)
        layers.append(
            hidden[
                :, [text[start:end] != "" and 0 <= start - text.index("bank") < 4 for start, end in places]
            ]
        )
    for layer in (None, 0, 2):
        encoder = TargetEncoder(f"hf:{folder}", layer)
        expected = [pieces[-1 if layer is None else layer].mean(axis=0) for pieces in layers]
        assert encoder([use(text, "bank") for text in texts]) == pytest.approx(np.array(expected), abs=1e-4)
    assert any("nothing to the word's right" in note for note in encoder.notes) == is_decoder


def test_a_split_target_and_one_far_into_a_long_text(libraries, saved):
    folder = saved(max_position_embeddings=32)
    encoder, hidden = TargetEncoder(f"hf:{folder}"), states(libraries, folder, "go on up")[0][-1]
    split = use("go on up", "go", spans=((0, 2), (6, 8)))
    assert encoder([split])[0] == pytest.approx(hidden[[1, 2, 5, 6]].mean(axis=0), abs=1e-5)
    cut = states(libraries, folder, "a " * 14 + "up" + " b" * 14)[0][-1, 15:17].mean(axis=0)
    assert encoder([use("a " * 200 + "up" + " b" * 200, "up")])[0] == pytest.approx(cut, abs=1e-5)


def test_layers_of_one_model_cost_one_pass(libraries, saved):
    folder, passes = saved(), []
    model = libraries.st.SentenceTransformer(folder)
    model.transformers_model.encoder.register_forward_hook(lambda *call: passes.append(len(call[2][0])))
    words = {word for line in RATINGS.read_text().splitlines()[1:] for word in line.split(",")[:2]}
    result = lexscore.compare({"a": model, "b": model}, RATINGS, layer={"a": [0, 2, 7]})
    assert len(words) <= sum(passes) < 1.2 * len(words)  # A few more tell how many layers there are.
    assert list(result.coverage) == ["a layer 0", "a layer 2", "a layer 7", "b"]
    assert "Its layers are 0 to 3" in result.failures["a layer 7"]
    scores = {row["model"]: row["score"] for row in result.rows()}
    assert scores["b"] == pytest.approx(lexscore.compare(model, RATINGS).rows()[0]["score"])
    assert scores["a layer 2"] == pytest.approx(lexscore.compare(model, RATINGS, layer=2).rows()[0]["score"])
    first, second = (states(libraries, folder, word)[0][2].mean(axis=0) for word in PAIRS[0])
    assert run(model, layer=2)[0] == pytest.approx(1 - distance.cosine(first, second), abs=1e-5)


def test_a_model_that_weighs_its_layers_keeps_its_own_vectors_beside_a_layer(libraries, saved):
    modules = libraries.st.sentence_transformer.modules
    first = modules.Transformer(saved(output_hidden_states=True))
    weighing = modules.WeightedLayerPooling(16, num_hidden_layers=3, layer_start=1)
    model = libraries.st.SentenceTransformer(modules=[first, weighing, modules.Pooling(16)])
    result = lexscore.compare({"a": model, "b": model}, RATINGS, layer={"b": 1})
    assert result.rows()[0]["score"] == lexscore.compare(model, RATINGS).rows()[0]["score"]
    assert "no layer can be chosen" in result.failures["b"]


def test_padding_on_the_left_does_not_change_a_vector(libraries, saved):
    model = libraries.st.SentenceTransformer(saved("GPT2LMHeadModel"))
    model.tokenizer.padding_side = "left"
    assert run(model) == pytest.approx(similarities(model, batch_size=1), abs=1e-5)


def test_a_model_with_marks_gives_the_embedding_of_the_marked_sentence(libraries, saved):
    folder = saved(added=["<t>", "</t>"])
    model = libraries.st.SentenceTransformer(folder)
    sides = [
        [re.sub(rf"\b{row['word']}\b", r"<t> \g<0> </t>", row[name], count=1) for row in ROWS]
        for name in COLUMNS["texts"]
    ]
    expected = model.similarity_pairwise(*map(model.encode, sides))
    result = lexscore.compare(f"hf:{folder}", TARGETS, metric="pearson", **COLUMNS)
    assert result.rows()[0]["score"] == pytest.approx(stats.pearsonr(GOLD, expected)[0], abs=1e-4)
    assert "pooling:mean|target:marked" in result.signature
    encoder = TargetEncoder(model)
    split = use("go on up", "go", spans=((0, 2), (6, 8)))
    assert encoder([split])[0] == pytest.approx(model.encode("<t> go </t> on <t> up </t>"), abs=1e-5)
    model.max_seq_length = 12  # A sentence is cut on both sides of its target.
    long = use("a " * 200 + "up" + " b" * 200, "up")
    assert encoder([long])[0] == pytest.approx(model.encode("a a a <t> up </t> b b b"), abs=1e-5)


def test_a_marked_sentence_is_pooled_without_its_prompt_if_the_model_says_so(libraries, saved):
    modules = libraries.st.sentence_transformer.modules
    parts = [modules.Transformer(saved(added=["<t>", "</t>"])), modules.Pooling(16, include_prompt=False)]
    model = libraries.st.SentenceTransformer(modules=parts, prompts={"q": "see: "}, default_prompt_name="q")
    found = TargetEncoder(model)([use("go on up", "on")])[0]
    assert found == pytest.approx(model.encode("go <t> on </t> up"), abs=1e-5)


def test_unknown_pieces_count_alike_for_words_uses_and_cross_encoders(saved, tmp_path):
    pairs = [("cup", "mug"), ("car", "bus"), ("sun", "sky"), ("ሰላም", "cup"), ("tea ሰላም", "cup")]
    rows = [f"{a},{b},0:{len(a)},0:{len(b)},{n}" for n, (a, b) in enumerate(pairs)]
    table = write(tmp_path, {"t.csv": lines(["sentence1,sentence2,span1,span2,score", *rows])}) / "t.csv"
    models = [f"hf:{saved()}", f"hf:{saved('BertForSequenceClassification', num_labels=1)}"]
    for options in ({"columns": [1, 2, 5]}, COLUMNS):
        assert [row["coverage"] for row in lexscore.compare(models, table, **options).rows()] == [0.6, 0.6]
    vectors = TargetEncoder(models[0])([use("a ሰላም b", "ሰላም"), use("a ሰላም b", "ሰላም b"), use("a  b", " ")])
    assert np.isnan(vectors).all(axis=1).tolist() == [True, False, True]
    assert np.isnan(TargetEncoder(models[0])([use("a ሰላም b", "ሰላም")])).all()
