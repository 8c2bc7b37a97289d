"""Tables, workbooks and answers whose first reading would be a wrong one."""

import json

import pytest

import lexscore
from tests.support import commands, gold_of, lines, listed, read, scored, write

ITEMS = ["--id", "id", "--context", "text"]


def texts_of(folder, code="en"):
    return [json.loads(line) for line in read(folder)[f"reference_data/{code}.test.items.jsonl"].splitlines()]


def test_a_key_that_counts_the_rows_is_no_id(cli, case, tmp_path):
    case("json-key-overwrites-id")
    cli("new", "t", "en=items.csv", *ITEMS)
    assert lexscore.score("answer.json", "t").scores["en_score"] == 1
    answers = json.loads(read(tmp_path)["answer.json"])
    write(tmp_path, {"other.json": json.dumps(dict(reversed(answers.items())))})
    assert 'the key "11" for a record whose id is "8"' in cli("score", "other.json", "--ref", "t").err


def test_answers_go_by_the_names_of_their_fields(cli, case, tmp_path):
    case("json-key-overwrites-id")
    cli("new", "t", "en=items.csv", *ITEMS)
    records = [
        {"prediction": r["prediction"], "ID": r["id"]}
        for r in json.loads(read(tmp_path)["answer.json"]).values()
    ]
    write(tmp_path, {"a.jsonl": lines(map(json.dumps, records))})
    write(tmp_path, {"b.jsonl": lines(json.dumps({**record, "confidence": 1}) for record in records)})
    assert lexscore.score("a.jsonl", "t").scores["en_mae"] == 0
    assert 'found "prediction", "confidence"' in cli("score", "b.jsonl", "--ref", "t").err


def test_millions_of_ids_are_refused_before_they_are_parsed(evaluate, monkeypatch):
    monkeypatch.setattr("json.JSONDecoder", None)
    outcome = evaluate({"en.output.txt": "{" + '"7":1,' * 4_000_000 + '"8":1}'})
    assert (outcome.status, "over the limit of 3,000,000 values" in outcome.err) == (1, True)


@pytest.mark.parametrize("name", ["rating.csv", "choices.json"])
def test_seconds_spent_are_not_the_gold(cli, case, name):
    case("lead-time-as-gold")
    assert "nothing says that lead_time is the gold" in cli("new", "t", name).err
    assert "A cell holds one number" in cli("new", "t", name, "--columns", "word1", "word2", "rating").err


@pytest.mark.parametrize(("choice", "lowest"), [(0, 2 / 3), (1, 1.5)])
def test_rejected_work_is_a_question(cli, case, tmp_path, choice, lowest):
    case("mturk-rejected")
    asked = commands(cli("new", "t", "en=batch.csv", "--columns", "Input.word1", "Input.word2", "Answer.sim"))
    assert cli(*asked[choice]).status == 0
    assert pytest.approx(lowest) in list(gold_of(tmp_path / "t", "en").values())


def test_each_cell_is_as_it_is_written(cli, case, tmp_path):
    case("quotes-across-cells")
    case("csv-with-tabs")
    cli("new", "t", "en=items.tsv", "--id", "id", "--context", "sentence1", "sentence2")
    rows = [line.split("\t") for line in read(tmp_path)["items.tsv"].decode().splitlines()[1:]]
    assert sorted(list(record.values()) for record in texts_of(tmp_path / "t")) == [
        [a, c, d] for a, _, c, d in rows
    ]
    cli("new", "u", "en=t.csv", *ITEMS)
    assert {"id": "a0", "text": "a left 0\tright 0"} in texts_of(tmp_path / "u")


def test_two_readings_are_a_question_only_where_they_differ_in_what_is_used(cli, tmp_path):
    write(
        tmp_path,
        {
            "t.tsv": lines(
                ["word1\tword2\tscore\tnote", 'a\tb\t1\t"x"', "c\td\t2\ty", "e\tf\t4\tz", "g\th\t3\tz"]
            )
        },
    )
    assert cli("new", "t", "t.tsv").status == 0
    as_csv, as_written = commands(cli("new", "u", "t.tsv", "--columns", "word1", "note", "score"))
    assert (cli(*as_written).status, as_csv[-1]) == (0, "csv")
    assert (
        json.loads(read(tmp_path)["u/reference_data/tables.json"])["test"]["t"]["reading"]["quotes"] == "none"
    )
    assert lexscore.score({"t": {("a", '"x"'): 1, ("c", "y"): 2, ("e", "z"): 4, ("g", "z"): 3}}, "u").scores[
        "t_score"
    ] == pytest.approx(1)


