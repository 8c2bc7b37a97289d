"""Promises about the project as a whole."""

import re
import shutil

import pytest

import lexscore
from tests.support import PROGRAM, ROOT

LAYERS = [
    "version problems output progress",
    "stats",
    "tasks",
    "reading",
    "result hints measuring scoring writing",
    "reports",
    "organise ranking vectors",
    "change",
    "api cli __init__ __main__",
]


def test_imports_point_one_way():
    level = {name: index for index, layer in enumerate(LAYERS) for name in layer.split()}
    package = PROGRAM / "lexscore"
    for path in package.rglob("*.py"):
        own = path.relative_to(package).with_suffix("").parts[0]
        for imported in re.findall(r"from lexscore(?:\.| import )(\w+)", path.read_text(encoding="utf-8")):
            assert level[imported] <= level[own], f"{path} imports {imported}"


def test_a_competition_stored_in_the_first_format_still_opens(cli, tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "1", tmp_path / "stored")
    assert cli("bundle", "stored").status == 0
    # The gold is 2, 1, 3 on the first three lines; the fourth is a filler.
    assert lexscore.score({"no": [1, 2, 3, 9]}, "stored/gold").scores["no_score"] == pytest.approx(0.5)
