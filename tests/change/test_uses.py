"""Collections of uses, as they are published."""

import csv
import io
import random
import shutil

import numpy as np
import pytest

import lexscore
from lexscore import LexscoreError
from lexscore.corpora.uses import check_spans, read_uses
from tests.change.support import bag_of_words
from tests.support import CASES, lines, read, spelled, write

HEADER = ["lemma", "date", "grouping", "identifier", "context", "indexes_target_token"]
SEPARATORS = {"\t": "tab", ",": "comma", ";": "semicolon"}
AWKWARD = [
    '"',
    '""',
    '"Look,"',
    "a, b",
    "a;b",
    "a\tb",
    "\\",
    '\\"',
    "it's",
    "🙂",
    "é",
    "a\nb",
    "a\r\nb",
    " ",
    "NA",
]


def targets(uses):
    return [" ".join(use.text[start:end] for start, end in use.spans) for use in uses.values()]


def table(rows):
    return lines(map("\t".join, [HEADER, *rows]))


def awkward_rows(chance):
    pieces, rows = [*chance.sample(AWKWARD, 3), "some", "words"], []
    for n in range(chance.randint(4, 12)):
        before, after = (
            "".join(f"{p} " for p in chance.choices(pieces, k=chance.randint(0, 3))) for _ in "ab"
        )
        text = f"{before}mouse {after}".rstrip(" ")
        rows.append(["mouse", 1900 + n % 2, 1 + n % 2, f"u{n}", text, f"{len(before)}:{len(before) + 5}"])
    return rows


@pytest.mark.parametrize("writer", ["csv", "pandas"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, csv.QUOTE_NONE])
def test_saved_uses_give_their_targets_or_a_message(package, tmp_path, writer, quoting):
    chance, asked = random.Random(f"{writer}{quoting}"), 0
    for _ in range(60):
        rows, separator, buffer = awkward_rows(chance), chance.choice("\t,;"), io.StringIO()
        form = {"quoting": quoting, "escapechar": "\\" if quoting == csv.QUOTE_NONE else None}
        if writer == "csv":
            csv.writer(buffer, delimiter=separator, **form).writerows([HEADER, *rows])
        else:
            frame = package("pandas").DataFrame(rows, columns=HEADER)
            frame.to_csv(buffer, sep=separator, lineterminator="\r\n", index=chance.random() < 0.5, **form)
        try:
            uses, notes = read_uses([write(tmp_path, {"uses.csv": buffer.getvalue()})])
        except LexscoreError as error:
            assert error.exit_status == 2
            asked += 1
            uses, notes = read_uses(
                [tmp_path], SEPARATORS[separator], "backslash" if form["escapechar"] else "csv"
            )
        assert ([use.text for use in uses.values()], notes) == ([row[4] for row in rows], [])
        assert set(targets(uses)) == {"mouse"}
    assert asked <= (40 if form["escapechar"] else 6)


def test_dwugs_unquoted_uses(data, tmp_path):
    shutil.unpack_archive(data / "change" / "dwug-en-uses.tar.xz", tmp_path, filter="data")
    expected = {}
    for path in tmp_path.rglob("uses.csv"):
        for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n")[1:]:
            lemma, _, _, _, identifier, _, text, span, *_ = line.split("\t")
            expected[lemma, identifier] = text[slice(*map(int, span.split(":")))]
    uses, _ = read_uses([tmp_path])
    assert len(expected) == 9107
    assert dict(zip(uses, targets(uses))) == expected


@pytest.mark.parametrize("language", ["english", "norwegian", "chinese"])
def test_comedis_quoted_uses(package, published, language):
    path = published / "comedi" / "subtask1" / "test" / language / "uses.tsv"
    rows = package("pandas").read_csv(path, sep="\t").itertuples(index=False)
    expected = {(lemma, key): text[slice(*map(int, span.split(":")))] for key, lemma, text, span in rows}
    if language == "norwegian":  # One published span marks another word.
        assert expected.pop(("lyng", "1970-2015_lyng_190")) == "land"
    uses, _ = read_uses([path])
    assert dict(zip(uses, targets(uses))) == expected


@pytest.mark.parametrize(
    ("name", "count", "found"),
    [
        ("quoted-uses/pandas", 20, {"mouse"}),
        ("quoted-uses/plain", 20, {"mouse"}),
        ("shifted-offsets/right", 20, {"mouse"}),
        ("uses-counted-twice/wug", 300, {"mouse", "bread", "river", "stone", "table"}),
        ("uses-tsv/wug", 300, {"mouse", "bread", "river", "stone", "table"}),
        ("dwug-split-target/uses.csv", 2, {"fangen an", "anfangen"}),
        ("chinese-uses/uses.csv", 24, {"苹果"}),
    ],
)
def test_each_use_is_read_once_with_its_target(name, count, found):
    uses, _ = read_uses([CASES / name])
    assert (len(uses), set(targets(uses))) == (count, found)


