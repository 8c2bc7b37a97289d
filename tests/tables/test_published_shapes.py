"""Tables in the shapes that are published. Expected gold is worked out from the text by plain splitting."""

import numpy as np
import pytest

import lexscore
from tests.support import commands, gold_of, lines, write


def rows_of(path, separator):
    return [line.split(separator) for line in path.read_text().splitlines()[1:]]


@pytest.mark.parametrize(("name", "mean"), [("two.csv", 2.958333), ("three.csv", 3.083333)])
def test_numbered_raters_are_averaged(cli, case, tmp_path, name, mean):
    case("numbered-raters")
    assert cli("new", "out", f"t={name}").status == 0
    assert np.mean(list(gold_of(tmp_path / "out", "t").values())) == pytest.approx(mean, abs=1e-6)


@pytest.mark.parametrize("stem", ["worker", "participant ", "Subject_", "rater-", "judgment"])
def test_a_numbered_name_is_never_the_column_of_who_rated(ratings, stem):
    table = lines([f"word1,word2,{stem}1,{stem}2", *(f"a{n},b,{n},{n + 1}" for n in range(5))])
    assert ratings(table).gold.tolist() == [0.5, 1.5, 2.5, 3.5, 4.5]


def test_a_grammatical_subject_is_a_word(ratings):
    assert ratings("subject,verb,score\ncat,purr,5\ndog,purr,1\ncat,bark,2\n").items[1] == ("dog", "purr")


def test_a_label_and_a_grade_are_no_raters(cli, case):
    case("subtask-columns")
    assert commands(cli("new", "out", "t.csv")) == [["new", "out", "t.csv", "--columns", "WORDS", "GOLD"]]


def test_a_stray_quote_swallows_no_row(cli, case, tmp_path):
    case("stray-quote")
    as_written, _ = commands(cli("new", "out", "r.tsv", "--columns", "word1", "word2", "score"))
    assert (as_written[-2:], cli(*as_written).status) == (["--quotes", "none"], 0)
    expected = {f"{a}\t{b}": float(score) for a, b, _, score in rows_of(tmp_path / "r.tsv", "\t")}
    assert (len(expected), gold_of(tmp_path / "out", "r")) == (20, expected)


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("closing", ['so."', "so.", '"so" it', 'a 5" nail'])
def test_stray_quotes_with_any_separator_and_ending(ratings, separator, closing):
    texts = ["plain", '"Come in', "plain", closing, "plain"]
    rows = [["word1", "word2", "example", "score"], *([f"a{n}", "b", t, str(n)] for n, t in enumerate(texts))]
    stated = {"quotes": "none"} if closing == 'so."' else {}  # As CSV, that would be one cell of three lines.
    assert ratings(lines(map(separator.join, rows)), **stated).gold.tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("separator", "\t,;")
def test_a_cell_that_spans_lines_stays_one_cell(ratings, separator):
    rows = [
        ["w1", "w2", "example", "score"],
        *([f"a{n}", "b", '"x, y, z\nu, v, w"', str(n)] for n in range(4)),
    ]
    assert ratings(lines(map(separator.join, rows))).gold.tolist() == [0, 1, 2, 3]


def test_stray_quotes_in_answers_and_gold(evaluate):
    pairs = ['"a\tb', "c\td", 'e\tf"', "g\th"]
    ref = {
        "task.yaml": "name: t\nsubtasks: [{metric: spearman, datasets: {x: {lines: {test: 4}}}}]",
        "x.test.data.txt": lines(pairs),
        "x.test.gold.txt": lines(f"{pair}\t{n}" for n, pair in enumerate(pairs)),
    }
    answer = lines(f"{pair}\t{value}" for pair, value in zip(pairs, [1, 2, 4, 3]))
    assert evaluate({"x.output.txt": answer}, ref).scores["x_score"] == 0.8


@pytest.mark.parametrize(
    ("name", "shown", "options", "first"),
    [
        ("norms.tsv", "   3  Rating.M: 4.29, 4.83, 4.26", "--columns 1 3", ("lamp", 4.29)),
        ("twoscales.tsv", "   4  Sim2: 3.43, 0.35, 0.4", "--columns 1 2 Sim1", ("lamp\ttorch", 2.06)),
        ("translated.csv", "   2  xx1: pmal, revir, enots", "--columns 2 4 5", ("pmal\thcrot", 2.06)),
    ],
)
def test_a_question_shows_the_columns_and_one_form(cli, case, tmp_path, name, shown, options, first):
    case("no-right-command")
    asked = cli("new", "out", f"t={name}")
    assert (shown in asked.err, len(commands(asked))) == (True, 1)
    assert cli("new", "out", f"t={name}", *options.split()).status == 0
    assert first in gold_of(tmp_path / "out", "t").items()


def test_a_survey_export_with_a_row_for_each_rating(cli, case, tmp_path):
    case("no-right-command")
    assert "--rater COLUMN" in cli("new", "out", "p.csv").err
    assert cli("new", "out", "p.csv", "--columns", 3, 4, 5, "--rater", "PROLIFIC_PID").status == 0
    responses = {}
    for _, _, a, b, response, _ in rows_of(tmp_path / "p.csv", ","):
        responses.setdefault(f"{a}\t{b}", []).append(int(response))
    assert gold_of(tmp_path / "out", "p") == pytest.approx({p: np.mean(r) for p, r in responses.items()})


def test_rows_may_be_longer_than_the_header(cli, case, tmp_path):
    case("ragged-header")
    assert cli("new", "out", "pairs.txt", "--columns", "WORD1", "WORD2", "AVG").status == 0
    expected = {f"{a}\t{b}": float(mean) for a, b, mean, *_ in rows_of(tmp_path / "pairs.txt", " ")}
    assert gold_of(tmp_path / "out", "pairs") == expected


def test_dwug_statistics_since_2023(cli, case, tmp_path):
    case("dwug-statistics")
    assert cli("new", "out", "t=stats_groupings.csv").status == 0
    rows = rows_of(tmp_path / "stats_groupings.csv", "\t")
    assert gold_of(tmp_path / "out", "t_graded") == {row[0]: float(row[17]) for row in rows}
    assert gold_of(tmp_path / "out", "t_binary") == {row[0]: float(row[14]) for row in rows}


def test_a_row_with_only_its_number_is_no_item(cli, case, tmp_path):
    case("numbered-empty-row")
    assert cli("new", "out", "t.csv").status == 0
    assert len(gold_of(tmp_path / "out", "t")) == 12


@pytest.mark.parametrize("first", ["participant", "ResponseId", "PROLIFIC_PID", "Timestamp"])
def test_a_row_for_each_rater_is_named_as_that(cli, tmp_path, first):
    rows = [f"{first},cat - dog,sun - sea,cup - mug", *(f"p{n},{n},2,{n % 3}" for n in range(5))]
    write(tmp_path, {"t.csv": lines(rows)})
    assert "has a row for each rater" in cli("new", "out", "t.csv").err


def test_a_rater_whose_cells_are_mostly_text_is_not_passed_over(ratings):
    with pytest.raises(lexscore.LexscoreError, match="expected a rating"):
        ratings(lines(["w1,w2,r1,r2", *(f"a{n},b,{n},0{n}-Mar" for n in range(5))]))
