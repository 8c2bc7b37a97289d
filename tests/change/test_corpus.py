import csv
import gzip
import io
import json
import re
import shlex
import textwrap
from collections import Counter

import numpy as np
import pytest

import lexscore
from lexscore import LexscoreError
from lexscore.corpora import corpus as corpus_module
from lexscore.corpora import files as files_module
from tests.change.support import opened
from tests.support import commands, lines, read, topic_sentences, write, zipped


def sentences(*paths, **options):
    corpus = opened(*paths, **options).corpus
    words = (
        " ".join(corpus.text.words[n] for n in ids[:-1]) for ids in corpus.text.tokens.each(corpus.sentences)
    )
    return sorted(zip(corpus.bin_of.tolist(), words), key=lambda entry: entry[0])


def labels(*paths, **options):
    return [period.label for period in opened(*paths, **options).bins]


def test_running_text_in_any_spaced_script(tmp_path):
    text = "It’s well-known—really. “Attack_nn!” Then?\r\nहिन्दी भाषा। यह\nاو می\u200cرود؟ Cafe\u0301"
    expected = ["it's well-known really", "attack_nn", "then", "हिन्दी भाषा", "यह", "او میرود", "café"]
    forms = {
        "a.txt": text,
        "b.txt.gz": gzip.compress(text.encode("utf-8-sig")),
        "c.txt": text.encode("utf-16"),
    }
    assert sentences(write(tmp_path, forms), lines="sentences") == [
        (index, line) for index in range(3) for line in expected
    ]


def test_no_word_is_cut_between_chunks_or_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(files_module, "CHUNK", 16)
    monkeypatch.setattr(corpus_module, "BLOCK", 16)
    monkeypatch.setattr(corpus_module, "_IN_MEMORY_BYTES", 16)
    rows = topic_sentences(9)
    found = sentences(write(tmp_path, {"a": ". ".join(rows), "b": lines(rows)}))
    assert found == [(number, row) for number in (0, 1) for row in rows]


@pytest.mark.parametrize("width", [60, 72, 120])
def test_hard_wrapped_prose_equals_unwrapped(tmp_path, width):
    rows = [" ".join(row.split()[: 5 + n % 7] * 3) for n, row in enumerate(topic_sentences(200))]
    paragraphs = [". ".join(rows[n : n + 5]) + "." for n in range(0, 200, 5)]
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    write(tmp_path, {"a": lines(paragraphs), "b": wrapped, "c": lines(rows)})
    assert sentences(tmp_path) == [(number, row) for number in range(3) for row in rows]


def test_a_file_or_folder_for_each_bin(tmp_path):
    files = {"t10/a.txt": "c c", "t10/b/c.txt": "d d", "t2/a.txt": "b b", "README.md": "x", ".DS_Store": "x"}
    write(tmp_path, {"all.zip": zipped(files), **{f"all/{name}": text for name, text in files.items()}})
    assert (
        sentences(tmp_path / "all") == sentences(tmp_path / "all.zip") == [(0, "b b"), (1, "c c"), (1, "d d")]
    )
    assert sentences(tmp_path / "all/t10", tmp_path / "all/t2") == [(0, "c c"), (0, "d d"), (1, "b b")]


def test_an_id_after_the_year_is_no_period_and_a_date_is_no_vector(tmp_path):
    write(
        tmp_path, {f"{1790 + n}_{1900 + 99 * n}.txt": "January 8 1790\nFellow citizens\n" for n in range(30)}
    )
    assert labels(tmp_path, years=10) == ["1790-1799", "1800-1809", "1810-1819"]


def test_dated_files_are_cut_into_bins_unless_named(tmp_path):
    write(tmp_path, {f"{year}-speech.txt": "some words" for year in range(1900, 1928)})
    assert labels(tmp_path) == [f"{year}-{year + 3}" for year in range(1900, 1928, 4)]
    assert labels(tmp_path, years=10) == ["1900-1909", "1910-1919", "1920-1927"]
    assert len(labels(*sorted(tmp_path.iterdir()))) == 28
    write(tmp_path, {"1900-huge.txt": "words " * 999})
    assert len(labels(tmp_path, bins=5)) == 5


