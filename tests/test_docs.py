"""The commands and Python that the docs show, run in a copy of the project."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
import tarfile

import pytest

import lexscore
from lexscore.cli import build_parser
from lexscore_scorer.reading.settings import read_settings
from lexscore_scorer.tasks import task_from
from tests.pages import blocks, examples, needs_a_model, run_examples, shell
from tests.support import ROOT, SOURCES, lines, read, write, zipped

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEED_NO_DATA = ("README.md", "organisers.md", "participants.md", "researchers.md")


def users_files(data, folder):
    """What the docs' reader is taken to have."""
    shutil.copytree(data / "semeval2017" / "runs", folder / "runs")
    shutil.copytree(data / "semeval2020" / "truth", folder / "truth")
    runs = [zipped(read(run)) for run in sorted((folder / "runs").iterdir())]
    vectors = (data / "vectors" / "multilingual-48.vec").read_bytes()
    with tarfile.open(data / "change" / "sotu.tar.xz") as archive:
        texts = {
            m.name.replace("sotu", "texts"): archive.extractfile(m).read() for m in archive if m.isfile()
        }
    german = next((data / "semeval2017").rglob("de.test.gold.txt")).read_text()
    uploads = {f"10{n}_account{n}_PhaseId12_2017-01-20_10-00_run.zip": run for n, run in enumerate(runs, 1)}
    return {
        **texts,
        **{f"{name}.vec": vectors for name in ("multilingual", "wiki.en", "wiki.de", 1900, 1950, 2000)},
        "semeval2017-task2.zip": zipped(read(data / "semeval2017" / "SemEval17-Task2")),
        "bulk_submissions.zip": zipped(uploads),
        "submissions.csv": lines(
            ["Submission ID,File Name,Owner,Created When,Status,Phase"]
            + [f"10{n},run.zip,account{n},2017-01-20T09:10:00Z,Finished,Evaluation" for n in range(1, 5)]
        ),
        "teams.csv": blocks(ROOT / "docs" / "ranking.md", "csv")[0],
        "answers/en.output.txt": lines(range(500)),
        "draft/en.output.txt": lines("OOV" if line == 17 else line for line in range(1, 501)),
        "draft/de.output.txt": lines(range(499)),
        "pku-500.tsv": (data / "nlpcc2016" / "pku-500.tsv").read_bytes(),
        "zh.output.txt": (data / "nlpcc2016" / "runs" / "sgns.txt").read_bytes(),
        "answer.zip": (data / "semeval2020" / "runs" / "uwb.zip").read_bytes(),
        "corrected/de.test.gold.txt": "3.9\n" + german.partition("\n")[2],
        "words.txt": "car\nbank\n",
    }


@pytest.fixture
def reader(request, program, tmp_path):
    """Sets up a page's reader in the test's folder, and returns the environment of that reader's shell."""
    program("make")
    for name in ("scoring_program", "toolkit", "pages", "examples", "reference_data/demo", "tests/samples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    write(
        tmp_path,
        {name: (ROOT / name).read_bytes() for name in ("Makefile", "pyproject.toml", "competition.yaml")},
    )
    write(tmp_path, {".venv/interpreter": sys.executable})
    for name, arguments in (("python", ""), ("lexscore", "-m lexscore")):
        write(tmp_path / "bin", {name: f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n'})
        (tmp_path / "bin" / name).chmod(0o755)
    environment = {**os.environ, "PYTHONPATH": SOURCES, "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}

    def of(page):
        if page.name not in NEED_NO_DATA:
            write(tmp_path, users_files(request.getfixturevalue("data"), tmp_path))
        if page.name not in (*NEED_NO_DATA, "tasks.md"):
            shell("lexscore data semeval2017 --from semeval2017-task2.zip", tmp_path, environment)
        return environment

    return of


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_page_works_as_shown(page, reader, tmp_path):
    run_examples(page, tmp_path, reader(page))


@pytest.mark.models
@pytest.mark.parametrize(
    "page", [page for page in PAGES if needs_a_model(str(examples(page)))], ids=lambda page: page.name
)
def test_the_examples_with_real_models(page, reader, tmp_path):
    run_examples(page, tmp_path, reader(page), with_models=True)


@pytest.mark.parametrize(
    "name",
    [
        "score",
        "rank",
        "new",
        "bundle",
        "revise",
        "predict",
        "compare",
        "measure_change",
        "report_change",
        "PairScorer",
        "UseEncoder",
    ],
)
def test_a_public_function_documents_each_parameter_and_has_a_true_example(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    function = getattr(lexscore, name)
    assert re.findall(r"^ {4}(\w+): ", inspect.getdoc(function).split("Raises:")[0], re.M) == list(
        inspect.signature(function).parameters
    )
    example = doctest.DocTestParser().get_doctest(
        function.__doc__, {"lexscore": lexscore, name: function}, name, None, 0
    )
    assert example.examples or name in ("new", "bundle", "revise")  # Those would write files.
    assert doctest.DocTestRunner().run(example).failed == 0


def test_make_demo_scores_the_sample(program, tmp_path):
    for name in ("scoring_program", "reference_data/demo", "tests/samples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    write(tmp_path, {"pyproject.toml": "", ".venv/interpreter": sys.executable})
    done = subprocess.run(
        [program("make"), "-f", ROOT / "Makefile", "demo"], cwd=tmp_path, capture_output=True
    )
    assert (ROOT / "tests/samples/full/expected/scores.txt").read_bytes() in done.stdout


def test_the_task_example_is_valid():
    [example] = blocks(ROOT / "docs" / "tasks.md", "yaml")
    assert list(task_from(read_settings("task.yaml", example.encode())).datasets) == ["no", "sv"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        assert (page.parent / name).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / name).read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings
            ]


COMMANDS = ["check", "score", "rank", "predict", "compare", "data", "bundle", "new", "revise"]


@pytest.mark.parametrize(
    "command", COMMANDS + [f"change {name}" for name in ("synth", "control", "uses", "measure", "report")]
)
def test_help_has_examples_that_parse(cli, command):
    examples = re.findall(r"^  lexscore (.*)", cli(*command.split(), "--help").out, re.M)
    assert examples
    for example in examples:
        assert (
            build_parser(command.split()[0]).parse_args(example.split()).command.__name__
            == command.split()[-1]
        )
