"""Whatever would let a participant predict the gold is refused, and honest files pass."""

import bz2
import gzip
import io
import json
import tarfile

import numpy as np
import pytest

import lexscore
from lexscore.competition.leak_search import LeakSearch
from lexscore.competition.stored import read_parts
from lexscore_scorer.reading.folder import Folder
from tests.support import lines, listed, read, scored, spelled, write, zipped

RANDOM = np.random.RandomState(0)
RATINGS = (RANDOM.uniform(0, 4, (120, 1)) + RANDOM.normal(0, 0.8, (120, 5))).round().clip(0, 4).astype(int)
GOLD = RATINGS.mean(axis=1)
PAIRS = [(f"l{spelled(n)}", f"r{spelled(n)}") for n in range(120)]


def rows(values, form="{},{},{}", pairs=PAIRS):
    return lines(form.format(*pair, value) for pair, value in zip(pairs, values))


def matrix(values):
    """As pandas' `pivot` saves it, in the order of the alphabet."""
    order = sorted(range(120), key=PAIRS.__getitem__)
    cells = np.where(np.isnan(values), "", values.round(3).astype(str))[order][:, order]
    firsts, seconds = np.array(PAIRS)[order].T
    return lines(map(",".join, [["word1", *seconds], *([first, *row] for first, row in zip(firsts, cells))]))


def tarred(name, text):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.fixture(scope="module")
def secret(tmp_path_factory):
    """The search of a competition, and its gold in the order of its list."""
    folder = write(
        tmp_path_factory.mktemp("leaks"),
        {"en.csv": "word1,word2,r1,r2,r3,r4,r5\n" + rows(",".join(map(str, r)) for r in RATINGS)},
    )
    lexscore.new(folder / "t", folder / "en.csv")
    reference = read_parts(Folder(folder / "t/reference_data"), with_ratings=True).whole
    return reference, reference.gold["en"].values


def found_in(secret, name, content):
    content = content(secret[1]) if callable(content) else content
    file = (name, content.encode() if isinstance(content, str) else content)
    return LeakSearch([secret[0]], []).find([file])[file]