def test_a_year_anywhere_in_the_name_gives_the_order(tmp_path):
    write(tmp_path, {"fic_2000_1.txt": "late words", "news_1900_2017.txt": "early words"})
    assert sentences(tmp_path) == [(0, "early words"), (1, "late words")]


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (["0111_1950.txt", "0112_1900.txt"], {"bins": 2}, ["1900", "1950"]),
        (["doc7_1950.txt", "doc1511_1900.txt"], {"bins": 2}, ["1900", "1950"]),
        (["a_1800-1849_clean.txt", "a_1850-1899_clean.txt"], {"bins": 2}, ["1800-1849", "1850-1899"]),
        (
            ["fic/1902/1.txt", "fic/1950/2.txt", "mag/1902/3.txt", "mag/1950/4.txt"],
            {"bins": 2},
            ["1902", "1950"],
        ),
        (
            ["1900s/a_1901.txt", "1900s/a_1907.txt", "1910s/a_1911.txt"],
            {"years": 5},
            ["1901", "1907", "1911"],
        ),
        (["1900/1511.txt", "1950/1512.txt"], {"bins": 2}, ["1900", "1950"]),
        (["License_Act_1903.md", "Speech_1950.md"], {"bins": 2}, ["1903", "1950"]),
    ],
)
def test_the_year_is_told_from_other_numbers(tmp_path, names, options, expected):
    assert labels(write(tmp_path, dict.fromkeys(names, "some words")), **options) == expected


def test_a_folder_of_zips(tmp_path):
    files = {f"text_{y}s.zip": zipped({f"{y}_{n}.txt": f"of {y}" for n in (1, 2)}) for y in (1900, 1910)}
    assert sentences(write(tmp_path, files)) == [(0, "of 1900")] * 2 + [(1, "of 1910")] * 2


@pytest.mark.parametrize(
    ("files", "options", "phrase"),
    [
        ({"doc1511_1900.txt": "a b", "doc1512_1950.txt": "a b"}, {}, "could be the year"),
        ({"c.csv": 'year,text\n1900,"a, b"\n1950,"b\n2000,c\n'}, {}, "c.csv:3: a quotation mark opens"),
        ({"c.csv": "date,text\n1900,a\n21930.1999,b\n"}, {}, "21930.1999.*a year"),
        ({"c.csv": "date,text\n1900,a\n0000-00-00,b\n"}, {}, "0000-00-00.*a year"),
        ({f"{y}.txt": "Cats\tcat\tnn2\n" * 9 for y in (1900, 1950)}, {}, "its tags"),
        ({f"export_{y}.csv": "year,text\n1900,a\n" for y in (2020, 2021)}, {}, "date_field='year'"),
        ({"1900.txt": "a b", "1950.txt": "a b", "x.npy": "", "y.npy": ""}, {}, r"undated.*x\.npy, y\.npy"),
        ({"a": "a b", "b": "a b"}, {"skip": ["c"]}, "cannot be skipped"),
        ({"1900": "a b", "1950": "a b"}, {"years": 50, "bins": 2}, "at most one"),
        (
            {"c.jsonl": '{"year": 1900, "text": "a"}\n{"year": 1950, "text": 7}\n'},
            {},
            "c.jsonl:2: .*a string in text",
        ),
        ({"c.jsonl": '{"year": 1900, "text": "a"}\n{"year": 1950}\n'}, {}, "c.jsonl:2: .*a string in text"),
        ({"c.json": '[{"year": 1900, "text": "a"}]'}, {}, "on each line"),
    ],
)
def test_what_would_misdate_or_distort_the_text_is_refused(tmp_path, files, options, phrase):
    with pytest.raises(LexscoreError, match=phrase):
        labels(write(tmp_path, files), **options)


ROWS = [(1950, 'Late, "quoted" words.\nMore.'), (1900, "Early words.")]


