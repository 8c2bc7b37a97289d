import csv
import gzip
import pickle
import re

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

import lexscore
from lexscore.change import controls, lists
from lexscore.change.method import MODELS
from lexscore_scorer.bootstrap import SEED
from tests.change.support import bag_of_words, curves, dense_ppmi, write_drifting
from tests.support import (
    ROOT,
    commands,
    lines,
    read,
    spelled,
    text_vectors,
    topic_sentences,
    unzipped,
    write,
    zipped,
)


@pytest.fixture
def drifting(tmp_path):
    return write_drifting(tmp_path / "texts")


def test_ppmi_curves_follow_the_definition(cli, drifting, tmp_path):
    write(tmp_path, {"words.txt": "Drifter\nabsent\n"})
    assert "bins: absent" in cli("change", "measure", "texts", "--words", "words.txt", "--out", "run.zip").err
    vocabulary = sorted(set(" ".join(drifting.values()).split()))
    vectors = [dense_ppmi(text, "drifter", vocabulary) for text in drifting.values()]
    expected = [distance.cosine(a, b) for a, b in zip(vectors, vectors[1:])]
    measured = curves(tmp_path / "run.zip")
    assert measured["Drifter"] == pytest.approx(expected)
    assert measured["absent"] == pytest.approx([(min(expected) + max(expected)) / 2] * 7)
    with_controls = lexscore.measure_change(tmp_path / "texts", ["drifter"], controls=2)
    assert with_controls.distance[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("is_frequent", [False, True])
def test_noise_and_p_are_those_of_corpora_dealt_anew(tmp_path, monkeypatch, is_frequent):
    """A frequent word's shares come from its own cut, and a rarer word's from the corpus's."""
    monkeypatch.setattr("lexscore.change.counts.FREQUENT", 1 if is_frequent else 1000)
    rows = topic_sentences(1200)
    documents = [lines(row.rsplit(" ", 1)[0] for row in rows[n::12]) for n in range(12)]
    write(tmp_path, {f"{'ab'[n // 6]}/{n:02}.txt": text for n, text in enumerate(documents)})
    vocabulary, expected = sorted(set("".join(documents).split())), []
    counts, sizes = (
        np.array([count(text.split()) for text in documents])
        for count in (lambda words: words.count("aaa"), len)
    )
    random = np.random.RandomState(SEED)

    def halves(order, amounts):
        """Cut where the first bin's amount is most nearly reached."""
        cut = 1 + np.abs(amounts[order].cumsum() - amounts[:6].sum()).argmin()
        return ["".join(documents[n] for n in own) for own in np.split(order, [cut])]

    for order in [np.arange(12), *(random.permutation(12) for _ in range(19))]:
        both = zip(halves(order, counts), halves(order, counts if is_frequent else sizes))
        expected.append(distance.cosine(*(dense_ppmi(own, "aaa", vocabulary, whole) for own, whole in both)))
    genuine, noise = expected[0], np.mean(expected[1:])
    [row] = lexscore.measure_change(tmp_path, ["aaa"], controls=19).rows()
    assert [row["distance"], row["noise"], row["change"], row["p"]] == pytest.approx(
        [genuine, noise, (genuine - noise) / (1 - noise), np.mean(np.array(expected) >= genuine)], abs=1e-5
    )


def test_the_vocabulary_is_ranked_with_few_false_discoveries(cli, drifting, tmp_path):
    assert cli("change", "measure", "texts/1900.txt", "texts/1970.txt", "--table", "t.csv").status == 0
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) > 100
    assert (rows[0]["word"], rows[0]["changed"]) == ("drifter", "1")
    assert sum(row["changed"] == "1" for row in rows) <= 3


def test_false_discoveries_are_controlled_as_in_scipy():
    p = np.random.RandomState(0).beta(0.3, 2, 200)
    assert controls.discoveries(p).tolist() == (stats.false_discovery_control(p) <= 0.05).tolist()


def test_few_controls_give_students_p():
    values = np.array([0.9, 0.5, 0.7, 0.55])
    expected = stats.ttest_ind(values[:1], values[1:], alternative="greater").pvalue
    assert controls.p_values(values) == pytest.approx(expected)