LEAKS = {
    "divided.txt": lambda gold: lines(gold / 5),
    "rounded.txt": lambda gold: "answers: " + " ".join(map(str, gold.round().astype(int))),
    "inverted.csv": lambda gold: lines(
        ["n,distance", *(f"{n},{4 - value:.1f}" for n, value in enumerate(gold))]
    ),
    "late.gz": lambda gold: gzip.compress(("x 1\n" * 60_000 + lines(gold * 25)).encode()),
    "stretch.txt": lambda gold: lines(gold[40:62]),
    "keyed.csv": rows(GOLD * 25 + 1),
    "swapped.tsv": rows(GOLD.round(), "{1}\t{0}\t{2}"),
    "some.md": rows(GOLD[:20], "| {} | {} | {:.1f} |"),
    "words.csv": rows(np.array(["low", "some", "high", "same", "same"])[GOLD.round().astype(int)]),
    "sorted.txt": lines("\t".join(PAIRS[n]) for n in np.argsort(GOLD)),
    "raters.csv": rows(f"77,{','.join(map(str, r))},{n}" for n, r in enumerate(RATINGS)),
    "coded.csv": rows(",".join(f"{v},{RANDOM.randint(99)}" for v in r) for r in RATINGS),
    "lists.jsonl": lines(
        json.dumps({"a": a, "b": b, "all": r.tolist()}) for (a, b), r in zip(PAIRS, RATINGS)
    ),
    "pretty.json": json.dumps([{"a": a, "b": b, "y": y} for (a, b), y in zip(PAIRS, GOLD / 4)], indent=2),
    "survey.csv": lines([",".join(map(" ".join, PAIRS)), *(",".join(map(str, r)) for r in RATINGS.T)]),
    "prose.md": f"For example, *{PAIRS[3][0]}* and *{PAIRS[3][1]}* were rated {GOLD[3]}.",
    "packed.bz2": bz2.compress(rows(GOLD / 5).encode()),
    "packed.tar.gz": tarred("a/b.csv", rows(GOLD / 5)),
    "pandas.html": rows(GOLD / 5, "  <tr>\n    <td>{}</td>\n    <td>{}</td>\n    <td>{}</td>\n  </tr>"),
    "flat.html": rows(GOLD / 5, "<tr>\n<td>{}</td>\n<td>{}</td>\n<td>{}</td>\n</tr>"),
    "elements.xml": rows(GOLD / 5, "  <row>\n    <a>{}</a>\n    <b>{}</b>\n    <y>{}</y>\n  </row>"),
    "attributes.xml": rows(GOLD / 5, '<pair a="{}" b="{}" y="{}"/>').replace("\n", ""),
    "comments.md": rows(GOLD / 5, "<!-- {} {} {} -->"),
    "records.yml": rows(GOLD / 5, "- a: {}\n  b: {}\n  y: {}"),
    "output.ipynb": json.dumps(
        {"cells": [{"text": rows(GOLD / 5, "{}  {}  {}").splitlines(True)}]}, indent=1
    ),
    "joined.csv": rows(GOLD / 5, "{}_{},{}"),
    "tagged.txt": rows(GOLD / 5, "{}-n {}-n {}"),
    "table.tex": rows(GOLD / 5, r"{} & {} & {}\\"),
    "columns.json": json.dumps(dict(zip("aby", [*zip(*PAIRS), list(GOLD / 5)])), indent=1),
    "pivot.csv": matrix(np.where(np.eye(120), GOLD / 5, np.nan)),
    "spaced.txt": matrix(np.diag(GOLD / 5)).replace(",", "  "),
    "pivot.md": matrix(np.diag(GOLD / 5)).replace(",", " | "),
    "pivot.html": "<table>\n<tr><td>"
    + matrix(np.diag(GOLD / 5)).replace(",", "</td>\n<td>").replace("\nl", "</td></tr>\n<tr><td>l"),
    "r.csv": matrix(np.diag(GOLD / 5)).replace("word1,", ""),
    "numbered.csv": lines(f"{n or ''},{row}" for n, row in enumerate(matrix(np.diag(GOLD / 5)).splitlines())),
    "latin.csv": (rows(GOLD / 5) + "é").encode("latin-1"),
}
HONEST = {
    "counts.csv": lines(
        [
            ",".join(["", *(b for _, b in PAIRS[:20])]),
            PAIRS[int(np.flatnonzero(GOLD[:20] % 1 == 0)[0])][0]
            + f",{GOLD[:20][GOLD[:20] % 1 == 0][0]:.0f}" * 20,
        ]
    ),
    "cosines.csv": matrix(np.random.RandomState(1).normal(size=(120, 120)) + np.diag(GOLD)),
    "baseline.csv": rows((GOLD + RANDOM.normal(0, 0.7, 120)).round(1)),
    "whole.csv": rows((GOLD + RANDOM.normal(0, 0.8, 120)).round().clip(0, 4)),
    "baseline.txt": lambda gold: lines(gold + RANDOM.normal(0, 0.7, 120)),
    "frequencies.tsv": rows(RANDOM.zipf(1.5, 120), "{}\t{}\t{}"),
    "features.csv": rows(",".join(map(str, RANDOM.randint(0, 5, 30))) for _ in PAIRS),
    "vectors.txt": lines(
        " ".join([word, *map(str, RANDOM.normal(size=50).round(1))]) for pair in PAIRS for word in pair
    ),
    "numbers.txt": lines(RANDOM.randint(0, 21, 100_000) / 5),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_file_that_predicts_the_gold(secret, name):
    leak, *_ = found_in(secret, name, LEAKS[name])
    assert leak.startswith(name)
    assert "holds the secret test gold of en" in leak


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_file(secret, name):
    assert found_in(secret, name, HONEST[name]) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", b"PK\3\4cut"),
        ("a.gz", gzip.compress(b"1" * 999)[:-9]),
        ("a.rar", b"Rar!x"),
        ("a.xls", b"\xd0\xcf\x11\xe0"),
        ("a.zip", zipped({"b.parquet": b"PAR1\0"})),
        ("a.parquet.gz", gzip.compress(b"PAR1\0")),
    ],
    ids=range(6),
)
def test_what_cannot_be_opened_is_not_clean(secret, name, content):
    [fault] = found_in(secret, name, content)
    assert (fault.startswith(name[:9]), "cannot be opened" in fault) == (True, True)


def offer(tmp_path, name):
    text = read(tmp_path)["t/competition.yaml"].decode()
    write(
        tmp_path / "t",
        {
            "competition.yaml": text.replace(
                "  max_submissions:", f"  public_data: {name}\n  max_submissions:", 1
            )
        },
    )


@pytest.mark.parametrize("name", ["plain.xlsx", "formula.xlsx", "strict.xlsx"])
def test_the_raters_workbook_is_not_published(cli, case, tmp_path, name):
    case("workbook-leak")
    cli("new", "t", "en=ratings.csv")
    offer(tmp_path, f"../{name}")
    outcome = cli("bundle", "t")
    assert (outcome.status, f"public_data: {name}" in outcome.err) == (2, True)


def test_bundle_names_what_it_did_not_search(cli, case, tmp_path):
    case("workbook-leak")
    cli("new", "t", "en=ratings.csv")
    write(
        tmp_path / "t/more",
        {"figure.png": read(tmp_path)["t/pages/logo.png"] + b"\0", "paper.pdf": b"%PDF-1.5"},
    )
    offer(tmp_path, "more")
    assert (
        "Not searched for gold, so look at them yourself: more/figure.png, more/paper.pdf."
        in cli("bundle", "t").err
    )