def as_table(header, rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows([header, *rows])
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", as_table(["year", "text"], ROWS)),
        ("c.csv", as_table(["Date", "Text"], [(f"31/12/{y}", t) for y, t in ROWS]).encode("utf-8-sig")),
        ("c.jsonl", lines(json.dumps({"id": 7, "date": f"{y}-01-02", "text": t}) for y, t in ROWS)),
        ("c.csv", as_table(["date", "text"], [(f"Jan 15 10:00 +1100 {y}", t) for y, t in ROWS]) + ",\n"),
        ("c.txt.gz", gzip.compress(lines(json.dumps({"year": y, "text": t}) for y, t in ROWS).encode())),
    ],
    ids=["csv", "spreadsheet", "jsonl", "time zone", "misnamed jsonl"],
)
def test_dates_from_a_field(tmp_path, name, content):
    path = write(tmp_path, {name: content}) / name
    assert sentences(path) == [(0, "early words"), (1, "late quoted words"), (1, "more")]


TEXT = lines(topic_sentences(50))
TWO = {"c/1900.txt": TEXT, "c/1950.txt": TEXT}


@pytest.mark.parametrize(
    ("files", "bins"),
    [
        ({**TWO, "c/undated.txt": TEXT}, "1900, 1950"),
        ({**TWO, "c/change.html": "<p>a page</p>", "c/change.json": "{}"}, "1900, 1950"),
        ({"c/a.txt": TEXT, "c/b.txt": TEXT, "c/words.txt": "aaa\naab\n"}, "a, b"),
        ({"c/a/x.txt": TEXT, "c/b/x.txt": TEXT, "c/targets.txt": "aaa\n"}, "a, b"),
        ({f"c/{n}/{layer}/x.txt": TEXT for n in "ab" for layer in ("lemma", "token")}, "a, b"),
        ({"c/all.csv": as_table(["year", "speech"], [(1900, TEXT), (1950, TEXT)])}, "1900, 1950"),
    ],
)
def test_a_doubt_is_a_question_with_a_command_that_works(cli, tmp_path, files, bins):
    write(tmp_path, files)
    asked = cli("change", "control", "c", "--out", "control")
    commands = [shlex.split(line)[1:] for line in asked.err.splitlines() if line.startswith("  lexscore")]
    assert asked.status == 2
    assert f"Time bins: {bins}." in cli(*commands[-1 if "c/all.csv" in files else 0]).err


@pytest.mark.parametrize(
    ("content", "phrase"),
    [(b"caf\xe9 ", "UTF-8"), (gzip.compress(b"x" * 99)[:-9], "cut short"), (b"PK\3\4", "archive")],
    ids=["latin-1", "gzip", "zip"],
)
def test_an_unreadable_text_is_named(tmp_path, content, phrase):
    with pytest.raises(LexscoreError, match=f"bad: .*{phrase}"):
        sentences(write(tmp_path, {"bad": content, "good": "some words"}))


def bins_of(folder):
    return [data.decode().splitlines() for data in read(folder).values()]


def test_a_control_deals_whole_documents_and_keeps_the_bin_sizes(cli, tmp_path):
    rows = topic_sentences(3000)
    write(tmp_path / "texts", {f"{1900 if n < 10 else 1950}/{n}.txt": lines(rows[n::60]) for n in range(60)})
    assert "dealing documents" in cli("change", "control", "texts", "--out", "control").out
    first, second = bins_of(tmp_path / "control")
    documents = Counter(int(row.split()[-1]) % 60 for row in first)
    assert sorted(first + second) == sorted(rows)
    assert list(documents.values()) == [50] * 10
    assert max(documents) >= 10
    assert cli("change", "control", "texts", "--out", "control").status == 2


def test_a_subsample_draws_every_bin_from_one_period(cli, tmp_path):
    rows = topic_sentences(3000)
    write(tmp_path / "texts", {"1900.txt": lines(rows[:500]), "1950.txt": lines(rows[500:])})
    assert "runs of" in cli("change", "control", "texts", "--subsample", "1950", "--out", "control").out
    first, second = bins_of(tmp_path / "control")
    assert sorted(first + second) == sorted(rows[500:])
    assert len(first) == pytest.approx(2500 / 6, abs=42)
    assert "1900, 1950" in cli("change", "control", "texts", "--subsample", "1800", "--out", "other").err


