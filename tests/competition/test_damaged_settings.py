"""Each key of competition.yaml and task.yaml is damaged in turn, and the fault gets a message."""

import copy
import random

import pytest
import yaml

from lexscore import LexscoreError, score
from lexscore.competition.bundle.contents import read_contents
from lexscore.competition.opening import open_competition
from tests.support import ROOT, lines, read, write

GONE = object()
NONSENSE = [{"a": {"b": 1}}, [[1], None]]  # No key takes either.
DAMAGE = [GONE, None, "", "Blind", "x" * 300, "a\0b", -1, 0, 10**12, 1.5, True, [], [0, 0], {}]


def paths(node, path=()):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield (*path, key)
        yield from paths(node[key], (*path, key))


def damaged(content, path, value):
    node = content = copy.deepcopy(content)
    for key in path[:-1]:
        node = node[key]
    if value is GONE:
        del node[path[-1]]
    else:
        node[path[-1]] = value
    return yaml.safe_dump(content)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["competition.yaml", "reference_data/task.yaml"])
@pytest.mark.parametrize("phases", [1, 2])
def test_a_message_for_every_key(cli, tmp_path, name, phases):
    write(tmp_path, {"en.csv": lines(f"a{n},b{n},{n}" for n in range(12))})
    cli("new", "t", "en.csv", "--group-by", "row", "--fillers", 3)
    whole = yaml.safe_load((tmp_path / "t/competition.yaml").read_text())
    whole.update(tasks=whole["tasks"][:phases], phases=whole["phases"][:phases])
    write(tmp_path / "t", {"competition.yaml": yaml.safe_dump(whole)})
    content, chance, run = (
        yaml.safe_load((tmp_path / "t" / name).read_text()),
        random.Random(phases),
        {"en": range(15)},
    )
    for path in paths(content):
        write(tmp_path / "t", {name: damaged(content, path, chance.choice(NONSENSE))})
        outcome = cli("bundle", "t")
        assert (outcome.status, ".yaml" in outcome.err) == (2, True), path
        write(tmp_path / "t", {name: damaged(content, path, chance.choice(DAMAGE))})
        for call in (
            lambda: read_contents(open_competition(tmp_path / "t")),
            lambda: score(run, "t/reference_data"),
        )[: 1 + phases % 2]:
            try:
                call()
            except LexscoreError as error:
                assert error.problems


@pytest.mark.parametrize(
    ("name", "old", "new", "key"),
    [
        ("competition.yaml", "feedback: blind", "feedback: Blind", "tasks[0].feedback"),
        ("gold/no.test.gold.txt", "\n", "", "tasks[0].reference_data"),
    ],
)
def test_a_faulty_task_of_the_only_phase_is_named(cli, tmp_path, name, old, new, key):
    files = read(ROOT / "tests/stored/1")
    write(tmp_path / "t", {**files, name: files[name].decode().replace(old, new, 1)})
    assert f"competition.yaml: {key}: " in cli("bundle", "t").err
