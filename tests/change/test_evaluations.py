import csv
import itertools
import json

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

import lexscore
from lexscore.change import lists
from lexscore.change.measuring import alignment
from lexscore.change.report import evaluations
from tests.change.support import YEARS, dense_ppmi, write_drifting
from tests.support import lines, spelled, text_vectors, topic_sentences, write


@pytest.fixture
def drifting(tmp_path):
    return write_drifting(tmp_path / "texts")


def test_the_report_finds_a_known_drift(cli, drifting, tmp_path):
    rated = ["drifter", "stayer", *map(spelled, range(8))]
    files = {
        "shifts.csv": "drifter,aab,towards,1920\ndrifter,aaa,away\n"
        "drifter,aab,towards,1940\ndrifter,<s>,away\n",
        "attested.tsv": "drifter\tchanged\naaa\tstable\naab\tstable\nabsent\tstable\n",
        "ratings.csv": lines(
            ["word,r1,r2", *(f"{word},{n % 3 + n // 5},{n % 4 + n // 5}" for n, word in enumerate(rated))]
        ),
        "words.txt": "drifter\n",
    }
    write(tmp_path, files)
    options = [part for name in files for part in (f"--{name[:-4]}", name)]
    assert cli("change", "report", "texts", "--html", "report.html", *options).status == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert "<s>" not in (tmp_path / "report.html").read_text(encoding="utf-8")

    found = report["models"]["ppmi"]
    shifts = found["known_shifts"]
    assert (shifts["tested"], shifts["expected_sign"]["value"], shifts["significant"]["value"]) == (2, 1, 1)
    assert shifts["expected_sign"]["p"] <= 0.05
    vocabulary = sorted(set(" ".join(drifting.values()).split()))
    for pair, other, start in zip(shifts["pairs"], ("aab", "aaa"), (2, 0)):
        similarity = [
            1 - distance.cosine(*(dense_ppmi(text, w, vocabulary) for w in ("drifter", other)))
            for text in drifting.values()
        ]
        assert pair["trend"]["rho"] == pytest.approx(stats.spearmanr(YEARS[start:], similarity[start:])[0])

    first, *_, last = report["views"]["periods"]["drifter"]
    for view in ("neighbours", "nodes"):
        assert {word[-1] for word in first[view] if word != "stayer"} == {"a"}
        assert {word[-1] for word in last[view]} == {"b"}
    assert last["examples"]
    assert {example["text"] for example in last["examples"]} < set(drifting["1970.txt"].splitlines())
    assert report["views"]["across"][0]["noise_aware"] != "drifter"
    assert found["attested"]["relative_difference"]["value"] > 0
    assert found["attested"]["missing"] == ["absent"]
    before, after = (drifting[f"{year}.txt"].split() for year in (1900, 1970))
    growth = [np.log((after.count(word) + 1) / (before.count(word) + 1)) for word in rated]
    gold = [n % 3 + n % 4 + 2 * (n // 5) for n in range(10)]
    assert found["graded"]["frequency"][0][1] == pytest.approx(stats.pearsonr(gold, growth)[0])
    # Only one word drifts, so nearly all change is noise.
    assert found["curve"]["noise_share"] == pytest.approx(1, abs=0.03)


def test_real_change_is_beyond_noise_and_rarity_is_not(cli, tmp_path):
    rows = topic_sentences(4000)
    rename = str.maketrans("abcdefghij", "bcdefghija")
    mixed = [
        " ".join(w.translate(rename) if w[1:2] in "aceg" else w for w in row.split()) for row in rows[2000:]
    ]
    classes = [f"{spelled(n)},changed" for n in range(580, 593)] + [f"{spelled(n)},stable" for n in range(19)]
    write(tmp_path, {"a": lines(rows[:2000]), "same": lines(rows[2000:]), "other": lines(mixed)})
    write(tmp_path, {"attested.csv": lines(classes)})

    def found(later):
        cli("change", "report", "a", later, "--attested", "attested.csv", "--html", f"{later}.html")
        return json.loads((tmp_path / f"{later}.json").read_text())["models"]["ppmi"]

    assert found("other")["curve"]["overall"]["p"] <= 0.01
    unchanged = found("same")
    assert unchanged["curve"]["overall"]["p"] > 0.05
    assert unchanged["attested"]["relative_difference"]["value"] > 0.05
    assert unchanged["attested"]["relative_difference"]["p"] > 0.05


def test_vectors_get_a_verdict_only_from_controls(cli, tmp_path):
    random, words = np.random.RandomState(0), list(map(spelled, range(300)))
    base = random.normal(size=(300, 6))
    for name, noise in zip("abcde", (0, 1, 0.1, 0.1, 0.1)):
        write(tmp_path, {f"{name}.vec": text_vectors(dict(zip(words, random.normal(base, noise))))})
    command = ["change", "report", "a.vec", "b.vec", "--html", "r.html"]
    assert "no control and so no verdict" in cli(*command).out
    given = [part for name in "cde" for part in ("--control", "a.vec", f"{name}.vec")]
    assert "add --texts" in " ".join(cli(*command, *given).out.split())
    write(tmp_path / "texts", {name: lines([" ".join(words)] * 30) for name in "ab"})
    assert "beyond noise" in " ".join(cli(*command, *given, "--texts", "texts").out.split())


def test_several_models_share_the_two_tables(cli, tmp_path):
    rows = topic_sentences(21_000)
    write(tmp_path, {"shifts.csv": "aaa,aba,towards\n"})
    write(tmp_path / "texts", {f"{1900 + n}.txt": lines(rows[n::5]) for n in range(5)})
    options = ["--shifts", "shifts.csv", "--model", "ppmi", "svd-tr", "--controls", 2, "--format", "markdown"]
    printed = cli("change", "report", "texts", "--html", "r.html", *options).out
    assert printed.count("| SVD, temporally referenced") == printed.count("| PPMI") == 2


@pytest.mark.parametrize("values", [[1, 2, 3, 4, 5], [2, 1, 4, 3, 6, 5], [7, 5, 6, 1, 3, 4, 2]])
def test_a_short_trend_has_its_exact_p(values):
    times = np.arange(len(values))
    rho = np.corrcoef(times, values)[0, 1]
    null = [abs(np.corrcoef(times, order)[0, 1]) for order in itertools.permutations(values)]
    assert evaluations.trend(times, np.array(values, float))[1:] == pytest.approx(
        (rho, np.mean(np.array(null) > abs(rho) - 1e-9))
    )


def test_noise_aware_alignment_finds_the_rotation_and_the_noise():
    random = np.random.RandomState(0)
    source, turn = alignment.unit_rows(random.normal(size=(400, 8))), stats.ortho_group.rvs(8, random_state=1)
    target = random.normal(source @ turn, 0.01)
    target[:160] = alignment.unit_rows(random.normal(size=(160, 8)))
    found, aligned = alignment.noise_aware_rotation(source, target)
    assert np.abs(found - turn).max() < 0.01 < np.abs(alignment.rotation(source, target) - turn).max()
    assert (aligned > 0.5).tolist() == [False] * 160 + [True] * 240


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
    changed = np.array([row["class"] == "changed" for row in rows])
    distances = np.array([[[float(row["acd"])] for row in rows]])
    words = evaluations.WordCurves([row["word"] for row in rows], distances, np.ones(len(rows), bool))
    result = evaluations.attested(words, changed)
    assert round(100 * result.relative_difference.value, 1) == percent


def test_the_report_shows_the_words_that_measure_puts_first(cli, drifting, tmp_path):
    assert cli("change", "report", "texts/1900.txt", "texts/1970.txt", "--html", "r.html").status == 0
    shown = json.loads((tmp_path / "r.json").read_text())["views"]["periods"]
    assert (
        list(shown)
        == lexscore.measure_change([tmp_path / "texts" / f"{y}.txt" for y in (1900, 1970)]).words[:5]
    )
    assert shown["drifter"][0]["occurrences"] == drifting["1900.txt"].count("drifter")
    [step, *_] = json.loads((tmp_path / "r.json").read_text())["words"]
    assert (step["word"], step["change"]) == ("drifter", pytest.approx(1))


def test_one_occurrence_gives_an_example_but_no_neighbours(cli, drifting, tmp_path):
    write(
        tmp_path, {"words.txt": "rare\n", "texts/1900.txt": drifting["1900.txt"] + "A <i>Rare</i> aaa aba!\n"}
    )
    assert cli("change", "report", "texts", "--words", "words.txt", "--html", "r.html").status == 0
    first = json.loads((tmp_path / "r.json").read_text())["views"]["periods"]["rare"][0]
    assert (first["occurrences"], first["neighbours"], first["nodes"]) == (1, [], [])
    assert first["examples"] == [
        {"text": "A <i>Rare</i> aaa aba!", "start": 5, "end": 9, "source": "1900.txt", "year": 1900}
    ]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<i>" not in page
    assert "first version of Hamilton" in page


def test_the_report_keeps_the_case_of_vector_files(cli, tmp_path):
    vectors = {"apple": [1, 0], "pear": [1, 0.1], "Apple": [0, 1], "firm": [0.1, 1]}
    write(
        tmp_path,
        {"1900.vec": text_vectors(vectors), "1950.vec": text_vectors(vectors), "words.txt": "Apple\n"},
    )
    cli("change", "report", "1900.vec", "1950.vec", "--aligned", "--words", "words.txt", "--html", "r.html")
    assert (
        json.loads((tmp_path / "r.json").read_text())["views"]["periods"]["Apple"][0]["neighbours"][0]
        == "firm"
    )
