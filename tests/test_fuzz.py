"""Damaged input gives a result or a clear refusal. LEXSCORE_FUZZ_ROUNDS asks for a longer run."""

import gzip
import os
import random
import zipfile

import numpy as np
import pytest

import lexscore
from lexscore.change import lists
from lexscore.competition.bundle.platform_rules import check_settings
from lexscore.competition.opening import open_competition
from lexscore.ranking.admission import admit, apply_teams
from lexscore.ranking.uploads import gather
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.public import read_public
from lexscore_scorer.reports.page import result_page
from tests.change.support import opened
from tests.support import ROOT, binary_vectors, read_datasets, text_vectors, write, zipped

ROUNDS = int(os.environ.get("LEXSCORE_FUZZ_ROUNDS", "150"))
PIECES = [
    *(bytes([byte]) for byte in b"\0\xff\"',;\t \n\r.-:[]{}#&*!019e"),
    *(
        text.encode()
        for text in ("nan", "1e999", "1e308", "5e-324", "²", "٣", "\u2028", "PK\1\2", "9" * 5000, "!!int ")
    ),
]
TASK = b"name: t\naligned: true\nsubtasks:\n- metric: harmonic\n  datasets:\n    x: {lines: {test: 4}}\n"
PAIRS = b"a\tb\nc\td\ne f\tg\nh\ta\n"
TABLE = b'id,w1,w2,score\n1,a,b,0.5\n2,c,d,-1\n3,"e f",g,2e1\n4,h,a,3\n'
RATINGS = b'id,w1,w2,r1,r2,mean\n1,a,b,1,2,1.5\n2,c,d,4,,4\n3,"e, f",g,2,3,2.5\n4,h,a,0,1,0.5\n'
VECTORS = {word: np.array([n + 0.5, 1.0, -2.0]) for n, word in enumerate("abcdefgh")}
REFERENCE = {
    "task.yaml": TASK,
    "phase.yaml": b"split: test\nsubtask: 1\n",
    "x.test.data.txt": PAIRS,
    "x.test.gold.txt": TABLE,
}


def score(path):
    result = lexscore.score(path if path.parent.name != "ref" else {"x": [1, 3, 2, 4]}, "ref")
    assert "nan" not in result.scores_txt
    assert "could not be drawn" not in result_page(result)


def predict(path):
    assert np.isfinite(lexscore.predict(path, "ref").run["x"]).all()


def download(path):
    reference = Reference(read_public(Folder(path.parent / "ref")), {})
    return admit(gather([path], reference.public.task, ())[0], reference, ())


READERS = {
    "scores": ("x.output.txt", b"0.5\n-1\n2e1\n3\n", score),
    "table": ("x.output.txt", TABLE, score),
    "zip": (
        "run.zip",
        zipped({"a/x.output.txt": TABLE, "b.zip": zipped({"c": "d"})}, zipfile.ZIP_STORED),
        score,
    ),
    "deflated zip": ("run.zip", zipped({"x.output.txt": TABLE}), score),
    "download": ("bulk.zip", zipped({"a - 1 submission.zip": zipped({"x.output.txt": TABLE})}), download),
    **{name: (f"ref/{name}", content, score) for name, content in REFERENCE.items()},
    "competition": (
        "competition.yaml",
        (ROOT / "competition.yaml").read_bytes().replace(b"reference_data/semeval2017", b"ref"),
        lambda path: check_settings(open_competition(path)),
    ),
    "ratings": ("ratings.csv", RATINGS, lambda path: read_datasets({"r": path}, {})),
    "teams": ("teams.csv", b"account,team,status,run\na,A,,\nb,B,,\n", lambda path: apply_teams(path, [])),
    "shifts": ("shifts.csv", b"a,b,away,1900\nc,d,towards\n", lists.read_shifts),
    "text vectors": ("v", text_vectors(VECTORS), predict),
    "binary vectors": ("v", binary_vectors(VECTORS), predict),
    "gzipped vectors": ("v", gzip.compress(text_vectors(VECTORS), mtime=0), predict),
    "corpus": (
        "c.gz",
        gzip.compress(TABLE, mtime=0),
        lambda path: opened(path, ROOT / "Makefile", order="given", lines="sentences"),
    ),
    "dated table": (
        "c.csv",
        b'year,text\n1900,"a b, c"\n1950,b c\n',
        lambda path: opened(path),
    ),
    "uses": (
        "uses.csv",
        b"lemma\tdate\tgrouping\tcontext\tindexes_target_token\n"
        b"b\t1900\t1\ta b c\t2:3\nb\t1950\t2\tb a\t0:1\n",
        opened,
    ),
    "dated objects": (
        "c.jsonl",
        b'{"year": 1900, "text": "a b"}\n{"year": 1950, "text": "b"}\n',
        lambda path: opened(path),
    ),
}


def damaged(data, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 2, 9, 99])
        piece = chance.choice(
            [b"", chance.choice(PIECES), bytes([chance.randrange(256)]), data[start:end] * 2]
        )
        if chance.random() < 0.5:  # Keeping the length lets damage reach past a zip's offsets.
            end = start + len(piece)
        data = data[:start] + piece + data[end:]
    return data


@pytest.mark.slow
@pytest.mark.parametrize("reader", READERS)
def test_a_result_or_a_refusal(tmp_path, monkeypatch, reader):
    name, clean, read = READERS[reader]
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "ref", REFERENCE)
    read(write(tmp_path, {name: clean}) / name)
    chance = random.Random(reader)
    for _ in range(ROUNDS):
        try:
            read(write(tmp_path, {name: damaged(clean, chance)}) / name)
        except lexscore.LexscoreError as error:
            assert error.problems
            assert all(0 < len(problem) < 1000 for problem in error.problems)
