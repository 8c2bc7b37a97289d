"""The forms in which people save an answer file."""

import html

import numpy as np
import pytest

from tests.support import demo_gold, demo_pairs, harmonic, lines, noisy

VALUES = noisy("en")
PLAIN = [f"{value:.5f}" for value in VALUES]
CLEAN = lines(PLAIN)
PAIRS = demo_pairs("en")
EXPECTED = harmonic(demo_gold("en"), VALUES)
PERSIAN = str.maketrans("0123456789.", "۰۱۲۳۴۵۶۷۸۹٫")


def keyed(form, pairs=PAIRS):
    rows = [form.format(*pair, score, id=7 * n + 3, n=n) for n, (pair, score) in enumerate(zip(pairs, PLAIN))]
    return rows[::-1]


def with_line(number, text):
    return lines([*PLAIN[: number - 1], text, *PLAIN[number:]])


SAME = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": CLEAN.encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "padding": lines(f"  {text}\t \xa0" for text in PLAIN),
    "no final newline": CLEAN.rstrip(),
    "empty lines at the end": CLEAN + "\n \n\n",
    "exponents": lines(f"{value:.8e}" for value in VALUES),
    "signs without zeros": lines(f"{value:+.5f}".replace("+0.", "+.") for value in VALUES),
    "quoted": lines(f'"{text}"' for text in PLAIN),
    "unicode minus": CLEAN.replace("-", "\u2212"),
    "persian": CLEAN.translate(PERSIAN),
    "decimal commas": CLEAN.replace(".", ","),
    "quoted decimal commas": lines(f'"{text}"' for text in PLAIN).replace(".", ","),
    "times 1e300": lines(f"{text}e300" for text in PLAIN),
    "times 1e307": lines(f"{text}e307" for text in PLAIN),
    "times 1e-300": lines(f"{text}e-300" for text in PLAIN),
    "plus 1e9": lines(f"{value + 1e9:.5f}" for value in VALUES),
    "header": "score\n" + CLEAN,
    "header with a range": "score(0-4)\n" + CLEAN,
    "title with a comma above decimal commas": "Scores, run 1\n" + CLEAN.replace(".", ","),
    "title, gap and header": "Team X, run 1\n\nscore\n" + CLEAN,
    "empty spreadsheet columns and rows": lines(f"{text},," for text in PLAIN) + ",,\n,,\n",
    "tabs": lines(keyed("{}\t{}\t{}")),
    "no-break spaces in words": lines(keyed("{}\t{}\t{}")).replace(" ", "\xa0"),
    "full-width": CLEAN.translate(str.maketrans("0123456789.-", "０１２３４５６７８９．－")),
    "an empty row among keyed ones": lines(keyed("{}\t{}\t{}")).replace("\n", "\n\n\t\t\n", 3),
    "commas": lines(keyed("{},{},{}")),
    "quoted commas": lines(keyed('"{}", "{}", "{}"')),
    "semicolons with decimal commas": lines(keyed("{};{};{}")).replace(".", ","),
    "ids and header": "ID\tword1\tword2\tscore\n" + lines(keyed("{id}\t{}\t{}\t{}")),
    "pandas series": ",0\n" + lines(f"{n},{text}" for n, text in enumerate(PLAIN)),
    "pandas without header": lines(f"{n}\t{text}" for n, text in enumerate(PLAIN)),
    "pandas frame": ",0,1,2\n" + lines(keyed("{n},{},{},{}")),
}


@pytest.mark.parametrize("form", SAME)
def test_gives_the_clean_result(evaluate, form):
    assert evaluate({"en.output.txt": SAME[form]}).scores["en_score"] == pytest.approx(EXPECTED, abs=1e-6)


@pytest.mark.parametrize("form", ["header", "decimal commas", "tabs", "pandas without header"])
def test_what_was_forgiven_is_on_the_page(evaluate, form):
    assert "How your files were read" in evaluate({"en.output.txt": SAME[form]}).page
    assert "How your files were read" not in evaluate({"en.output.txt": CLEAN}).page


