"""Seeded tables with awkward words, IDs and texts, saved as real tools save them."""

import csv
import io
import random

import pytest

import lexscore
from lexscore.tables.reading import options_from
from tests.support import read_datasets, write

WORDS = ["cat", ("ice "
"cream"), "NA", "null", "1984", "true", "o'clock", '5" nail', '"so"', '"open', "a,b", "x;y", "été",
         "1.10", "=1+1", "#N/A", "北京", "back\\slash", "-", "007"]  # fmt: skip
IDS = [
    "007",
    "7",
    "1.10",
    "1.1",
    "1e5",
    "9007199254740993",
    "a,b",
    "a b",
    'q"1',
    "NA",
    "test.en-en.0",
    "x;y",
    "é",
    "1-2",
]
TEXTS = ["Plain.", (' He said "no", twice. '
''), '"Quoted."', '"Opens', 'closes."', "two\nlines", "a\ttab", "1,5", "\\", "",
         "e\u0301 and\xa0space", "_x0041_", "a; b, c"]  # fmt: skip
USUAL = {
    "csv",
    "tsv",
    "records",
    "lines",
    "index",
    "columns",
    "split",
    "table",
    "minimal",
    "all",
    "nonnumeric",
}


def by_csv_module(frame, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows([frame.columns, *frame.itertuples(index=False)])
    return buffer.getvalue()


def workbook(frame, engine):
    buffer = io.BytesIO()
    frame.to_excel(buffer, engine=engine, index=False)
    return buffer.getvalue()


def savings(frame):
    yield "csv", frame.to_csv(index=False)
    yield "csv", frame.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")
    yield "tsv", frame.to_csv(index=False, sep="\t")
    yield "indexed", frame.to_csv()
    yield "semicolons", frame.to_csv(index=False, sep=";", decimal=",")
    yield "lines", frame.to_json(orient="records", lines=True)
    for orient in ("records", "index", "columns", "split", "table", "values"):
        yield orient, frame.to_json(orient=orient)
    for engine in ("openpyxl", "xlsxwriter"):
        yield engine, workbook(frame, engine)
    for name in ("minimal", "all", "nonnumeric", "none"):
        for separator in ",\t":
            escape = "\\" if name == "none" else None
            yield (
                name,
                by_csv_module(
                    frame,
                    delimiter=separator,
                    quoting=getattr(csv, f"QUOTE_{name.upper()}"),
                    escapechar=escape,
                ),
            )
    if not any("\t" in str(cell) or "\n" in str(cell) for cell in frame.to_numpy().ravel()):
        yield "joined", "".join("\t".join(map(str, row)) + "\n" for row in [frame.columns, *frame.to_numpy()])


@pytest.fixture
def frames(package):
    package("xlsxwriter")
    return package("pandas").DataFrame


def sample(chance, choices, count):
    """Mostly from a few of them, so that each oddity also stands alone in some table."""
    few = [choices[0], *chance.sample(choices, chance.choice([1, 2, len(choices)]))]
    return [chance.choice(few) for _ in range(count)]


def outcomes(tmp_path, frame, **options):
    for form, content in savings(frame):
        try:
            [found] = read_datasets(
                {"t": write(tmp_path, {"t.dat": content}) / "t.dat"}, options_from(options)
            ).values()
        except lexscore.LexscoreError as error:
            assert (error.exit_status, form in USUAL) == (2, False), (form, content, str(error))
        else:
            yield form, content, found


@pytest.mark.parametrize("seed", range(25))
def test_pairs(frames, tmp_path, seed):
    chance = random.Random(seed)
    first, second = (
        sample(chance, WORDS, 12),
        [f"{word}{n}" if n % 3 else word for n, word in enumerate(WORDS[:12])],
    )
    gold = [chance.randrange(41) / 10 for _ in first]
    frame = frames({"word1": first, "word2": second if seed % 2 else list("abcdefghijkl"), "score": gold})
    for form, content, found in outcomes(tmp_path, frame, scale=[0, 4]):
        assert (list(found.items), found.gold.values.tolist()) == (list(zip(first, frame.word2)), gold), (
            form,
            content,
        )


@pytest.mark.parametrize("seed", range(25))
def test_items_in_context(frames, tmp_path, seed):
    chance = random.Random(seed)
    ids, texts, gold = (
        chance.sample(IDS, 8),
        sample(chance, TEXTS, 8),
        [chance.randrange(1, 5) for _ in range(8)],
    )
    frame = frames(
        {"id": ids, "text": texts, "label": gold} if seed % 2 else {"label": gold, "id": ids, "text": texts}
    )
    for form, content, found in outcomes(tmp_path, frame, id="id", context="text", columns="label"):
        read_as = (
            [key for (key,) in found.items],
            list(found.items.fields["text"]),
            found.gold.values.tolist(),
        )
        assert read_as == (ids, texts, gold), (form, content)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("columns", [("id", "prediction"), ("prediction", "ID")])
def test_answers(frames, tmp_path, seed, columns):
    chance = random.Random(seed)
    ids = chance.sample(IDS, 9) if seed % 2 else list(map(str, chance.sample(range(9), 9)))
    gold = [3, 0, 4, 1, 1, 8, 2, 7, 5]
    lexscore.new(
        tmp_path / "t",
        {"en": frames({"id": ids, "text": list("abcdefghi"), "gold": gold})},
        id="id",
        context="text",
    )
    answer = frames({name: gold if name == "prediction" else ids for name in columns}).sample(
        frac=1, random_state=seed
    )
    for form, content in savings(answer.reset_index(drop=True)):
        try:
            scores = lexscore.score(
                write(tmp_path, {"answer.dat": content}) / "answer.dat", tmp_path / "t"
            ).scores
        except lexscore.Rejected as error:
            assert form not in USUAL, (form, content, str(error))
        else:
            assert scores["en_mae"] == 0, (form, content)


def test_every_published_table_has_the_values_that_pandas_reads(package, published, data):
    from lexscore.tables.grid import read_grid

    pandas, compared = package("pandas"), 0
    for path in [
        *published.rglob("*.[ct]sv"),
        *(data / "change").glob("*.tsv"),
        *(data / "nlpcc2016").glob("*.tsv"),
    ]:
        quoting = csv.QUOTE_NONE if "complex" in str(path.relative_to(path.parents[1])) else csv.QUOTE_MINIMAL
        separator = "," if path.suffix == ".csv" else "\t"
        if path.name != "uses.tsv":  # They hold no numbers, and are read as corpora.
            grid = read_grid(path)
            options = {
                "sep": separator,
                "quoting": quoting,
                "dtype": str,
                "keep_default_na": False,
                "header": None,
            }
            expected = pandas.read_csv(path, skiprows=grid.lines[0] - 1, **options)
            assert grid.as_written(range(expected.shape[1])) == expected.T.to_numpy().tolist(), path
            compared += 1
    assert compared > 30
