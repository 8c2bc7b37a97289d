"""Each recipe of examples/, from the published files to the released data."""

import csv
import io
import json
import shlex

import numpy as np
import pytest
from scipy import stats

import lexscore
from lexscore.competition.bundle.dry_run import Rehearsal
from tests.pages import examples
from tests.support import ROOT, end_evaluation, lines, python, read, unzipped, write, zipped


def noisy_run(rows, metric=stats.spearmanr):
    """An answer for rows of a key and its gold, and SciPy's score of it."""
    keys, gold = zip(*((key, float(value)) for key, value in rows))
    system = (gold + np.random.RandomState(len(gold)).normal(0, np.std(gold), len(gold))).round(4)
    return lines(f"{key}\t{value}" for key, value in zip(keys, system)), metric(gold, system)[0]


def complex_runs(files):
    for code, pearson, mae in (("single", 0.784485, 0.063477), ("multi", 0.835771, 0.070445)):
        [answer] = unzipped(files[f"{code}_sub.zip"]).values()
        yield {f"{code}.output.txt": answer}, {f"{code}_score": pearson, f"{code}_mae": mae}


def mcl_wic_runs(files):
    yield {"en-en.output.txt": files["run.test.en-en"]}, {"en_en_score": 0.927}
    tags = [record["tag"] for record in json.loads(files["test.en-zh.gold"])]
    yield (
        {"en-zh.output.txt": lines(f"test.en-zh.{n},{'TF'[n % 3 == 0]}" for n in range(1000))},
        {"en_zh_score": np.mean([tag == "TF"[n % 3 == 0] for n, tag in enumerate(tags)])},
    )


def rushifteval_runs(files):
    rows = [line.split("\t") for line in files["annotated_testset.tsv"].decode().splitlines()]
    made = {f"ru_{n}.output.txt": noisy_run([(row[0], row[n]) for row in rows]) for n in (1, 2, 3)}
    yield (
        {name: answer for name, (answer, _) in made.items()},
        {"subtask1_global": np.mean([rho for _, rho in made.values()])},
    )


def semrel_runs(files):
    rows = list(csv.reader(io.StringIO(files["afr_test_with_labels.csv"].decode(), newline="")))[1:]
    answer, rho = noisy_run([(key, score) for key, _, score in rows])
    yield {"afr.output.txt": answer}, {"afr_score": rho}


def comedi_runs(files):
    names = {"en": "english", "zh": "chinese", "no": "norwegian"}
    yield (
        {f"{code}.output.txt": files[f"runs/subtask1/{names[code]}.tsv"] for code in ("en", "zh")},
        {"en_score": 0.326521, "zh_score": -0.086340, "en_macro_f1": 0.334824, "zh_macro_f1": 0.202944},
    )
    yield (
        {f"{code}_d.output.txt": files[f"runs/subtask2/{name}.tsv"] for code, name in names.items()},
        {"en_d_score": 0.094892, "zh_d_score": 0.149251, "no_d_score": 0.055590},
    )


def ambistory_runs(files):
    yield {"en.output.txt": files["random.jsonl"]}, {"en_score": 0.447279, "en_spearman": -0.080186}


RUNS = {
    "complex": complex_runs,
    "mcl-wic": mcl_wic_runs,
    "rushifteval": rushifteval_runs,
    "semrel": semrel_runs,
    "comedi": comedi_runs,
    "ambistory": ambistory_runs,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_a_recipe_gives_the_tasks_numbers(cli, package, published, tmp_path, name):
    package("pandas")
    files = read(published / name) or {
        p.name[len("ambistory-") :]: p.read_bytes() for p in published.glob("ambistory-*")
    }
    write(tmp_path, {**files, **read(ROOT / "examples" / name)})
    for command, _ in examples(tmp_path / "README.md"):
        program, *arguments = shlex.split(command)
        assert (
            python(*arguments, cwd=tmp_path).returncode if program == "python" else cli(*arguments).status
        ) == 0
    end_evaluation(tmp_path / name)
    assert cli("bundle", name).status == cli("bundle", name, "--reveal").status == 0
    for number, (run, expected) in enumerate(RUNS[name](files), 1):
        rehearsal = Rehearsal(
            (tmp_path / name / f"dist/{name}-subtask{number}-codabench.zip").read_bytes(), "codabench"
        )
        kit = write(
            tmp_path / f"kit{number}", unzipped(rehearsal.files[rehearsal.phases[-2]["starting_kit"]])
        )
        folder = write(tmp_path / f"run{number}", run)
        assert (
            python("-m", "lexscore", "check", folder, "--pack", "upload.zip", cwd=kit, path="").returncode
            == 0
        )
        released = write(
            tmp_path / "released", unzipped((tmp_path / name / f"dist/{name}-released.zip").read_bytes())
        )
        for scores in (
            rehearsal.submit(-1, zipped(run)).scores,
            lexscore.score(kit / "upload.zip", released).scores,
        ):
            assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-6)
        ranked = lexscore.rank(folder, name).rows()
        assert pytest.approx(next(iter(expected.values())), abs=1e-6) in [row["score"] for row in ranked]
