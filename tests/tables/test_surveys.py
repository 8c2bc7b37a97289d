"""Ratings as they leave a survey tool: workbooks, rejected raters and attention checks."""

import datetime
import io
import re

import numpy as np
import openpyxl
import pytest
from scipy import stats

import lexscore
from tests.support import commands, gold_of, lines, read, unzipped, write, zipped

ROWS = [["word1", "word2", "r1", "r2"], ["cat", "dog", 1, 2.5], [1984, True, 4, None], ["sun", "sea", 0, 1]]
RATINGS = (np.arange(12)[:, None] / 3 + np.random.RandomState(0).normal(0, 0.7, (12, 4))).round(2)
EXPORT = lines(
    [
        "participant,status,kind,word1,word2,rating",
        *(
            f"p{who},{'REJECTED' if who == 3 else 'approved'},item,a{n},b,{value}"
            for (n, who), value in np.ndenumerate(RATINGS)
        ),
        *(f"p{who},approved,check,press,four,yes" for who in range(3)),
    ]
)
FILTERS = ["--drop", "status=rejected", "--keep", "kind=item"]


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()  # Its first sheet stays empty.
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def test_a_workbook_reads_as_its_text(ratings):
    found = ratings(workbook(Data=[["My survey"], [], *ROWS]))
    assert dict(zip(found.items, found.gold)) == {
        ("cat", "dog"): 1.75,
        ("1984", "true"): 4,
        ("sun", "sea"): 0.5,
    }


def test_several_sheets_are_a_question(cli, tmp_path):
    write(tmp_path, {"t.xlsx": workbook(Notes=[["Read me"]], Data=ROWS)})
    _, data = commands(cli("new", "out", "t.xlsx"))
    assert (data[-2:], cli(*data).status) == (["--sheet", "Data"], 0)
    assert gold_of(tmp_path / "out", "t")["cat\tdog"] == 1.75
    assert "It has: Sheet, Notes, Data" in cli("new", "other", "t.xlsx", "--sheet", "x").err


@pytest.mark.parametrize(
    ("cell", "phrase"),
    [("=1+1", "formula in D5 has no saved value"), (datetime.date(2020, 3, 1), "D5 is a date")],
)
def test_a_cell_without_a_number_is_not_passed_over(ratings, cell, phrase):
    with pytest.raises(lexscore.LexscoreError, match=f":5: .*{phrase}"):
        ratings(workbook(Data=[*ROWS, ["a", "b", 1, cell]]))


def edited(data, old, new):
    return zipped({name: part.replace(old, new) for name, part in unzipped(data).items()})


def test_a_formula_gives_its_saved_value_and_a_wrong_size_loses_no_row(ratings):
    data = workbook(Data=[*ROWS, ["a", "b", 1, "=1+1"]])
    data = edited(edited(data, b"</f><v />", b"</f><v>2</v>"), b"</f><v></v>", b"</f><v>2</v>")
    assert b'"A1:D5"' in unzipped(data)["xl/worksheets/sheet2.xml"]
    assert ratings(edited(data, b'"A1:D5"', b'"A1:C2"')).gold.tolist() == [1.75, 4, 0.5, 1.5]


def test_a_workbook_keeps_the_limits(ratings):
    parts = unzipped(workbook(Data=ROWS))
    with pytest.raises(lexscore.LexscoreError, match="limit of 64 MiB"):
        ratings(zipped({**parts, "xl/sharedStrings.xml": bytes(65 << 20)}))
    with pytest.raises(lexscore.LexscoreError, match=r"no readable \.xlsx"):
        ratings(zipped({"ratings.csv": "a,b,1"}))


def test_filters_leave_out_rejected_raters_and_checks(cli, tmp_path):
    write(tmp_path, {"t.csv": EXPORT})
    outcome = cli("new", "out", "t.csv", *FILTERS)
    kept, rows = map(int, re.search(r"--drop leave (\d+) of (\d+) rows", outcome.err).groups())
    assert rows - kept == 15
    assert gold_of(tmp_path / "out", "t") == pytest.approx(
        {f"a{n}\tb": mean for n, mean in enumerate(RATINGS[:, :3].mean(axis=1))}
    )
    r = stats.pearsonr(RATINGS[:, 0], RATINGS[:, 1:3].mean(axis=1))[0]
    assert f"t,p0,12,{r:.6f}" in read(tmp_path / "out")["reference_data/t.raters.csv"].decode()
    assert ["t", "p0", "12", f"{r:.3f}"] in [line.split() for line in outcome.out.splitlines()]


def test_kept_values_of_one_column_add_up(ratings):
    found = ratings(EXPORT, keep=["participant=p0", "participant=p2", "kind=item"])
    assert found.gold == pytest.approx(RATINGS[:, [0, 2]].mean(axis=1))


@pytest.mark.parametrize(
    ("option", "phrase"),
    [("status=rejcted", "No row of any table"), ("state=x", "no single column"), ("status", "COLUMN=VALUE")],
)
def test_a_mistyped_filter_is_refused(cli, tmp_path, option, phrase):
    write(tmp_path, {"t.csv": EXPORT})
    assert phrase in cli("new", "out", "t.csv", "--keep", "kind=item", "--drop", option).err


def test_tables_with_one_header_share_one_question(cli, tmp_path):
    rows = (
        f"{language},{language}a{n},{language}b{n},{n % 5},{900 + n}"
        for language in ("en", "de")
        for n in range(9)
    )
    write(tmp_path, {"all.csv": lines(["language,word1,word2,similarity,time", *rows])})
    command = ["new", "t", "en=all.csv", "de=all.csv", "--group-by", "row"]
    command += ["--keep", "en=language=en", "--keep", "de=language=de"]
    asked = cli(*command).err
    assert (asked.count("Its columns are"), asked.count("--columns WORDS GOLD")) == (1, 1)
    assert "en.test, de.test: words from word1, word2" in cli(*command, "--columns", 2, 3, 4).err