@pytest.mark.parametrize(
    ("folder", "options", "phrase"),
    [
        ("rounded-mean-in-context", "en=en.csv --id id --context 2-3", 'the context in "mean"'),
        (
            "ratings-in-context",
            "en=t.jsonl --id id --context text choices --columns average",
            'the context in "choices"',
        ),
        (
            "rounded-mean-in-context",
            "en=en.csv --id id --context sent r1 r2 r3 --columns mean",
            "the context in",
        ),
        ("alternating-ids", "en=en.csv --id id --context sent", "Leave out --id"),
        ("alternating-ids", "en=sorted-in-word.csv --id id --context sent", "Leave out --id"),
        ("alternating-ids", "en=sorted-in-word.csv --id id --context sent --group-by word", "Leave out --id"),
        (
            "fillers-cross-lingual",
            "en.csv de.csv --group-by row --scale 0 4 --cross-lingual --fillers 200",
            "Fillers hide nothing",
        ),
    ],
)
def test_new_refuses_items_that_tell_their_gold(cli, case, folder, options, phrase):
    case(folder)
    outcome = cli("new", "t", *options.split())
    assert (outcome.status, phrase in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("make_id", "make_text", "is_telling"),
    [
        (lambda n, v: f"{'abcde'[round(v)]}{n * 37 % 120}x", lambda n, v: "a", True),
        (lambda n, v: f"x{n * 37 % 120}_{v}_x", lambda n, v: "a", True),
        (lambda n, v: f"x{n}", lambda n, v: f"It was rated {v:.1f} of 4.", True),
        (lambda n, v: f"x{n}", lambda n, v: ["none", "low", "some", "high", "full"][round(v)], True),
        (lambda n, v: f"x{n}", lambda n, v: RANDOM.zipf(1.5), False),
    ],
)
def test_ids_and_fields_of_other_forms(cli, tmp_path, make_id, make_text, is_telling):
    table = (f"{make_id(n, v)},{spelled(n)},{make_text(n, v)},{v}" for n, v in enumerate(GOLD))
    write(tmp_path, {"en.csv": lines(["id,text,more,score", *table])})
    outcome = cli("new", "t", "en.csv", "--id", "id", "--context", "text", "more", "--columns", "score")
    assert ("away the test gold" in outcome.err) == is_telling


def test_bundle_refuses_a_stored_competition_whose_text_was_edited_to_tell(cli, case, tmp_path):
    case("alternating-ids")
    assert cli("new", "t", "en=en.csv", "--context", "sent").status == cli("bundle", "t").status == 0
    gold = [
        line.split("\t") for line in read(tmp_path)["t/reference_data/en.test.gold.txt"].decode().splitlines()
    ]
    write(
        tmp_path,
        {
            "t/reference_data/en.test.items.jsonl": lines(
                json.dumps({"id": key, "sent": key, "hint": v}) for key, v in gold
            )
        },
    )
    assert 'the context in "hint" gives away' in cli("bundle", "t").err


def test_gold_in_the_order_of_another_file(secret):
    files = [("gold.txt", lines(GOLD).encode()), ("data.txt", lines(map("\t".join, PAIRS)).encode())]
    assert found_in(secret, *files[0]) == []
    leaks = LeakSearch([secret[0]], []).find(files)
    assert list(leaks.values()) == [["gold.txt holds the secret test gold of en, in its order"], []]


def labelled(folder, count, share, seed, ids="i{}"):
    labels = (np.random.RandomState(seed).rand(count) < share).astype(int)
    records = [
        (ids.format(n, ["neg", "pos"][y]), f"text {seed}{spelled(n)}", y) for n, y in enumerate(labels)
    ]
    write(folder, {f"{seed}.csv": lines(["id,text,label", *("{},{},{}".format(*row) for row in records)])})
    return records


def test_a_label_within_the_ids(cli, tmp_path):
    labelled(tmp_path, 100, 0.5, 1, ids="w{0}x.{1}.{0}")
    assert "the IDs give away" in cli("new", "t", "en=1.csv", "--id", "id", "--context", "text").err


def test_texts_count_whatever_ids_they_stand_under(tmp_path):
    records = labelled(tmp_path, 100, 0.5, 1)
    lexscore.new(tmp_path / "t", {"en": tmp_path / "1.csv"}, id="id", context="text")
    reference = read_parts(Folder(tmp_path / "t/reference_data"), texts=True).whole
    moved = lines(f"i{n},{text},{label}" for n, (_, text, label) in enumerate(records[:19:-1]))
    assert found_in((reference, None), "train.csv", moved)


