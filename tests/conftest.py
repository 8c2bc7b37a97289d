import gc
import itertools
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import evaluate as entry_point
from lexscore.cli import main
from lexscore.tables.reading import options_from
from tests.support import CASES, DEMO, read, read_datasets, write

gc.set_threshold(200_000)  # As the command does.


def need(available, reason, required="LEXSCORE_REQUIRE_TOOLS"):
    """Skip, except where .ci/run has provided the thing and must not pass by skipping."""
    if not available:
        (pytest.fail if os.environ.get(required) else pytest.skip)(reason)
    return available


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("LEXSCORE_TEST_SLOW"):
        pytest.skip("takes seconds: LEXSCORE_TEST_SLOW is not set")
    if item.get_closest_marker("models") and not os.environ.get("LEXSCORE_TEST_MODELS"):
        pytest.skip("downloads models: LEXSCORE_TEST_MODELS is not set")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("LEXSCORE_TEST_DATA")
    need(folder, "needs third-party data: LEXSCORE_TEST_DATA is not set", "LEXSCORE_REQUIRE_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def published(data, tmp_path_factory):
    """The files of recent shared tasks, unpacked."""
    folder = shutil.copytree(data / "tasks", tmp_path_factory.mktemp("published") / "tasks")
    for archive in folder.glob("*.tar.xz"):
        shutil.unpack_archive(archive, folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def program():
    return lambda name: need(shutil.which(name), f"needs the program {name}")


@pytest.fixture(scope="session")
def package():
    from importlib import import_module, util

    return lambda name: (
        need(util.find_spec(name.partition(".")[0]), f"needs the package {name}") and import_module(name)
    )


@pytest.fixture
def evaluate(tmp_path, capsys):
    """Run evaluate.py on submitted files, against the demo data unless told otherwise."""
    numbers = itertools.count()

    def run(submitted, ref=None, phase=None):
        folder = tmp_path / f"evaluation{next(numbers)}"
        write(folder / "input" / "res", submitted)
        write(folder / "input" / "ref", read(DEMO) if ref is None else ref)
        if phase is not None:
            write(folder / "input" / "ref", {"phase.yaml": phase})
        status = entry_point.evaluate(folder / "input", folder / "output")
        out, err = capsys.readouterr()
        files = read(folder / "output")
        rows = [line.split(": ") for line in files.get("scores.txt", b"").decode().splitlines()]
        return SimpleNamespace(
            status=status,
            out=out,
            err=err,
            files=files,
            page=files["scores.html"].decode(),
            scores={key: float(value) for key, value in rows},
        )

    return run


@pytest.fixture
def cli(tmp_path, capsys, monkeypatch):
    """Run a command in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def case(cli, tmp_path):
    """Copy a folder of tests/cases into the test's own."""
    return lambda name: write(tmp_path, read(CASES / name))


@pytest.fixture
def ratings(tmp_path):
    def run(content, **options):
        [found] = read_datasets(
            {"t": write(tmp_path, {"t.csv": content}) / "t.csv"}, options_from(options)
        ).values()
        gold = found.gold
        single = gold.values[:, None] if gold.ratings is None else gold.ratings
        return SimpleNamespace(
            **{**found._asdict(), "items": list(found.items), "gold": gold.values}, ratings=single
        )

    return run


@pytest.fixture
def no_dry_run(monkeypatch):
    """For tests that build many bundles for their contents. The dry run takes most of that time."""
    monkeypatch.setattr("lexscore.competition.bundle._rehearse", lambda *_: [])