def test_a_filter_compares_text(cli, case, ratings):
    case("drop-number-equality")
    assert (
        "leave 11 of 12 rows" in cli("new", "t", "en=en.csv", "--drop", "item=1.10", "--columns", 2, 3, 4).err
    )
    table = lines(["worker,word1,word2,score", *(f"{2**63 + n},a{n},b,{n}" for n in range(4))])
    assert ratings(table, drop=f"worker={2**63 + 1}", rater="none", columns=[2, 3, 4]).gold.tolist() == [
        0,
        2,
        3,
    ]
    table = lines(["check,word1,word2,score", *(f"{n % 2}.0,a{n},b,{n}" for n in range(6))])
    assert ratings(table, drop="check=1").gold.tolist() == [0, 2, 4]


def test_a_filter_that_meets_no_row_of_one_table_is_named(cli, case, tmp_path):
    case("drop-shifts-rows")
    write(tmp_path, {"de.csv": read(tmp_path)["de.csv"].replace(b"bad", b"schlecht")})
    assert (
        'de.csv: no row has "status=bad"'
        in cli("new", "t", "en.csv", "de.csv", "--drop", "status=bad", "--group-by", "row").err
    )


def test_filters_never_shift_rows(cli, case, tmp_path):
    case("drop-shifts-rows")
    outcome = cli(
        "new",
        "t",
        "en.csv",
        "de.csv",
        "--drop",
        "status=bad",
        "--group-by",
        "row",
        "--scale",
        0,
        4,
        "--cross-lingual",
    )
    assert "en, de: it lacks 1 of the 12 groups" in outcome.err
    en, de = (
        [line.split(",") for line in read(tmp_path)[name].decode().splitlines()[1:]]
        for name in ("en.csv", "de.csv")
    )
    kept = [(a, b) for a, b in zip(en, de) if "bad" not in (*a, *b)]
    assert set(listed(tmp_path / "t", "en-de")) == {
        pair for a, b in kept for pair in ((a[0], b[1]), (a[1], b[0]))
    }


def test_empty_rows_in_different_places_are_refused(cli, tmp_path):
    for code, gap in (("en", 2), ("de", 4)):
        write(tmp_path, {f"{code}.csv": lines(",," if n == gap else f"{code}{n},b,{n}" for n in range(8))})
    assert "empty rows in different places" in cli("new", "t", "en.csv", "de.csv", "--group-by", "row").err


@pytest.mark.parametrize(("spelling", "is_joined"), [("P{:03}", True), ("p{}", True), ("p-{}", False)])
def test_groups_that_are_spelled_otherwise_meet_or_are_shown(cli, tmp_path, spelling, is_joined):
    for code, form in (("en", "p{}"), ("de", spelling)):
        write(
            tmp_path,
            {
                f"{code}.csv": lines(
                    ["pair,word1,word2,score", *(f"{form.format(n)},{code}{n},b,{n}" for n in range(8))]
                )
            },
        )
    outcome = cli("new", "t", "en.csv", "de.csv", "--group-by", "pair")
    assert ("may be one" in outcome.err, outcome.status) == (not is_joined, 0 if is_joined else 2)
    assert not is_joined or b"test: 8" in read(tmp_path)["t/reference_data/task.yaml"]


def test_a_workbooks_number_meets_its_padded_id(cli, case, tmp_path):
    case("padded-group-ids")
    cli("new", "t", "en=en.csv", "de=de.xlsx", "--group-by", "pair", "--columns", "word1", "word2", "score")
    assert b"groups:\n  test: 20" in read(tmp_path)["t/reference_data/task.yaml"]


@pytest.mark.parametrize("gap", ["NA", ""])
def test_unrated_rows_come_with_the_filter_that_drops_them(cli, tmp_path, gap):
    write(
        tmp_path,
        {"t.csv": lines(["Word,Rating.Mean", *(f"w{n},{gap if n % 3 == 1 else n}" for n in range(40))])},
    )
    [command] = commands(cli("new", "t", "t.csv"))
    assert (cli(*command).status, len(scored(tmp_path / "t", "t"))) == (0, 27)