def test_a_control_keeps_case_and_punctuation(cli, tmp_path):
    rows = [f"Mr. Smith said, \"It's No. {n}, isn't it?\"" for n in range(200)]
    write(tmp_path / "texts", {"1900.txt": " ".join(rows[:100]), "1950.txt": lines(rows[100:])})
    assert cli("change", "control", "texts", "--out", "control").status == 0
    assert sorted(row for own in bins_of(tmp_path / "control") for row in own) == sorted(rows)


@pytest.mark.parametrize(
    ("word", "spellings", "language"),
    [
        ("istanbul", ["İstanbul", "İSTANBUL", "istanbul"], ""),
        ("ışık", ["IŞIK", "Işık", "ışık"], "tr"),
        ("freiheit", ["Frei\xadheit", "FREIHEIT", "Frei\u2060heit"], ""),
        ("école", ["l'école", "L’École", "d'e\u0301cole"], ""),
        ("office", ["o\ufb03ce", "ｏｆｆｉｃｅ", "Office,"], ""),
    ],
)
def test_typographic_variants_are_one_word(tmp_path, word, spellings, language):
    text = lines(f"some words {spelling} and more" for spelling in spellings * 10)
    write(tmp_path, {"1900.txt": text, "1950.txt": text})
    assert lexscore.measure_change(tmp_path, [word], raw=True, language=language).count.tolist() == [[30]]


@pytest.mark.parametrize(
    "text",
    ["我们今天在学校里学习历史和地理。", "わたしはきょうがっこうへいきました。", "วันนี้ฉันไปโรงเรียนกับเพื่อนของฉัน"],
)
def test_text_without_spaces_is_refused(tmp_path, text):
    with pytest.raises(LexscoreError, match="Split it into words first"):
        opened(write(tmp_path, {"1900.txt": lines([text] * 50), "1950.txt": lines([text] * 50)}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "1950\tLate words.\n1900\tEarly words.\n"),
        ("c.csv", "Speeches\nyear,text\n1950,Late words.\n1900,Early words.\n"),
    ],
)
def test_a_year_before_each_text_and_a_title_above_the_header(tmp_path, name, content):
    assert sentences(write(tmp_path, {name: content}) / name) == [(0, "early words"), (1, "late words")]


def test_numbers_within_undated_folders_date_nothing_unless_asked(tmp_path):
    write(
        tmp_path,
        {
            f"{folder}/doc_{n}.txt": "some words"
            for folder in ("a_before", "b_after")
            for n in range(1400, 1430)
        },
    )
    with pytest.raises(LexscoreError, match="seem to hold years"):
        labels(tmp_path)
    assert labels(tmp_path, order="given") == ["a_before", "b_after"]
    assert labels(tmp_path, bins=2) == ["1400-1414", "1415-1429"]


def test_a_decade_in_a_name_is_ten_years(tmp_path):
    write(tmp_path, {f"text_{y}s_kso.zip": zipped({"a.txt": "some words"}) for y in (1810, 1820)})
    assert labels(tmp_path, bins=2) == ["1810-1819", "1820-1829"]


def test_too_many_bins_or_controls_are_refused(tmp_path):
    path = (
        write(tmp_path, {"c.csv": as_table(["year", "text"], [(y, "a b") for y in range(1000, 2100)])})
        / "c.csv"
    )
    with pytest.raises(LexscoreError, match="limit of 1,000"):
        opened(path, years=1)
    with pytest.raises(LexscoreError, match="limit of 10,000"):
        lexscore.measure_change(path, controls=10**9)


@pytest.mark.parametrize(
    "options",
    [{"years": -50}, {"bins": 2.5}, {"uses": 0}, {"lines": "yes"}, {"order": "up"}, {"distance": "jsd"}],
)
def test_python_gets_the_checks_of_the_command_line(options):
    with pytest.raises(LexscoreError, match=r"above 0|is one of"):
        lexscore.measure_change("texts", **options)


