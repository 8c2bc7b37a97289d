"""A corrected table is read as the first one was, and a revision is whole or absent."""

import shutil

import pytest

import lexscore
from tests.support import commands, lines, listed, python, read, scored, write

ROWS = {(f"a{n}", f"b{n}"): (1 + n % 5, 1 + n * 7 % 5 // 2 + n % 5 // 2) for n in range(60)}


def table(rows=ROWS, header="word1,word2,r1,r2"):
    return lines([header, *(",".join(map(str, (*item, *ratings))) for item, ratings in rows.items())])


@pytest.fixture
def task(cli, tmp_path):
    write(tmp_path, {"en.csv": table()})
    assert cli("new", "t", "en.csv", "--scale", 1, 5, "--fillers", 40).status == 0
    return tmp_path / "t"


def test_the_missing_code_is_remembered(cli, case):
    case("missing-code")
    cli("new", "t", "en=zero.csv", "--missing", 0)
    assert "en: 1 item changed" in cli("revise", "t", "en=zero-fixed.csv").out


def test_columns_filters_and_reversed_raters_are_remembered(cli, tmp_path):
    def export(rows, header):
        return table(
            {**{i: (a, 6 - b, 3, "ok") for i, (a, b) in rows.items()}, ("x", "y"): (1, 1, 1, "check")}, header
        )

    header, fixed = "w1,w2,Ann,Bo,Cy,kind", {**ROWS, ("a0", "b0"): (2, 2)}
    write(tmp_path, {"en.csv": export(ROWS, header), "fixed.csv": export(fixed, header)})
    options = ["--columns", 1, 2, 3, 4, "--reverse", "Bo", "--scale", 1, 5, "--drop", "kind=check"]
    assert cli("new", "t", "en.csv", *options).status == 0
    assert "1 item changed" in cli("revise", "t", "fixed.csv").out
    assert scored(tmp_path / "t", "en") == {item: sum(ratings) / 2 for item, ratings in fixed.items()}
    moved = lines(",".join(line.split(",")[::-1]) for line in export(ROWS, header).splitlines())
    assert "1 item changed" in cli("revise", "t", write(tmp_path, {"moved.csv": moved}) / "moved.csv").out


def test_a_further_rater_is_a_question(cli, task, tmp_path):
    write(
        tmp_path, {"more.csv": table({item: (*r, r[0]) for item, r in ROWS.items()}, "word1,word2,r1,r2,r3")}
    )
    assert "the first table: word1, word2, r1, r2" in cli("revise", "t", "more.csv").err


@pytest.mark.parametrize(
    ("rows", "phrase"),
    [
        (dict(list(ROWS.items())[:59]), "lacks 1 of the 60"),
        (dict(list(ROWS.items())[:31]), "lacks 29 of the 60"),
        (
            {item: (6 - a, 6 - b) for item, (a, b) in ROWS.items()},
            f"--changes {sum(a + b != 6 for a, b in ROWS.values())}",
        ),
        ({**ROWS, ("a0", "b0"): (44.4, 4)}, "outside the scale of 1 to 5"),
    ],
)
def test_a_cut_inverted_or_out_of_scale_table_changes_nothing(cli, task, tmp_path, rows, phrase):
    before = read(write(tmp_path, {"other.csv": table(rows)}))
    outcome = cli("revise", "t", "other.csv")
    assert (outcome.status, phrase in outcome.err, read(tmp_path)) == (2, True, before)


def test_many_changes_can_be_meant(cli, task, tmp_path):
    write(tmp_path, {"other.csv": table({item: (6 - a, 6 - b) for item, (a, b) in ROWS.items()})})
    [meant] = commands(cli("revise", "t", "other.csv"))
    assert cli(*meant).status == 0
    assert scored(task, "en") == {item: 6 - sum(ratings) / 2 for item, ratings in ROWS.items()}


def test_fillers_stay_unscored_and_withdrawn_items_return_only_by_name(cli, task, tmp_path):
    gone, changed, gold = ("a0", "b0"), ("a1", "b1"), scored(task, "en")
    write(tmp_path, {"less.csv": table({item: r for item, r in ROWS.items() if item != gone})})
    assert cli("revise", "t", "less.csv", "--absent", "withdraw").status == 0
    values = {item: {**gold, changed: 4.75}.get(item, 3) for item in listed(task, "en")}
    write(
        tmp_path,
        {
            "bare.txt": lines(values.values()),
            "keyed.csv": lines(f"{a},{b},{v}" for (a, b), v in values.items()),
        },
    )
    assert cli("revise", "t", "bare.txt").status == 0
    assert scored(task, "en") == {item: values[item] for item in gold if item != gone}
    assert "40 fillers in the table stay unscored" in cli("revise", "t", "keyed.csv").out
    assert scored(task, "en") == {item: values[item] for item in gold}
    write(tmp_path, {"bare.txt": lines({**values, changed: 5.5}.values())})
    assert "outside the scale" in cli("revise", "t", "bare.txt").err


def test_derived_sets_follow(cli, tmp_path):
    def language(code, **changes):
        return lines(f"{code}a{n},{code}b{n},{changes.get(f'n{n}', n % 4)}" for n in range(40))

    write(
        tmp_path,
        {"en.csv": language("en"), "de.csv": language("de", n3=0), "fix.csv": language("de", n0=1, n1=4)},
    )
    cli("new", "t", "en.csv", "de.csv", "--group-by", "row", "--cross-lingual", "--scale", 0, 4)
    before = scored(tmp_path / "t", "en-de")
    assert "2 pairs would now arise" in cli("revise", "t", "de=fix.csv").out
    expected = {**before, ("ena0", "deb0"): 0.5, ("enb0", "dea0"): 0.5}
    assert scored(tmp_path / "t", "en-de") == {item: v for item, v in expected.items() if item[0][3:] != "1"}
    assert "2 items scored again" in cli("revise", "t", "de=de.csv").out
    assert scored(tmp_path / "t", "en-de") == before
    assert "derived from en and de" in cli("revise", "t", "en-de=fix.csv").err


@pytest.mark.parametrize("how", ["copied", "renamed"])
def test_without_a_competition_nothing_is_built(cli, task, tmp_path, how):
    write(tmp_path, {"fix.csv": "a0,b0,4.321\n"})
    if how == "copied":
        folder = shutil.copytree(task / "reference_data", tmp_path / "copy")
    else:
        folder = (task / "competition.yaml").rename(task / "semeval.yaml").with_name("reference_data")
    assert "nothing was built" in cli("revise", folder, "fix.csv", "--absent", "keep").out
    assert not list(tmp_path.rglob("*.zip"))


KILLED = """
import os, sys
from lexscore.cli.main import main
calls, replace = [], os.replace
def stand_in(*paths, **options):
    calls.append(paths)
    if len(calls) == int(sys.argv[1]):
        os.kill(os.getpid(), 9)
    replace(*paths, **options)
os.replace = stand_in
sys.exit(main(sys.argv[2:]))
"""


def test_a_kill_at_any_rename_leaves_all_old_or_all_new(cli, tmp_path):
    def language(code, first):
        return lines(f"{code}a{n},{code}b{n},{n or first}" for n in range(30))

    write(
        tmp_path, {f"{code}{first}.csv": language(code, first) for code in ("en", "de") for first in (0, 9)}
    )
    cli("new", "whole", "en=en0.csv", "de=de0.csv", "--group-by", "row", "--live", 0.3)
    cli("bundle", "whole")
    seen = set()
    for call in range(1, 99):
        name = shutil.copytree(tmp_path / "whole", tmp_path / f"t{call}").name
        command = ["revise", name, "en=en9.csv", "de=de9.csv"]
        if python("-c", KILLED, call, *command, cwd=tmp_path).returncode == 0:
            break
        signature = lexscore.score({"en": range(30)}, name).signature
        values = {scored(tmp_path / name, code)[f"{code}a0", f"{code}b0"] for code in ("en", "de")}
        assert values == ({9} if "revision:1" in signature else {0})
        again = cli(*command)
        assert "nothing to revise" in again.err if values == {9} else again.status == 0
        seen |= values
    assert seen == {0, 9}
    assert cli("bundle", f"t{call - 1}").status == 0