def test_a_row_that_no_rater_rated_is_dropped_by_its_word(cli, tmp_path):
    write(tmp_path, {"t.csv": "word,r1,r2\na,1,\nb,,2\nc,,\nd,3,4\n"})
    [command] = commands(cli("new", "t", "t.csv"))
    assert (cli(*command).status, scored(tmp_path / "t", "t")) == (0, {("a",): 1, ("b",): 2, ("d",): 3.5})


def test_an_export_of_qualtrics_is_to_be_transposed(cli, tmp_path):
    rows = ["StartDate,ResponseId,Q1,Q2,Q3", "Start Date,Response ID,cat dog,sun moon,a b"]
    rows += [
        ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abcde"),
        *(f"2026-01-01,R_{n},1,2,{n}" for n in range(5)),
    ]
    write(tmp_path, {"t.csv": lines(rows)})
    assert "Transpose" in cli("new", "t", "t.csv").err


@pytest.mark.parametrize(
    ("folder", "name", "status", "phrase"),
    [
        ("uncalculated-formulas", "t.xlsx", 2, "the formula in E2 has no saved value"),
        ("uncalculated-formulas", "whole-row.xlsx", 2, "the formula in A26 has no saved value"),
        ("workbook-dates-errors", "en.xlsx", 2, "the cell A2 is a date"),
        ("workbook-dates-errors", "en.xlsx", 2, "the cell A4 is an error"),
        ("workbook-merged-status", "en.xlsx --drop status=rejected", 0, "leave 24 of 36 rows"),
        ("hidden-cells", "row.xlsx", 0, "1 hidden row, read like any other: 14"),
        ("hidden-cells", "column.xlsx", 0, "1 hidden column, read like any other: F"),
        ("workbook-styled-empty-cell", "en.xlsx", 0, "ratings from score"),
        ("workbook-leak", "strict.xlsx", 2, "Save it as a plain Excel Workbook"),
    ],
)
def test_a_workbooks_cell_is_what_its_user_sees(cli, case, folder, name, status, phrase):
    case(folder)
    outcome = cli("new", "out", *name.split())
    assert (outcome.status, phrase in outcome.err) == (status, True)


def test_a_workbooks_escaped_line_break(cli, case, tmp_path):
    case("workbook-x000D")
    cli("new", "t", "en=en.xlsx", "--id", "id", "--context", "sentence")
    assert {"id": "i5", "sentence": "line 5\r\nnext line"} in texts_of(tmp_path / "t")


