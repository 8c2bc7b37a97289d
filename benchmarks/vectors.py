"""`predict` against gensim on 200,000 x 300 text vectors. Run: python benchmarks/vectors.py"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import data, interleaved, lexscore, ratio

GENSIM = """
import sys
from gensim.models import KeyedVectors
KeyedVectors.load_word2vec_format(sys.argv[1]).evaluate_word_pairs(sys.argv[2])
"""


def write_vectors(path: Path, words: list[str], rows: int) -> Path:
    random = np.random.default_rng(0)
    numbers = [" ".join(f"{value:.4f}" for value in row) for row in random.normal(0, 0.1, (5000, 300))]
    # As in a real vocabulary, some tokens are not ASCII.
    tokens = words + [f"{'w' if n % 20 else 'ü'}{n}" for n in range(rows - len(words))]
    with path.open("w", encoding="utf-8") as file:
        file.write(f"{rows} 300\n")
        file.writelines(f"{tokens[n]} {numbers[n % len(numbers)]}\n" for n in random.permutation(rows))
    return path


def main(scratch: Path) -> None:
    ref = scratch / "ref"
    ref.mkdir()
    for path in (data() / "semeval2017" / "SemEval17-Task2").rglob("en.test.*"):
        shutil.copy(path, ref)
    pairs = (ref / "en.test.data.txt").read_text(encoding="utf-8").replace(" ", "_").splitlines()
    table = scratch / "pairs.tsv"
    gold = (ref / "en.test.gold.txt").read_text().split()
    table.write_text("".join(f"{pair}\t{value}\n" for pair, value in zip(pairs, gold)), encoding="utf-8")
    words = sorted({word for pair in pairs for word in pair.split("\t")})
    vectors = write_vectors(scratch / "200k.vec", words, 200_000)
    larger = write_vectors(scratch / "1m.vec", words, 1_000_000)

    subprocess.run(["gzip", "--keep", vectors], check=True)

    def predict(path: object) -> list[object]:
        return lexscore("predict", path, "--ref", ref, "--out", scratch / "run.zip")

    commands = {
        "gensim": [sys.executable, "-c", GENSIM, vectors, table],
        "predict": predict(vectors),
        "wc -l": ["wc", "-l", vectors],
        "predict, 1,000,000 rows": predict(larger),
        "predict, gzipped": predict(f"{vectors}.gz"),
        "gzip -dc": ["gzip", "-dc", f"{vectors}.gz"],
    }
    costs = interleaved(commands, rounds=3)
    ratio(costs, "gensim", "predict", "120")
    ratio(costs, "predict", "wc -l")
    ratio(costs, "predict, gzipped", "gzip -dc", "1.3 at most")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