NO_SCORES = ["nan", "NaN", "inf", "-inf", "1e999", "None", "OOV", "#N/A"]
WRAPPED = ["tensor(0.5)", "np.float64(0.5)", "[0.5]", "1_0", "0.5.1"]
REJECTED = {
    "one too many": (CLEAN + "0.5\n", ["found 41 lines, expected 40"]),
    "one too few": (lines(PLAIN[1:]), ["found 39 lines, expected 40"]),
    "header in place of a score": ("score\n" + lines(PLAIN[1:]), ["39 lines below the heading"]),
    "pandas header": ("0\n" + CLEAN, ["41 lines", "pandas header"]),
    "trial count": (lines(PLAIN[:10]), ["would answer the trial data"]),
    "another dataset's count": (CLEAN * 2, ["count of de-es"]),
    "real run on demo data": ("0.5\n" * 500, ["lexscore data semeval2017"]),
    "empty file": ("", ["found 0 lines"]),
    "empty line": (with_line(7, ""), [":7: found an empty line", "midpoint"]),
    "empty first line": ("\n" + CLEAN, [":1: found an empty line"]),
    **{text: (with_line(17, text), [f':17: found "{text}"', "midpoint"]) for text in NO_SCORES},
    **{text: (with_line(17, text), [f':17: found "{text}"', "bare number"]) for text in WRAPPED},
    **{f"{text} is no header": (f"{text}\n{CLEAN}", [f':1: found "{text}"']) for text in NO_SCORES + WRAPPED},
    "log line": (with_line(3, "epoch 3 loss 0.25"), [":3:", "log messages"]),
    "log above the scores": ("loading\n" * 9 + CLEAN, ["and 6 more lines like it", "remove the other 9"]),
    "row numbers or decimal commas": (lines(f"{n},{n % 4}" for n in range(40)), ["ambiguous"]),
    "ids or decimal commas": (lines(f"{500 + 3 * n},{n % 4}" for n in range(40)), ["ambiguous"]),
    "sorted pandas frame": (",score\n" + lines(f"{39 - n},{n % 4}" for n in range(40)), ["row number"]),
    "empty quoted cells": ('""\n' * 3 + "a b\n" * 2 + "a b c\n" * 2, ["expected"]),
    "a matrix": (lines([",".join(PLAIN * 2)] * 40), ["limit of 50 columns"]),
    "thousands or decimal commas": (lines(["1,234", "987"] * 20), ["ambiguous"]),
    "mixed decimal marks": (with_line(5, "0,5"), [":5:", "decimal point"]),
    "shuffled row numbers": (lines(f"{39 - n}\t{t}" for n, t in enumerate(PLAIN)), ["row number"]),
    "gbk": (("相似度\n" + CLEAN).encode("gbk"), ["UTF-8 text"]),
    "workbook": (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00", ["UTF-8 text"]),
    "missing pair": (lines(keyed("{}\t{}\t{}")[:-1]), ['no row for 1 of the 40 pairs: "gift | present"']),
    "repeated pair": (lines(keyed("{}\t{}\t{}")) + "gift\tpresent\t1\n", [":41:", "repeated"]),
    "unknown pair": (lines(keyed("{}\t{}\t{}")) + "cat\tdog\t1\n", [":41:", "not in the task"]),
    "swapped pairs": (lines(keyed("{1}\t{0}\t{2}")), ["Keep the words in their order"]),
    "spaces inside words": (lines(keyed("{} {} {}")), ["Use tabs"]),
    "first row without a score": ("gift\tpresent\t\n" + lines(keyed("{}\t{}\t{}")[:-1]), [":1: found"]),
    "score first": (lines(keyed("{2}\t{0}\t{1}")), ["answer comes last"]),
    "the pair list": (lines(map("\t".join, PAIRS)), ["answer comes last"]),
    "far too many": ("OOV\n" * 30_000, ["found 30,000 lines, expected 40"]),
    "two score columns": (lines(keyed("{}\t{}\t2.5\t{}")), ["expected a score, alone or after"]),
    "all on one line": (" ".join(PLAIN), ["on each line"]),
    "endless line": ("0" * 20_000, ["limit of 10,000 characters"]),
    "endless file": ("0\n" * 1_100_000, ["limit of 1,000,000 lines"]),
}


@pytest.mark.parametrize("form", REJECTED)
def test_is_rejected_with_the_cause(evaluate, form):
    content, phrases = REJECTED[form]
    outcome = evaluate({"en.output.txt": content})
    assert outcome.status == 1
    assert "scores.txt" not in outcome.files
    for phrase in ["en.output.txt", *phrases]:
        assert phrase in outcome.err
        assert phrase in html.unescape(outcome.page)


def test_spaces_split_where_no_word_holds_one(evaluate):
    pairs = [["infinity", "nan"], ["nan", "infinity"], ["a", "b"], ["c", "d"]]
    ref = {
        "task.yaml": "{name: t, subtasks: [{metric: harmonic, datasets: {x: {lines: {test: 4}}}}]}",
        "x.test.data.txt": lines("\t".join(pair) for pair in pairs),
        "x.test.gold.txt": "1\n2\n3\n5\n",
    }
    outcome = evaluate({"x.output.txt": "c d 9\nnan infinity 4\ninfinity nan 1\na b 2\n"}, ref)
    assert outcome.scores["x_score"] == pytest.approx(harmonic([1, 2, 3, 5], [1, 4, 2, 9]), abs=1e-6)


def test_a_pandas_header_settles_whole_scores(evaluate):
    whole = np.round(VALUES).astype(int)
    outcome = evaluate({"en.output.txt": "My run\n,0\n" + lines(f"{n},{v}" for n, v in enumerate(whole))})
    assert outcome.scores["en_score"] == pytest.approx(harmonic(demo_gold("en"), whole), abs=1e-6)


def test_constant_scores_get_zero_and_an_explanation(evaluate):
    outcome = evaluate({"en.output.txt": "0.1\n" * 40})
    assert outcome.scores == {"subtask1_rank_key": -2, "subtask2_rank_key": -2, "en_score": 0}
    assert "All scores are equal" in outcome.page


def test_distances_are_not_flipped(evaluate):
    outcome = evaluate({"en.output.txt": lines(-VALUES)})
    assert outcome.scores["en_score"] == 0
    assert outcome.scores["en_pearson"] == pytest.approx(
        -np.corrcoef(demo_gold("en"), VALUES)[0, 1], abs=1e-6
    )
    assert "distances instead of similarities" in outcome.page


def test_every_file_is_reported_and_none_scored(evaluate):
    outcome = evaluate({"en.output.txt": CLEAN, "de.output.txt": "1\n", "it.output.txt": with_line(2, "OOV")})
    assert "de.output.txt: found 1 line" in outcome.err
    assert "it.output.txt:2" in outcome.err
    assert not outcome.scores


@pytest.mark.parametrize("count", [3, 12, 40])
def test_ids_or_decimal_commas_are_settled_by_a_header_alone(evaluate, count):
    gold, whole = np.arange(count) % 5, np.arange(count) ** 2 % 7
    task = f"{{name: t, subtasks: [{{metric: harmonic, datasets: {{x: {{lines: {{test: {count}}}}}}}}}]}}"
    ref = {"task.yaml": task, "x.test.gold.txt": lines(gold)}
    body = lines(f"{101 + n},{value}" for n, value in enumerate(whole))
    for heading in ("", "Results\n"):
        assert "ambiguous" in evaluate({"x.output.txt": heading + body}, ref).err
    for heading, values in (("id,score\n", whole), ("score\n", np.arange(count) + whole / 10)):
        score = evaluate({"x.output.txt": heading + body}, ref).scores["x_score"]
        assert score == pytest.approx(harmonic(gold, values), abs=1e-6)


@pytest.mark.parametrize("form", ["swapped pairs", "spaces inside words", "repeated pair", "unknown pair"])
def test_midpoints_are_advised_only_for_gaps(evaluate, form):
    assert "midpoint" not in evaluate({"en.output.txt": REJECTED[form][0]}).err


def test_a_header_of_two_names_outranks_decimal_commas(evaluate):
    rows = [f"{n},{n % 4}" for n in range(40)]
    for fault in ("7,", "6,3", "8,3"):
        assert evaluate({"en.output.txt": lines(["id,score", *rows[:7], fault, *rows[8:]])}).status == 1
        assert evaluate({"en.output.txt": lines([*rows[:7], fault, *rows[8:]])}).status == 1
    scores = evaluate({"en.output.txt": lines(["id,score", "0,1e-05", "1,2.5", *rows[2:]])}).scores
    assert scores["en_score"] == pytest.approx(
        harmonic(demo_gold("en"), [1e-5, 2.5, *np.arange(2, 40) % 4]), abs=1e-6
    )