@pytest.mark.parametrize("model", [*MODELS, bag_of_words])
def test_every_model_finds_the_word_that_drifts(package, drifting, tmp_path, model):
    if "sgns" in str(model):
        package("gensim")
    ends = [tmp_path / "texts" / name for name in ("1900.txt", "1970.txt")]
    drifter, *others = lexscore.measure_change(
        ends, ["drifter", "stayer", "aaa"], model=model, raw=True
    ).distance
    assert drifter > (1.1 if callable(model) else 1.5) * max(others)  # Any two uses are far apart.


def test_a_run_that_misses_most_targets_is_refused(cli, drifting, tmp_path):
    write(tmp_path, {"words.txt": "aaa\naab_nn\naac_nn\n"})
    outcome = cli("change", "measure", "texts", "--words", "words.txt", "--out", "run.zip")
    assert "2 of the 3 words" in outcome.err
    assert not (tmp_path / "run.zip").exists()


def test_own_vectors_are_aligned_by_procrustes(cli, tmp_path):
    base = np.random.RandomState(0).normal(size=(300, 6))
    moved = np.vstack([-base[:1], base[1:]])
    rotated = moved @ stats.ortho_group.rvs(6, random_state=1)
    words = [spelled(number) for number in range(300)]
    spaces = {"a.vec": base, "b.vec": rotated, "same-space.vec": moved}
    write(
        tmp_path,
        {"words.txt": "aaa\naab\n", **{n: text_vectors(dict(zip(words, m))) for n, m in spaces.items()}},
    )

    def measured(*arguments):
        assert cli("change", "measure", *arguments, "--words", "words.txt", "--out", "run.zip").status == 0
        return [value for (value,) in curves(tmp_path / "run.zip").values()]

    assert measured("a.vec", "b.vec") == pytest.approx([2, 0], abs=1e-3)
    assert measured("a.vec", "same-space.vec", "--aligned") == pytest.approx([2, 0], abs=1e-6)
    assert measured("a.vec", "b.vec", "--aligned")[1] == pytest.approx(
        distance.cosine(base[1], rotated[1]), abs=1e-6
    )
    [row] = lexscore.measure_change([tmp_path / "a.vec", tmp_path / "b.vec"], ["aaa"]).rows()
    assert (row["noise"], row["p"], row["changed"]) == (None, None, None)


def test_vectors_in_a_folder_for_each_period_or_beside_their_word_lists(tmp_path):
    for year, second in ((1900, [1, 0]), (1950, [0, 1])):
        write(tmp_path, {f"text/{year}/model.vec": text_vectors({"x": [1, 0], "y": second})})
        write(tmp_path, {f"arrays/{year}.vocab": "x\ny\n"})
        np.save(tmp_path / "arrays" / f"{year}.npy", [[1, 0], second])
    for folder in ("text", "arrays"):
        change = lexscore.measure_change(tmp_path / folder, ["x", "y"], aligned=True)
        assert (change.steps, change.distance.tolist()) == (["1900 to 1950"], [[0], [1]])


def test_word_is_a_word_below_the_first_line(tmp_path):
    path = write(tmp_path, {"words.txt": "war\nword\nunion\n"}) / "words.txt"
    assert lists.read_words(path) == ["war", "word", "union"]


def test_graded_change_for_one_language_of_semeval2020(cli, drifting, tmp_path):
    words = ["drifter", *map(spelled, range(36))]
    write(
        tmp_path / "ref",
        {"task2-english.test.data.txt": lines(words), "task2-swedish.test.data.txt": lines(words[:31])},
    )
    command = [
        "change",
        "measure",
        "texts/1900.txt",
        "texts/1970.txt",
        "--ref",
        "ref",
        "--task",
        "semeval2020",
        "--out",
        "run.zip",
    ]
    assert "--dataset" in cli(*command).err
    assert cli(*command, "--dataset", "task2-english").status == 0
    rows = unzipped((tmp_path / "run.zip").read_bytes())["answer/task2/english.txt"].decode().splitlines()
    assert max(rows, key=lambda row: float(row.split("\t")[1])).startswith("drifter")