@pytest.mark.parametrize(
    ("name", "shown"), [("utf16", '"22:27" gives "was n"'), ("token-index", '"3:4" gives "t"')]
)
def test_shifted_offsets_are_refused(name, shown):
    with pytest.raises(LexscoreError, match=shown):
        read_uses([CASES / "shifted-offsets" / name])


@pytest.mark.parametrize("cell", ["5:9", "0:3", "3:4", "4:99", "9:4", "4", "", "4:9;x"])
def test_a_stray_bad_span_is_left_out_and_counted(cell):
    spans, [note] = check_spans("t", ["the mouse ran"] * 11, [cell, *["4:9"] * 10], ["mouse_nn"] * 11)
    assert spans == [(), *[((4, 9),)] * 10]
    assert note.startswith("Left out 1 use ")


def test_one_words_shifted_spans_are_refused_among_many_right_ones():
    texts, cells = ["the mouse ran"] * 200 + ["我们看到苹果了"] * 11, ["4:9"] * 200 + ["2:4"] * 11
    with pytest.raises(LexscoreError, match="11 of 211 spans"):
        check_spans("t", texts, cells, ["mouse"] * 200 + ["苹果"] * 11)


def test_an_irregular_form_and_a_part_of_a_compound_are_targets():
    spans, notes = check_spans("t", ["she went home", "a mousetrap"], ["4-8", "2:7"], ["go", "mouse"])
    assert (spans, notes) == ([((4, 8),), ((2, 7),)], [])


def test_an_identifier_names_one_use_of_a_word(tmp_path):
    rows = [["cat", "1900", "1", "u1", "a cat", "2:5"], ["dog", "1900", "1", "u1", "a dog", "2:5"]]
    assert len(read_uses([write(tmp_path, {"uses.csv": table(rows)})])[0]) == 2
    write(tmp_path, {"uses.csv": table([*rows, ["cat", "1900", "1", "u1", "my cat", "3:6"]])})
    with pytest.raises(LexscoreError, match=r'"u1".* another use of cat'):
        read_uses([tmp_path])


@pytest.mark.parametrize("model", ["ppmi", bag_of_words])
def test_the_counts_are_of_marked_uses_each_taken_once(tmp_path, model):
    counts = lexscore.measure_change(CASES / "uses-counted-twice" / "wug", model=model).count_before
    assert counts.tolist() == [[30]] * 5
    rows = [
        [word, "1900", str(1 + n % 2), f"u{n}", f"{word} met a cat and a Cat {spelled(n)}", "0:3"]
        for word in ("cat", "Cat", "dog")
        for n in range(22)
    ]
    change = lexscore.measure_change(
        write(tmp_path, {"uses.csv": table(rows)}), ["cat", "Cat", "dog"], model=model
    )
    assert change.count_after.tolist() == [[11]] * 3
    assert np.isfinite(change.p).all()


def test_a_split_target_and_chinese_go_to_a_contextual_model():
    seen = []

    def model(uses):
        seen.extend(uses)
        return bag_of_words(uses)

    lexscore.measure_change(CASES / "dwug-split-target", model=model)
    assert [use.spans for use in seen] == [((4, 10), (17, 19)), ((11, 19),)]
    assert lexscore.measure_change(CASES / "chinese-uses", model=model).count.tolist() == [[12]]
    with pytest.raises(LexscoreError, match="Split it into words first"):
        lexscore.measure_change(CASES / "chinese-uses")


def test_the_spelling_of_identifiers_decides_no_verdict():
    dashes, underscores = (
        lexscore.measure_change(CASES / "identifier-decides-p" / name) for name in ("dashes", "underscores")
    )
    assert dashes.rows() == underscores.rows()
    assert dashes.rows()[0]["p"] == pytest.approx(0.005)


def test_uses_of_one_document_are_shuffled_together(tmp_path):
    """Each document has a topic of its own, which only a shuffle of single uses takes for change."""

    def measured(mark):
        rows = [
            [
                "cat",
                "1900",
                str(1 + text % 2),
                f"text{text}{mark}{n}{mark}0",
                f"cat a {spelled(text)} {spelled(100 + n % 3)}",
                "0:3",
            ]
            for text in range(12)
            for n in range(10)
        ]
        return lexscore.measure_change(write(tmp_path, {"uses.csv": table(rows)}), model=bag_of_words)

    together, apart = measured("-"), measured("_")
    assert together.p > 0.05 >= apart.p
    assert 'name 12 documents, such as "text0"' in together.notes[0]
    assert "Each counts as a document" in apart.notes[0]