@pytest.mark.slow
def test_rare_labels_are_alike_by_chance(tmp_path):
    labelled(tmp_path, 999, 0.12, 1)
    lexscore.new(tmp_path / "t", {"en": tmp_path / "1.csv"}, id="id", context="text")
    reference = read_parts(Folder(tmp_path / "t/reference_data"), texts=True).whole
    others = lines((np.random.RandomState(2).rand(200_000) < 0.12).astype(int))
    assert found_in((reference, None), "others.txt", others) == []
    assert found_in((reference, None), "part.txt", lines(reference.gold["en"].values[300:600].astype(int)))


def test_the_organisers_own_sample_is_searched(cli, tmp_path):
    write(tmp_path, {"en.csv": rows(GOLD)})
    cli("new", "t", "en.csv")
    settings = read(tmp_path)["t/competition.yaml"].decode()
    offered = settings.replace("  tasks:", "  public_data: sample_submission.zip\n  tasks:")
    write(
        tmp_path / "t", {"competition.yaml": offered, "sample_submission.zip": zipped({"a.txt": rows(GOLD)})}
    )
    assert "sample_submission.zip/a.txt holds the secret" in cli("bundle", "t").err


def test_tables_that_share_pairs_share_their_list(cli, tmp_path):
    write(tmp_path, {"sim.csv": rows(GOLD), "rel.csv": rows(GOLD[:-5])})
    assert cli("new", "t", "sim.csv", "rel.csv", "--group-by", "none", "--fillers", 300).status == 0
    assert sorted(listed(tmp_path / "t", "sim")) == sorted(listed(tmp_path / "t", "rel"))
    assert set(scored(tmp_path / "t", "rel")) == set(PAIRS[:-5])


def test_no_development_pair_is_crossed_from_a_test_item(cli, tmp_path):
    def table(prefixes, numbers):
        cells = (f"{p}{spelled(n)},{p}{spelled(n)}x,{GOLD[n]}" for p, n in zip(prefixes, numbers))
        return lines(cells)

    dev = [0, *range(60, 80)]
    tables = {"en.csv": table("e" * 60, range(60)), "de.csv": table("d" * 60, range(60))}
    write(tmp_path, {**tables, "e.csv": table("e" * 21, dev), "d.csv": table("o" * 21, dev)})
    options = ["--group-by", "row", "--cross-lingual", "--scale", 0, 4, "--overlap", "keep"]
    assert cli("new", "t", *tables, "--dev", "e.csv", "d.csv", *options).status == 0
    assert len(listed(tmp_path / "t", "en-de", "dev")) == 40


def test_items_outside_ascii_are_found_or_the_table_is_not_clean(tmp_path):
    russian = str.maketrans("abcdefghijlr", "абвгдежзийлр")
    table = rows(GOLD).translate(russian)
    write(tmp_path, {"ru.csv": table, "en.csv": rows(GOLD[::-1])})
    lexscore.new(tmp_path / "t", [tmp_path / "en.csv", tmp_path / "ru.csv"], group_by="none")
    secret = read_parts(Folder(tmp_path / "t/reference_data")).whole, GOLD
    assert "It is not UTF-8" in found_in(secret, "ru.csv", table.encode("cp1251"))[0]
    assert found_in(secret, "README", "Le café".encode("cp1252")) == []
    for escapes in ("backslashreplace", "xmlcharrefreplace"):
        assert "gold of ru" in found_in(secret, "ru.txt", table.encode("ascii", escapes))[0]


def test_a_list_of_the_items_with_one_label_gives_the_labels_away(tmp_path):
    write(tmp_path, {"en.csv": lines(f"{word},{int(value > 2)}" for (word, _), value in zip(PAIRS, GOLD))})
    lexscore.new(tmp_path / "t", tmp_path / "en.csv")
    secret = read_parts(Folder(tmp_path / "t/reference_data")).whole, GOLD
    words = np.array(PAIRS)[:, 0]
    assert "which of its items" in found_in(secret, "changed.txt", lines(words[GOLD > 2]))[0]
    assert found_in(secret, "some.txt", lines(words[:60])) == []


def test_a_pivot_table_of_the_pairs_with_one_label_gives_the_labels_away(tmp_path):
    labels = (GOLD > 2).astype(int)
    write(tmp_path, {"en.csv": rows(labels)})
    lexscore.new(tmp_path / "t", tmp_path / "en.csv")
    secret = read_parts(Folder(tmp_path / "t/reference_data")).whole, GOLD
    firsts, seconds = np.array(PAIRS)[labels == 1].T
    cells = np.eye(len(firsts), dtype=int).astype(str)
    table = [["word1", *seconds], *([first, *row] for first, row in zip(firsts, cells))]
    assert "which of its items" in " ".join(found_in(secret, "similar.csv", lines(map(",".join, table))))