def test_semeval2020s_zips_give_a_whole_entry(cli, drifting, tmp_path):
    sizes = {"english": 37, "german": 48, "latin": 40, "swedish": 31}
    for language, size in sizes.items():
        root, words = f"semeval2020_ulscd_{language[:3]}", ["drifter", *map(spelled, range(size - 1))]
        files = {"targets.txt": lines(words), "README.md": "About", "truth/binary.txt": "drifter\t1\n"}
        for number, year in enumerate((1900, 1970), 1):
            files[f"corpus{number}/lemma/c.txt.gz"] = gzip.compress(drifting[f"{year}.txt"].encode())
            files[f"corpus{number}/token/c.txt.gz"] = gzip.compress(b"drifter is always the same\n" * 9999)
        write(tmp_path, {f"{root}.zip": zipped({f"{root}/{name}": data for name, data in files.items()})})
    assert cli("change", "measure", *tmp_path.glob("*.zip"), "--out", "answer.zip").status == 0
    entry = unzipped((tmp_path / "answer.zip").read_bytes())
    assert set(entry) == {f"answer/task{n}/{language}.txt" for n in (1, 2) for language in sizes}
    for name, data in entry.items():
        values = {word: float(value) for word, value in map(str.split, data.decode().splitlines())}
        assert len(values) == sizes[name[13:-4]]
        assert values["drifter"] == max(values.values()) > 3 * np.mean(list(values.values()))
    one = lexscore.measure_change(tmp_path / "semeval2020_ulscd_eng.zip", ["drifter"], raw=True)
    assert one.steps == ["corpus1 to corpus2"]
    command = ["change", "measure", *tmp_path.glob("sem*.zip"), "--raw", "--out", "one.zip", "--dataset"]
    assert cli(*command, "task2-latin").status == 0
    assert list(unzipped((tmp_path / "one.zip").read_bytes())) == ["answer/task2/latin.txt"]
    assert "takes one of" in cli(*command, "other").err


def test_histwords_files_in_a_zip(tmp_path):
    for year, second in ((1900, [1, 0]), (1910, [0, 1])):
        write(tmp_path / "svd", {f"{year}-vocab.pkl": pickle.dumps(["x", "y"], 2)})
        for part, matrix in (("w", [[1, 0], second]), ("c", [[0, 1], [0, 1]]), ("u", [[1, 1], [1, 1]])):
            np.save(tmp_path / "svd" / f"{year}-{part}.npy", np.array(matrix, float))
    write(
        tmp_path, {"all.zip": zipped({f"svd/{name}": data for name, data in read(tmp_path / "svd").items()})}
    )
    for name in ("svd", "all.zip"):
        change = lexscore.measure_change(tmp_path / name, ["x", "y"], aligned=True)
        assert (change.steps, change.distance.tolist()) == (["1900 to 1910"], [[0], [1]])


def test_the_commonest_words_are_measured_and_numbers_are_not(tmp_path):
    text = lines(f"freedom in 1900 for {row}" for row in topic_sentences(300))
    words = lexscore.measure_change(write(tmp_path, {"a": text, "b": text}), raw=True).words
    assert {"freedom", "in", "for"} <= set(words)
    assert "1900" not in words


def test_skipgram_reads_all_of_a_long_line(package, drifting, tmp_path):
    package("gensim")
    for year in (1900, 1970):
        rows = drifting[f"{year}.txt"].splitlines()  # The two words come last, after 30,000 others.
        write(tmp_path / "long", {f"{year}.txt": " ".join(sorted(rows * 2, key=lambda row: "er " in row))})
    drifter, stayer = lexscore.measure_change(
        tmp_path / "long", ["drifter", "stayer"], model="sgns", raw=True
    ).distance
    assert drifter > 1.5 * stayer


def test_without_a_list_words_are_ordered_by_change_from_first_to_last(drifting, tmp_path):
    files = [tmp_path / "texts" / f"{year}.txt" for year in (1900, 1930, 1970)]
    words = lexscore.measure_change(files, controls=5).words
    overall = lexscore.measure_change(files, words, periods=[1, 3], controls=5)
    assert (words[0], overall.steps) == ("drifter", ["1900 to 1970"])
    assert (np.diff(overall.change[:, 0]) <= 1e-6).all()


