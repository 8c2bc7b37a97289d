"""The scoring program's zip and the kit's checker, each by itself."""

import ast
import csv
import shutil

import pytest

from lexscore.competition.bundle import contents
from lexscore.kit.output import zip_bytes
from tests.support import DEMO, PROGRAM, SAMPLES, python, read, write

# Refuses every package outside the standard library but numpy and PyYAML, and lists the modules used.
ONLY_NUMPY_AND_YAML = """
import atexit, runpy, sys
class Guard:
    def find_spec(self, name, path=None, target=None):
        assert name.split(".")[0] not in ("scipy", "tqdm", "markdown", "pandas", *REFUSED), name
sys.meta_path.insert(0, Guard())
atexit.register(lambda: print(*(m.__file__ for n, m in sys.modules.items() if n.startswith("lexscore"))))
"""


def test_the_zip_holds_only_what_evaluate_py_uses_and_needs_no_toolkit(tmp_path):
    folder = write(tmp_path / "program", contents.built_in_program())
    shutil.copytree(DEMO, tmp_path / "ref")
    shutil.copytree(SAMPLES / "full" / "run", tmp_path / "res")
    script = f"REFUSED = ['lexscore']{ONLY_NUMPY_AND_YAML}runpy.run_path('evaluate.py', run_name='__main__')"
    done = python("-c", script, tmp_path, tmp_path / "out", cwd=folder, path="")
    assert (tmp_path / "out/scores.txt").read_bytes() == (SAMPLES / "full/expected/scores.txt").read_bytes()
    modules = {str(folder / name) for name in contents.built_in_program() if name.endswith(".py")}
    assert set(done.stdout.splitlines()[-1].split()) == modules - {str(folder / "evaluate.py")}
    assert contents.built_in_program() == contents._program_in(PROGRAM)


@pytest.mark.parametrize(("command", "printed"), [("check", "The run is valid."), ("score", "0.832788")])
def test_the_kits_commands_need_only_the_kit_numpy_and_yaml(tmp_path, command, printed):
    folder = write(tmp_path, contents.checker_files())
    script = f"REFUSED = []{ONLY_NUMPY_AND_YAML}runpy.run_module('lexscore', run_name='__main__')"
    done = python("-c", script, command, SAMPLES / "full" / "run", "--ref", DEMO, cwd=folder, path="")
    assert (done.returncode, printed in done.stdout) == (0, True)
    modules = {str(folder / name) for name in read(folder) if name.endswith(".py") and "__main__" not in name}
    assert set(done.stdout.splitlines()[-1].split()) == modules


def test_no_module_of_the_scorer_imports_the_toolkit():
    nodes = [node for path in PROGRAM.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert "numpy" in names
    assert not [name for name in names if name.split(".")[0] in ("lexscore", "scipy")]


def test_the_official_scorers_figures_through_the_zip(data, tmp_path):
    archive = (
        write(tmp_path, {"scoring_program.zip": zip_bytes(contents.built_in_program())})
        / "scoring_program.zip"
    )
    shutil.unpack_archive(str(archive), str(tmp_path / "program"))
    scores = {}
    for run in (data / "semeval2017" / "runs").iterdir():
        folder = tmp_path / run.name
        write(folder / "ref", read(data / "semeval2017" / "SemEval17-Task2"))
        write(folder / "res", read(run))
        printed = python(tmp_path / "program" / "evaluate.py", folder, folder / "out", path="").stdout
        scores[run.name] = dict(line.split(": ") for line in printed.splitlines())
        assert b"official:yes" in (folder / "out" / "scores.html").read_bytes()
    rows = list(
        csv.DictReader((data / "semeval2017" / "expected.tsv").read_text().splitlines(), delimiter="\t")
    )
    assert len(rows) == 38
    for row in rows:
        for statistic in ("score", "pearson", "spearman"):
            measured = scores[row["run"]][f"{row['dataset'].replace('-', '_')}_{statistic}"]
            assert float(measured) == pytest.approx(float(row[statistic]), abs=1e-5)
