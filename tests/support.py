"""What the tests share: paths, small builders, and an independent scorer made of SciPy."""

import io
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
from scipy import stats

from lexscore.tables.datasets import TableFile, read_tables

ROOT = Path(__file__).parent.parent
PROGRAM = ROOT / "scoring_program"
SOURCES = os.pathsep.join(map(str, [PROGRAM, ROOT / "toolkit"]))
CASES = ROOT / "tests" / "cases"
DEMO = ROOT / "reference_data" / "demo"
SAMPLES = ROOT / "tests" / "samples"
LANGUAGES = ["en", "de", "es", "it", "fa"]
LANGUAGE_PAIRS = ["de-es", "de-fa", "de-it", "en-de", "en-es", "en-fa", "en-it", "es-fa", "es-it", "it-fa"]


def demo_gold(code, split="test"):
    return np.loadtxt(str(DEMO / split / f"{code}.{split}.gold.txt"))


def demo_pairs(code, split="test"):
    text = (DEMO / split / f"{code}.{split}.data.txt").read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines()]


def noisy(code, noise=1.0, seed=0):
    gold = demo_gold(code)
    return (gold + np.random.RandomState([seed, *code.encode()]).normal(0, noise, len(gold))).round(5)


def noisy_files(codes, noise=1.0, seed=0):
    return {f"{code}.output.txt": lines(noisy(code, noise, seed)) for code in codes}


def harmonic(gold, system):
    r, rho = stats.pearsonr(gold, system)[0], stats.spearmanr(gold, system)[0]
    return 2 * r * rho / (r + rho) if r > 0 and rho > 0 else 0.0


def lines(values):
    return "".join(f"{value}\n" for value in values)


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(folder):
    """Every file but lexscore's record of what it wrote, and its lock."""
    paths = sorted(
        path for path in folder.rglob("*") if path.is_file() and path.name not in (".lexscore", ".lock")
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def python(*arguments, cwd=None, path=SOURCES):
    environment = {**os.environ, "PYTHONPATH": str(path)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


def text_vectors(vectors):
    rows = (f"{word} {' '.join(map(str, vector))}" for word, vector in vectors.items())
    return lines([f"{len(vectors)} {len(next(iter(vectors.values())))}", *rows]).encode()


def binary_vectors(vectors, ending=b"\n"):
    rows = (f"{word} ".encode() + vector.astype("<f4").tobytes() + ending for word, vector in vectors.items())
    return text_vectors(vectors).splitlines(keepends=True)[0] + b"".join(rows)


def spelled(number):
    """A made-up word for a number."""
    return "".join("abcdefghij"[int(digit)] for digit in f"{number:03}")


def topic_sentences(count, seed=0):
    """Sentences about one of ten topics, over a Zipfian vocabulary; each ends in a number of its own."""
    random = np.random.RandomState(seed)
    weights = 1 / np.arange(5, 65)
    words = random.choice(60, (count, 11), p=weights / weights.sum()) * 10 + random.randint(0, 10, (count, 1))
    names = [spelled(number) for number in range(600)]
    return [" ".join([*(names[word] for word in row), str(n)]) for n, row in enumerate(words.tolist())]


def compiled(pdflatex, folder):
    """The log of a folder's preview.tex."""
    command = [pdflatex, "-halt-on-error", "-interaction=nonstopmode", "preview.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="latin-1")
    assert done.returncode == 0, done.stdout[-1000:]
    return done.stdout


def commands(outcome):
    assert outcome.status == 2
    return [shlex.split(line)[1:] for line in outcome.err.splitlines() if line.startswith("  lexscore ")]


def gold_of(folder, code):
    files = {name: data.decode().splitlines() for name, data in read(folder / "reference_data").items()}
    values = [float(line.split("\t")[-1]) for line in files[f"{code}.test.gold.txt"]]
    return dict(zip(files[f"{code}.test.data.txt"], values))


def end_evaluation(folder):
    """Moves every date of a competition that `new` wrote twelve years back."""
    path = folder / "competition.yaml"
    path.write_text(re.sub(r"'(20\d\d)-", lambda year: f"'{int(year[1]) - 12}-", path.read_text()))


def everything_in(files):
    """The bytes of all files, within zips too."""
    return b" ".join(
        everything_in(unzipped(data)) if name.endswith(".zip") else data for name, data in files.items()
    )


def listed(folder, code, split="test"):
    """A public list of a competition."""
    text = (folder / "reference_data" / f"{code}.{split}.data.txt").read_text(encoding="utf-8")
    return [tuple(line.split("\t")) for line in text.splitlines()]


def scored(folder, code, split="test"):
    """Its gold by item, from a gold file with or without the items."""
    text = (folder / "reference_data" / f"{code}.{split}.gold.txt").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in text.splitlines()]
    items = listed(folder, code, split) if len(rows[0]) == 1 else [tuple(row[:-1]) for row in rows]
    return {item: float(row[-1]) for item, row in zip(items, rows)}


def read_datasets(tables, typed):
    files = [TableFile(code, "test", path) for code, path in tables.items()]
    return {code: ratings for table in read_tables(files, typed) for code, ratings in table.items()}