@pytest.mark.parametrize("periods", ["1", "1 1", "0 2", "1 9", "1 2 3", "en=1,2", "x y"])
def test_periods_are_two_bins(cli, drifting, periods):
    outcome = cli("change", "measure", "texts", "--periods", *periods.split())
    assert (outcome.status, "The bins are 1: 1900; 2: 1910" in outcome.err) == (2, True)


def test_each_dataset_of_a_run_has_its_own_periods(cli, case, tmp_path):
    case("three-period-pairs")
    assert cli("new", "t", "gold.tsv", "--separate", 1, "2-4").status == 0
    command = ["change", "measure", "uses.csv", "--ref", "t", "--out", "run.zip"]
    [offered] = commands(cli(*command))
    assert "Each dataset needs its own bins" in cli(*command, "--periods", 1, 2).err
    codes = [word.partition("=")[0] for word in offered[len(command) + 1 :]]
    assert cli(*command, "--periods", f"{codes[0]}=1,2").status == 2
    assert commands(cli(*command, "--dataset", codes[2]))
    assert not (tmp_path / "run.zip").exists()
    pairs = dict(zip(codes, [(1, 2), (2, 3), (1, 3)]))
    assert (
        cli(*command, "--periods", *(f"{code}={a},{b}" for code, (a, b) in reversed(pairs.items()))).status
        == 0
    )
    run = unzipped((tmp_path / "run.zip").read_bytes())
    for code, pair in pairs.items():
        alone = lexscore.measure_change("uses.csv", periods=pair)
        answers = dict(map(str.split, run[f"{code}.output.txt"].decode().splitlines()))
        assert [float(answers[word]) for word in alone.words] == pytest.approx(alone.change[:, 0], abs=1e-6)
    assert lexscore.score("run.zip", "t").scores["subtask1_global"] > 0.7
    lexscore.measure_change("uses.csv", ref="t", periods=pairs, out="again.zip")
    assert unzipped((tmp_path / "again.zip").read_bytes()) == run


@pytest.mark.parametrize("form", ["table", "markdown", "latex", "json", "csv"])
def test_each_format_has_the_figures_and_the_signature(cli, form):
    printed = cli(
        "change", "measure", ROOT / "examples" / "texts.csv", "--bins", 2, "--raw", "--format", form
    ).out
    assert "mouse" in printed
    assert "0.95" in printed
    assert re.search(r"model:ppmi\\?\|controls:0", printed)


def test_words_from_pandas_and_the_tables_legend(package):
    words = package("pandas").Series(["mouse", "bread"])
    change = lexscore.measure_change(ROOT / "examples" / "texts.csv", words, bins=2)
    assert change.words == ["mouse", "bread"]
    assert "From PPMI, with 199 controls" in change.to_latex()
    with pytest.raises(lexscore.LexscoreError, match="a list of strings"):
        lexscore.measure_change(ROOT / "examples" / "texts.csv", words.to_frame(), bins=2)


def test_counting_in_small_batches_changes_no_figure(drifting, tmp_path, monkeypatch):
    def measured():
        return lexscore.measure_change(
            tmp_path / "texts", ["drifter", "aaa", "abb"], periods=(1, 8), controls=5
        )

    whole = measured()
    monkeypatch.setattr("lexscore.change.counts._BATCH_CELLS", 2000)
    monkeypatch.setattr("lexscore.corpora.corpus.BLOCK", 5000)
    in_batches = measured()
    assert in_batches.distance == pytest.approx(whole.distance, abs=1e-6)
    assert in_batches.in_controls == pytest.approx(whole.in_controls, abs=1e-6)


def test_the_number_of_cores_changes_no_figure(tmp_path, monkeypatch):
    write_drifting(tmp_path)
    rows = []
    for cores in (1, 5):
        monkeypatch.setattr("os.sched_getaffinity", lambda _, cores=cores: set(range(cores)), raising=False)
        rows.append(lexscore.measure_change(tmp_path, bins=3, controls=19).rows())
    assert rows[0] == rows[1]
