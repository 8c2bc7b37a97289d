import csv
import itertools
import json
import re

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

import lexscore
from lexscore.change import evaluations, lists, models, portraits
from tests.change.support import YEARS, dense_ppmi, write_drifting
from tests.support import lines, read, spelled, text_vectors, topic_sentences, write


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
    assert cli("change", "report", "texts", "--html", "report.html", "--controls", 19, *options).status == 0
    report = json.loads((tmp_path / "report.json").read_text())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<s>" not in page

    found = report["models"]["PPMI"]
    shifts = found["known_shifts"]
    assert (shifts["figure"]["value"], shifts["figure"]["p"] <= 0.05, shifts["leads"]) == (1, True, False)
    assert "100% of the pairs move as expected" in shifts["table"]["legend"]
    vocabulary = sorted(set(" ".join(drifting.values()).split()))
    pairs = [dict(zip(shifts["table"]["columns"], row)) for row in shifts["table"]["rows"]]
    assert [pair["Other"] for pair in pairs] == ["aab", "aaa"]
    for pair, start in zip(pairs, (2, 0)):
        similarity = [
            1 - distance.cosine(*(dense_ppmi(text, w, vocabulary) for w in ("drifter", pair["Other"])))
            for text in drifting.values()
        ]
        assert pair["Spearman"] == pytest.approx(stats.spearmanr(YEARS[start:], similarity[start:])[0])

    first, *_, last = report["portraits"]["drifter"]
    for view in ("neighbours", "contexts"):
        assert {word[-1] for word in first[view] if word != "stayer"} == {"a"}
        assert {word[-1] for word in last[view]} == {"b"}
    assert last["examples"]
    assert {example["text"] for example in last["examples"]} < set(drifting["1970.txt"].splitlines())
    assert re.search(r"across time.*<td>drifter</td><td>\w+</td><td>(?!drifter)", page, re.S)
    assert found["attested"]["figure"]["value"] > 0
    assert found["attested"]["table"]["legend"] == "Not tested: absent."
    before, after = (drifting[f"{year}.txt"].split() for year in (1900, 1970))
    growth = [np.log((after.count(word) + 1) / (before.count(word) + 1)) for word in rated]
    gold = [n % 3 + n % 4 + 2 * (n // 5) for n in range(10)]
    expected = ["Change in log frequency", 10, stats.pearsonr(gold, growth)[0]]
    assert found["graded"]["table"]["rows"][2][:3] == pytest.approx(expected)
    # Only one word drifts, so the mean distance is nearly that of the controls.
    assert [step["value"] for step in found["curve"]] == pytest.approx(
        [step["control"] for step in found["curve"]], abs=0.01
    )


def test_real_change_is_beyond_noise_and_rarity_is_not(cli, tmp_path):
    rows = topic_sentences(4000)
    rename = str.maketrans("abcdefghij", "bcdefghija")
    mixed = [
        " ".join(w.translate(rename) if w[1:2] in "aceg" else w for w in row.split()) for row in rows[2000:]
    ]
    classes = [f"{spelled(n)},changed" for n in range(580, 593)] + [f"{spelled(n)},stable" for n in range(19)]
    for name, text in {"a": rows[:2000], "same": rows[2000:], "other": mixed}.items():
        write(
            tmp_path,
            {f"{name}.txt": lines(text), **{f"{name}/{n}.txt": lines(text[n::10]) for n in range(10)}},
        )
    write(tmp_path, {"attested.csv": lines(classes)})

    def found(*corpus):
        return lexscore.report_change(corpus, ["aaa"], attested="attested.csv").models["PPMI"]

    assert found("a", "other")["curve"][0].p <= 0.01
    assert np.isnan(found("a.txt", "other.txt")["curve"][0].p)  # Without documents, there is no verdict.
    unchanged = found("a", "same")
    assert unchanged["curve"][0].p > 0.05
    assert unchanged["attested"].figure.value > 0.05
    assert unchanged["attested"].figure.p > 0.05


def test_vectors_get_a_verdict_only_from_controls(cli, tmp_path):
    random, words = np.random.RandomState(0), list(map(spelled, range(300)))
    base = random.normal(size=(300, 6))
    for name, noise in zip("abcde", (0, 1, 0.1, 0.1, 0.1)):
        write(tmp_path, {f"{name}.vec": text_vectors(dict(zip(words, random.normal(base, noise))))})
    command = ["change", "report", "a.vec", "b.vec", "--html", "r.html"]
    assert "no word could be tested" in cli(*command).out
    given = [part for name in "cde" for part in ("--control", "a.vec", f"{name}.vec")]
    assert "add --texts" in " ".join(cli(*command, *given).out.split())
    write(tmp_path / "texts", {name: lines([" ".join(words)] * 30) for name in "ab"})
    assert "changed most" in " ".join(cli(*command, *given, "--texts", "texts").out.split())


@pytest.mark.slow
def test_the_contest_is_for_several_models_or_on_request(cli, tmp_path):
    rows = topic_sentences(21_000)
    write(tmp_path / "texts", {f"{1900 + n}.txt": lines(rows[n::2]) for n in range(2)})
    command = ["change", "report", "texts", "--html", "r.html", "--controls", 2, "--format", "markdown"]
    assert "Planted change" not in cli(*command).out
    assert "| PPMI |" in cli(*command, "--contest").out.partition("Planted change")[2]
    printed = cli(*command, "--model", "ppmi", "svd-tr").out.partition("Planted change")[2]
    areas = re.findall(r"^\| (PPMI|SVD, temporally referenced) \| ([\d.]+) \|", printed, re.M)
    assert len(areas) == 2
    assert all(float(area) > 0.8 for _, area in areas)
    assert "AUC, differences" in printed


@pytest.mark.parametrize("values", [[1, 2, 3, 4, 5], [2, 1, 4, 3, 6, 5], [7, 5, 6, 1, 3, 4, 2]])
def test_a_short_trend_has_its_exact_p(values):
    times = np.arange(len(values))
    rho = np.corrcoef(times, values)[0, 1]
    null = [abs(np.corrcoef(times, order)[0, 1]) for order in itertools.permutations(values)]
    assert evaluations.trend_p(len(values), rho) == pytest.approx(np.mean(np.array(null) > abs(rho) - 1e-9))


def test_a_long_trend_has_scipys_p():
    rho, p = stats.spearmanr(range(12), [3, 1, 4, 2, 9, 5, 7, 12, 6, 8, 11, 10])
    assert evaluations.trend_p(12, rho) == pytest.approx(p)


def test_noise_aware_alignment_finds_the_rotation_and_the_noise():
    random = np.random.RandomState(0)
    source, turn = (
        models.unit_rows(random.normal(size=(400, 8))),
        stats.ortho_group.rvs(8, random_state=1),
    )
    target = random.normal(source @ turn, 0.01)
    target[:160] = models.unit_rows(random.normal(size=(160, 8)))
    found, aligned = portraits.noise_aware_rotation(source, target)
    assert np.abs(found - turn).max() < 0.01 < np.abs(models.rotation(source, target) - turn).max()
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
    result = evaluations.attested_words(
        {row["word"]: label for row, label in zip(rows, changed)}, distances, distances
    )
    assert round(100 * result.figure.value, 1) == percent


def test_the_report_answers_first_with_the_words_that_measure_puts_first(drifting, tmp_path):
    files = [tmp_path / "texts" / f"{year}.txt" for year in (1900, 1910, 1970)]
    report, measured = lexscore.report_change(files), lexscore.measure_change(files, periods=(1, 3))
    beyond_chance = [word for word, differs in zip(measured.words, measured.differs) if differs]
    assert list(report.portraits) == list(dict.fromkeys([*beyond_chance, *measured.words]))[:5]
    assert f"Of the {np.isfinite(measured.p).sum()} words" in report.lead[1]
    assert re.fullmatch(r"Between 1900 and 1970, the contexts of “drifter”.* changed most\.", report.lead[0])
    table = report.blocks()[len(report.lead)]
    row = dict(zip(table.columns, table.rows[0]))
    assert (row["Word"], row["Uses at first"], row["Change"]) == ("drifter", 105, pytest.approx(1))
    assert (row["p"] <= 0.05, row["Largest step"], row["Its p"]) == (True, "1910 to 1970", 0.005)
    assert list(read(report.save(tmp_path / "saved"))) == ["change.json", "index.html"]


def test_the_headline_allows_for_the_length_of_a_list(tmp_path):
    sentences = topic_sentences(6000, 0)
    write(tmp_path / "texts", {"1900.txt": lines(sentences[::2]), "1950.txt": lines(sentences[1::2])})
    report = lexscore.report_change(tmp_path / "texts", list(map(spelled, range(100))))
    assert any(row["p"] <= 0.05 for row in report.rows())
    assert "no word of the 100 that could be tested changed beyond chance" in report.lead[0]


def test_a_word_that_came_late_is_not_called_untested(drifting, tmp_path):
    write(tmp_path / "texts", {"1900.txt": drifting["1900.txt"].replace("drifter", "other")})
    files = [tmp_path / "texts" / f"{year}.txt" for year in (1900, 1910, 1970)]
    assert "the steps at which some could" in lexscore.report_change(files, ["drifter"]).lead[0]


def test_a_verdict_names_the_figure_that_it_is_of():
    """The first words have most noise, so the plain distances fall as the change rises."""
    gold, noise = np.arange(20.0), np.linspace(0.8, 0.1, 20)
    distances = noise + np.random.RandomState(0).normal(0, 0.001, (40, 20))
    distances[0] = noise + (1 - noise) * gold / 100
    ratings = dict(zip(map(spelled, range(20)), gold))
    sentence = evaluations.graded(ratings, distances[..., None], distances[..., None], gold).sentence
    assert re.search(r"is -1.000, .* Spearman of 1.000. Chance does not explain that", sentence)


def test_a_context_is_new_only_if_chance_does_not_explain_it(drifting, tmp_path):
    files = [tmp_path / "texts" / f"{year}.txt" for year in (1900, 1970)]
    shown = lexscore.report_change(
        files, ["drifter", "stayer", *map(spelled, range(8))], controls=2
    ).portraits
    assert len(shown.pop("drifter")[1].new) >= 3
    assert sum(len(set(after.contexts) - set(before.contexts)) for before, after in shown.values()) > 15
    assert sum(len(after.new) for _, after in shown.values()) <= 2


@pytest.mark.parametrize(("words", "leads"), [("aaa aaa aaa", False), ("aaa aab aac", True)])
def test_known_shifts_lead_only_with_several_words(drifting, tmp_path, words, leads):
    write(
        tmp_path,
        {"shifts.csv": lines(f"{word},{spelled(10 + n)},towards" for n, word in enumerate(words.split()))},
    )
    report = lexscore.report_change(tmp_path / "texts", ["aaa"], shifts=tmp_path / "shifts.csv", controls=2)
    assert ("3 known shifts, 3 could be tested" in " ".join(report.lead)) == leads


def test_a_few_occurrences_give_examples_but_no_figure(cli, drifting, tmp_path):
    more = {"1900.txt": "A <i>Rare</i> aaa aba!\n", "1970.txt": "rare aab abb\n" * 3}
    write(
        tmp_path,
        {"words.txt": "rare\n", **{f"texts/{name}": drifting[name] + text for name, text in more.items()}},
    )
    assert (
        cli("change", "report", "texts", "--words", "words.txt", "--html", "r.html", "--controls", 2).status
        == 0
    )
    report = json.loads((tmp_path / "r.json").read_text())
    row, first = report["words"][0], report["portraits"]["rare"][0]
    assert [row[name] for name in ("count_before", "count_after", "change", "p")] == [1, 3, None, None]
    assert (first["occurrences"], first["neighbours"], first["contexts"]) == (1, [], {})
    [example] = first["examples"]
    assert [example[name] for name in ("text", "start", "end", "source", "year")] == [
        "A <i>Rare</i> aaa aba!",
        5,
        9,
        "1900.txt",
        1900,
    ]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<i>" not in page
    assert "used under 10 times" in page
    assert "first version of Hamilton" in page


def test_the_report_keeps_the_case_of_vector_files(cli, tmp_path):
    vectors = {"apple": [1, 0], "pear": [1, 0.1], "Apple": [0, 1], "firm": [0.1, 1]}
    write(
        tmp_path,
        {"1900.vec": text_vectors(vectors), "1950.vec": text_vectors(vectors), "words.txt": "Apple\n"},
    )
    cli("change", "report", "1900.vec", "1950.vec", "--aligned", "--words", "words.txt", "--html", "r.html")
    assert json.loads((tmp_path / "r.json").read_text())["portraits"]["Apple"][0]["neighbours"][0] == "firm"


def test_a_verdict_on_ratings_names_the_words_that_it_is_of():
    distances = np.random.RandomState(0).uniform(0.2, 0.8, (20, 8, 1))
    judged, ratings = distances.copy(), dict(zip("abcdefgh", [3, 1, 4, 1, 5, 9, 2, 6]))
    judged[:, 6:] = np.nan
    noise = distances[1:, :6, 0].mean(axis=0)
    rho = stats.spearmanr([3, 1, 4, 1, 5, 9], (distances[0, :6, 0] - noise) / (1 - noise))[0]
    finding = evaluations.graded(ratings, distances, judged, np.arange(8.0))
    assert re.search(rf"On the 6 words that could be tested, .* Spearman of {rho:.3f}", finding.sentence)
    assert finding.table.rows[1][3] == pytest.approx(rho)
    assert finding.table.legend.endswith("Not tested: g, h.")
