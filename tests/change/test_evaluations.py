import csv
import json

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

from lexscore.change import evaluations, lists
from lexscore.change.source import open_source
from tests.support import lines, spelled, text_vectors, topic_sentences, unzipped, write

YEARS = range(1900, 1980, 10)


def dense_ppmi(text, word, vocabulary):
    """The textbook definition, by loops: window 5, context counts to the power 0.75."""
    together, frequency = np.zeros((2, len(vocabulary)))
    for words in map(str.split, text.splitlines()):
        for i, centre in enumerate(words):
            frequency[vocabulary.index(centre)] += 1
            for other in words[max(0, i - 5) : i] + words[i + 1 : i + 6] if centre == word else []:
                together[vocabulary.index(other)] += 1
    share = frequency**0.75 / (frequency**0.75).sum()
    return np.array([max(0, np.log(n / together.sum() / p)) if n else 0 for n, p in zip(together, share)])


def curves(path):
    rows = [
        line.split("\t") for line in unzipped(path.read_bytes())["change.output.txt"].decode().splitlines()
    ]
    return {row[0]: [float(value) for value in row[1:]] for row in rows}


@pytest.fixture
def drifting(tmp_path):
    """`drifter` moves from the topic of `aaa` to that of `aab`; `stayer` keeps to the first."""
    texts = {}
    for step, year in enumerate(YEARS):
        rows = [row.rsplit(" ", 1)[0] for row in topic_sentences(1500, year)]
        more = [row.rsplit(" ", 1)[0] for row in topic_sentences(3000, step)]
        old, new = ([row for row in more if row[2] == topic] for topic in "ab")
        rows += [f"drifter {row}" for row in old[: 105 - 15 * step] + new[: 15 * step]]
        texts[f"{year}.txt"] = lines(rows + [f"stayer {row}" for row in old[105:210]])
    write(tmp_path / "texts", texts)
    return texts


def test_ppmi_curves_follow_the_definition(cli, drifting, tmp_path):
    write(tmp_path, {"words.txt": "Drifter\nabsent\n"})
    assert (
        "midpoint of the run: absent"
        in cli("change", "measure", "texts", "--words", "words.txt", "--out", "run.zip").err
    )
    vocabulary = sorted(set(" ".join(drifting.values()).split()))
    vectors = [dense_ppmi(text, "drifter", vocabulary) for text in drifting.values()]
    expected = [distance.cosine(a, b) for a, b in zip(vectors, vectors[1:])]
    measured = curves(tmp_path / "run.zip")
    assert measured["Drifter"] == pytest.approx(expected)
    assert measured["absent"] == pytest.approx([(min(expected) + max(expected)) / 2] * 7)


def test_the_report_finds_a_known_drift(cli, drifting, tmp_path):
    rated = ["drifter", "stayer", *map(spelled, range(8))]
    files = {
        "shifts.csv": "drifter,aab,towards,1920\ndrifter,aaa,away\n"
        "drifter,aab,towards,1940\ndrifter,<b>,away\n",
        "attested.tsv": "drifter\tchanged\naaa\tstable\naab\tstable\nabsent\tstable\n",
        "ratings.csv": lines(["word,a,b", *(f"{word},{n % 3},{n % 4}" for n, word in enumerate(rated))]),
        "words.txt": "drifter\n",
    }
    write(tmp_path, files)
    options = [part for name in files for part in (f"--{name[:-4]}", name)]
    assert cli("change", "report", "texts", "--html", "report.html", *options).status == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert "<b>" not in (tmp_path / "report.html").read_text(encoding="utf-8")

    shifts = report["known_shifts"]
    assert (shifts["tested"], shifts["expected_sign"], shifts["significant"]) == (2, 1, 1)
    vocabulary = sorted(set(" ".join(drifting.values()).split()))
    for (_, trend), other, start in zip(shifts["pairs"], ("aab", "aaa"), (2, 0)):
        similarity = [
            1 - distance.cosine(*(dense_ppmi(text, w, vocabulary) for w in ("drifter", other)))
            for text in drifting.values()
        ]
        assert (trend["rho"], trend["p"]) == pytest.approx(
            tuple(stats.spearmanr(YEARS[start:], similarity[start:]))
        )

    first, *_, last = report["neighbours"]["drifter"]
    assert all(word == "stayer" or word.endswith("a") for word in first)
    assert all(word.endswith("b") for word in last)
    assert report["attested"]["relative_difference"] > 0
    assert report["attested"]["missing"] == ["absent"]
    before, after = (drifting[f"{year}.txt"].split() for year in (1900, 1970))
    growth = [np.log((after.count(word) + 1) / (before.count(word) + 1)) for word in rated]
    assert report["graded"][1]["pearson"] == pytest.approx(
        stats.pearsonr([n % 3 + n % 4 for n in range(10)], growth)[0]
    )
    # Only one word drifts, so nearly all change is noise.
    assert report["control"]["noise_share"] == pytest.approx(1, abs=0.03)


def test_real_change_stands_out_from_the_control(tmp_path):
    rows = topic_sentences(4000)
    rename = str.maketrans("abcdefghij", "bcdefghija")
    mixed = [
        " ".join(w.translate(rename) if w[1:2] in "aceg" else w for w in row.split()) for row in rows[2000:]
    ]
    source = open_source([write(tmp_path, {"a": lines(rows[:2000]), "b": lines(mixed)})], None, None, False)
    spaces = source.spaces([], 100)
    [real] = evaluations.against_control(spaces, source.shuffled_spaces(spaces.common)).real
    assert real.low > 0.05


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
    assert (
        cli("change", "report", "a.vec", "b.vec", "--control", "a.vec", "a.vec", "--html", "r.html").status
        == 0
    )
    assert json.loads((tmp_path / "r.json").read_text())["control"]["noise_share"] == pytest.approx(
        0, abs=1e-3
    )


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


def test_there_are_28_known_shifts():
    shifts = lists.read_shifts(lists.KNOWN_SHIFTS)
    assert len(set(shifts)) == 28
    assert {("gay", "happy", -1, 1920), ("fatal", "lethal", 1, None)} < set(shifts)


@pytest.mark.parametrize(
    ("model", "percent"),
    [("sgns-aligned", 38.2), ("sgns-TR", 49.9), ("ppmi-aligned", 19.9), ("ppmi-TR", 17.2)],
)
def test_the_published_attested_word_figures(data, model, percent):
    table = (data / "change" / "attested-distances.tsv").read_text().splitlines()
    rows = [row for row in csv.DictReader(table, delimiter="\t") if row["model"] == model]
    classes = {row["word"]: row["class"] == "changed" for row in rows}
    result = evaluations.attested(classes, np.array([float(row["acd"]) for row in rows]))
    assert round(100 * result.relative_difference, 1) == percent