def test_neither_a_third_bin_nor_a_blank_date_changes_a_steps_documents(tmp_path):
    def measured(rows):
        folder = write(tmp_path, {"uses.csv": table(rows)})
        return lexscore.measure_change(folder, model=bag_of_words, periods=(1, 2)).rows()

    rows = [
        ["cat", "1900", str(1 + text % 2), f"t{text}-{n}-0", f"cat {spelled(text)} {spelled(100 + n)}", "0:3"]
        for text in range(12)
        for n in range(10)
    ]
    alone = measured(rows)
    assert alone[0]["p"] > 0.05
    assert measured([*rows, ["cat", "1990", "3", "late-1-0", "cat now", "0:3"]]) == alone
    rows[0][1] = ""
    assert measured(rows)[0]["p"] == alone[0]["p"]


def test_uses_of_one_long_text_are_shuffled_in_runs_as_the_text_is(tmp_path):
    rows = [
        ["cat", "", str(text), f"t{text}-{n}-0", f"cat {spelled(100 * text + n // 10)}", "0:3"]
        for text in (1, 2)
        for n in range(120)
    ]
    random.Random(0).shuffle(rows)
    change = lexscore.measure_change(write(tmp_path, {"uses.csv": table(rows)}), model=bag_of_words)
    assert (change.units, change.p[0, 0] > 0.05) == (["runs of sentences"], True)


def test_named_groupings_are_not_put_in_alphabetical_order(tmp_path):
    def steps(years, **options):
        names = ("early", "middle", "late")
        rows = [["cat", year, name, name, "a cat", "2:5"] for year, name in zip(years, names)]
        return lexscore.measure_change(write(tmp_path, {"uses.csv": table(rows)}), raw=True, **options).steps

    with pytest.raises(LexscoreError, match="order='dates'"):
        steps(["1900", "1950", "2000"])
    assert steps(["1900", "1950", "2000"], order="dates")[1] == "middle (1950) to late (2000)"
    with pytest.raises(LexscoreError, match="Number them"):
        steps(["", "", ""])


def test_an_export_keeps_identifiers_and_can_be_a_folder_for_each_word(cli, case, tmp_path):
    case("uses-tsv")
    write(tmp_path, {"words.txt": "mouse\nbread\n"})
    assert cli("change", "uses", "wug", "--words", "words.txt", "--out", "again").status == 0
    assert list(read(tmp_path / "again")) == ["data/bread/uses.csv", "data/mouse/uses.csv"]
    source, exported = (read_uses([tmp_path / name])[0] for name in ("wug", "again"))
    assert exported == {key: use for key, use in source.items() if use.word in ("mouse", "bread")}


def test_new_identifiers_are_unique_across_exports(cli, tmp_path):
    write(tmp_path / "texts", {f"{year}/1.txt": "cat dog cat\n" * 5 for year in (1900, 1950)})
    for word in ("cat", "dog"):
        cli(
            "change",
            "uses",
            "texts",
            "--words",
            write(tmp_path, {"w.txt": word}) / "w.txt",
            "--out",
            f"{word}.tsv",
        )
    uses, _ = read_uses([tmp_path / "cat.tsv", tmp_path / "dog.tsv"])
    assert len({identifier for _, identifier in uses}) == 30


def test_a_word_that_no_use_marks_is_not_measured_in_their_contexts(tmp_path):
    uses = [
        [f"{word}_nn", "", period, f"{word}{period}{n}", f"{word} and a {other} {spelled(n)}", "0:3"]
        for word, other in (("cat", "dog"), ("dog", "cat"))
        for period in "12"
        for n in range(12)
    ]
    path = write(tmp_path, {"uses.csv": table(uses)}) / "uses.csv"
    change = lexscore.measure_change(path, ["cat", "cat_nn"])
    assert change.count_before[:, 0].tolist() == [0, 12]
    assert np.isnan(change.distance[:, 0]).tolist() == [True, False]
    panels = lexscore.report_change(path, ["cat", "cat_nn"]).portraits
    assert [panels[word][0].occurrences for word in ("cat", "cat_nn")] == [0, 12]
    encoded = []
    lexscore.measure_change(
        path, ["cat_nn"], model=lambda uses: encoded.extend(uses) or bag_of_words(uses), raw=True
    )
    assert {use.word for use in encoded} == {"cat_nn"}


def test_plain_text_is_no_control_for_a_collection(tmp_path):
    uses = [["cat", "1900", str(1 + n % 2), f"u{n}", "a cat sat", "2:5"] for n in range(8)]
    write(tmp_path, {"uses.tsv": table(uses), "plain/a.txt": "a cat sat", "plain/b.txt": "a cat sat"})
    with pytest.raises(LexscoreError, match="same kind: a collection of uses"):
        lexscore.measure_change(tmp_path / "uses.tsv", control=[[tmp_path / "plain"]])