def test_a_hidden_sheet_is_passed_over_and_a_long_number_is_no_id(cli, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [["id", "text", "score"], *([10**18 + n * 1000, f"t{n}", n % 3] for n in range(5))]:
        book.active.append(row)
    book.create_sheet("Lists").append(["a", 1])
    book["Lists"].sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    assert "A2 is a number too long" in cli("new", "t", "t.xlsx", *ITEMS).err
    assert cli("new", "t", "t.xlsx", "--context", "text").status == 0


def test_a_list_in_a_cell_is_single_ratings(ratings):
    found = ratings('word1,word2,all\na,b,"[4, 5, 3]"\nc,d,[1 2]\ne,f,"[\'2\', nan]"\n', columns=[1, 2, 3])
    assert (found.gold.tolist(), found.raters) == ([4, 1.5, 2], [])
    assert sorted(found.ratings[0]) == [3, 4, 5]


def test_items_without_an_id_get_one_that_a_correction_finds_again(cli, tmp_path):
    rows = [f"text {'abcdefghijkl'[n]},{n * 5 % 7}" for n in range(12)]
    write(tmp_path, {"t.csv": lines(["text,score", *rows]), "fix.csv": "text,score\ntext b,4\n"})
    assert cli("new", "t", "en=t.csv", "--context", "text").status == 0
    assert cli("revise", "t", "fix.csv", "--absent", "keep").status == 0
    [key] = [record["id"] for record in texts_of(tmp_path / "t") if record["text"] == "text b"]
    assert scored(tmp_path / "t", "en")[key,] == 4


RATED = [1, 3, 5, 5, 2, 4, 1, 2, 2, 4, 3, 2]


def table(header, form):
    return lines([header, *(form.format(n=n, r=r, bit=n % 2, odd=int(n < 2)) for n, r in enumerate(RATED))])


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (table("w1\tw2\tfreq\tscore", "{n}\ta{n}\tb{n}\t9{n}\t{r}"), "one cell more than this header"),
        (table("word1,word2,0", "a{n},b{n},{r}"), "may be a header or ratings"),
        (table("item,11,12", "a{n},{r},{r}"), "may be a header or ratings"),
        (table("w1,w2,similarity,label", "a{n},b{n},0.{r},True"), "is the gold, and not label"),
        (table("w1,w2,ratings,score", 'a{n},b{n},"[1, {r}]",0.{r}'), "is the gold, and not ratings"),
        (table("w1,w2,relation,judgments", "a{n},b{n},k{bit},{r}"), "is the gold, and not relation"),
        (table("w1,w2,a1,a2,a3,gold", "a{n},b{n},0,0,{odd},0") + "c,d,1,1,1,1\n", "gold may hold"),
        (table("w1;w2;ratings", 'a{n};b{n};"[{r},5; 4,0]"'), 'found "[1,5; 4,0]"'),
        (table("word,score", "a{n},{r}") + "mean,2.83\nstd,1.4\n", "sums up the rows"),
        (table("word,score", "a{n},{r}") + "Grand Total,34\n", "sums up the rows"),
        (table("w1,w2,score,Reject", "a{n},b{n},{r},") + "c,d,1,spam\n", "in the column Reject"),
        (table("w1,w2,score,status", "a{n},b{n},{r},ok") + "c,d,1,Rejected: fast\n", "in the column status"),
    ],
)
def test_a_table_that_could_be_misread_is_not_taken(cli, tmp_path, content, phrase):
    write(tmp_path, {"en.csv": content})
    outcome = cli("new", "t", "en.csv")
    assert (outcome.status, phrase in outcome.err) == (2, True)


@pytest.mark.parametrize(
    "content",
    [
        table("0,1,2", "a{n},b{n},{r}"),
        table("w1,w2,ratings", 'a{n},b{n},"[np.int64({r}), np.float64({r}.0)]"'),
    ],
)
def test_what_pandas_and_numpy_add_is_no_rating(ratings, content):
    assert ratings(content).gold.tolist() == RATED


def test_row_numbers_are_not_taken_for_ids(cli, tmp_path):
    write(tmp_path, {"en.csv": table("id,text,score", "{n},a{n},{r}")})
    cli("new", "t", "en.csv", *ITEMS)
    gold = scored(tmp_path / "t", "en")
    write(
        tmp_path,
        {
            "a.csv": lines(
                [",x", *(f"{n},{gold[item]}" for n, item in enumerate(listed(tmp_path / "t", "en")))]
            )
        },
    )
    assert "counts the rows" in cli("score", "a.csv", "--ref", "t").err


def test_two_ids_in_either_order_are_a_question(cli, tmp_path):
    both = table("u,v,s,t,annotator,judgment", "a{n},b{n},x{n},y{n},ann,{r}\nb{n},a{n},y{n},x{n},bo,2")
    write(tmp_path, {"en.csv": both})
    same, _ = commands(cli("new", "t", "en.csv", "--id", "u", "v", "--context", "s", "t"))
    assert cli(*same).status == 0
    assert scored(tmp_path / "t", "en") == {(f"a{n}", f"b{n}"): (2 + r) / 2 for n, r in enumerate(RATED)}


def test_a_group_with_a_decimal_comma_meets_its_twin(cli, tmp_path):
    files = {
        "en.csv": table("w1,w2,g,score", "a{n},b{n},{n},{r}"),
        "de.csv": table("w1;w2;g;score", "c{n};d{n};{n},0;{r}"),
    }
    write(tmp_path, files)
    assert cli("new", "t", *files, "--group-by", "g").status == 0
    assert "groups:\n  test: 12\n" in read(tmp_path)["t/reference_data/task.yaml"].decode()


def test_an_item_without_text_is_named(cli, tmp_path):
    write(tmp_path, {"en.csv": table("id,text,score", "s{n},a{n},{r}") + "s99,,2\n"})
    assert 'no text for "s99"' in cli("new", "t", "en.csv", *ITEMS).err