def test_lines_can_be_stated(tmp_path):
    write(tmp_path, {"a": "one two\nthree\n", "b": "four five\n"})
    assert sentences(tmp_path, lines="wrapped")[0] == (0, "one two three")
    assert sentences(tmp_path, lines="sentences")[0] == (0, "one two")


@pytest.mark.parametrize("name", ["nine", "ten"])
def test_one_more_full_stop_does_not_decide_how_lines_are_read(cli, case, name):
    case("wrapped-threshold")
    outcomes = [cli(*command) for command in commands(cli("change", "measure", name, "--words", "w.txt"))]
    assert [outcome.status for outcome in outcomes] == [0, 0]
    assert "The end of a line ends a sentence" in outcomes[0].err
    assert "In 2 of them, sentences run on" in outcomes[1].err


def test_the_plan_is_printed_before_the_text_is_read(cli, tmp_path):
    rows = [(1900, "Early words. And a\nwrapped line. More"), (1950, "late\nlines")]
    write(tmp_path, {"c.jsonl": lines(json.dumps({"year": y, "text": t}) for y, t in rows)})
    printed = cli("change", "measure", "c.jsonl").err
    assert "Found 2 texts in 1 file, dated by their rows." in printed
    assert "In 1 of them, sentences run on from line to line (--lines).\nTime bins: 1900, 1950." in printed
    write(tmp_path / "texts", {"1900.txt": "some words", "1950.txt": "word " * 5000 + "\0"})
    assert re.search(r"(?s)Time bins: 1900, 1950\..*binary data", cli("change", "measure", "texts").err)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("La main-d'œuvre de la presqu'île", ["la main-d'œuvre de la presqu'île"]),
        ("Jusqu'à ce qu'il aille --l'été dall'alto", ["jusqu à ce qu il aille l été dall alto"]),
        ("„Es ist groß.“ Dann »klein.« Ende", ["es ist groß", "dann klein", "ende"]),
    ],
)
def test_elisions_and_the_ends_of_quoted_sentences(tmp_path, text, sentences):
    read_text = opened(write(tmp_path, {"1900.txt": text, "1950.txt": "x"})).corpus.text
    rows = read_text.tokens.each(np.arange(len(sentences)))
    assert [" ".join(read_text.words[n] for n in ids[:-1]) for ids in rows] == sentences


@pytest.mark.parametrize(
    ("files", "phrase"),
    [
        ({"1814.txt": "1814\tAnnual Message\nThe war is on.\n", "1942.txt": "a b"}, "no cell for its text"),
        ({"1800s/1801.txt": "a b", "1800s/1861.txt": "a b", "1900s/1902.txt": "a b"}, "later years"),
        ({"Emma_1815.txt": "a b", "War_of_1812_1882.txt": "a b", "Finn_1884.txt": "a b"}, "two numbers"),
        ({"Emma_1815.txt": "a b", "The_1812_War_1882.txt": "a b", "Finn_1884.txt": "a b"}, "two numbers"),
    ],
)
def test_no_text_is_lost_or_misdated_silently(tmp_path, files, phrase):
    with pytest.raises(LexscoreError, match=phrase):
        opened(write(tmp_path, files), years=50)


@pytest.mark.parametrize("options", [{}, {"bins": 2}])
def test_files_may_share_a_period(tmp_path, options):
    periods = ["1800-1849", "1850-1899"]
    write(tmp_path, {f"{genre}_{period}.txt": "a b" for genre in ("fic", "news") for period in periods})
    assert labels(tmp_path, **options) == periods


def test_a_word_starts_with_no_mark_and_holds_no_stop(tmp_path):
    write(tmp_path, {"a.txt": "\u2764\ufe0fwar l\xb4war coll’Europa", "b.txt": "the U.S. war"})
    assert sentences(tmp_path)[0] == (0, "war l war coll europa")
    reasons = [row["reason"] for row in lexscore.measure_change(tmp_path, ["U.S.", "war"], controls=0).rows()]
    assert reasons == ["cut apart at its punctuation", ""]
