"""A corrected table is read as the first one was, and a revision is whole or absent."""

import errno
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import lexscore
from tests.support import commands, end_evaluation, lines, listed, python, read, scored, unzipped, write

pytestmark = pytest.mark.usefixtures("no_dry_run")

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
from lexscore.cli import main
from lexscore.competition import bundle
bundle._rehearse = lambda *_: []
calls, replace = [], os.replace
def stand_in(*paths, **options):
    calls.append(paths)
    if len(calls) == int(sys.argv[1]):
        os.kill(os.getpid(), 9)
    replace(*paths, **options)
os.replace = stand_in
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.slow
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


def test_one_corrected_rating_is_averaged_with_the_others(cli, case, tmp_path):
    case("revise-one-rating")
    cli("new", "t", "en=en.csv")
    before = scored(tmp_path / "t", "en")
    assert '"laaa | raaa": from 4 to 3.5' in cli("revise", "t", "en=fix.csv", "--absent", "keep").out
    assert scored(tmp_path / "t", "en") == {**before, ("laaa", "raaa"): 3.5}


WIDE = "word1,word2,r1,r2,r3\n" + lines(f"a{n},b,{n % 5},{n % 5},{n % 4}" for n in range(30))
LONG = "word1,word2,rater,rating,status\n" + lines(
    f"a{n},b,r{r + 1},{n % (5, 5, 4)[r]},ok" for n in range(30) for r in range(3)
)


@pytest.mark.parametrize(
    ("table", "fix", "gold"),
    [
        (WIDE, "word1,word2,r2\na4,b,1\n", 5 / 3),
        (WIDE, "word1,word2,r1,r2,r3\na4,b,,1,\n", 5 / 3),
        (WIDE, "Word2,Word1,R3,R2\nb,a4,3,2\n", 3),
        (WIDE, "a4,b,1.5\n", 1.5),
        (LONG, "word1,word2,rater,rating,status\na4,b,R2,1,ok\n", 5 / 3),
        (LONG, "word1,word2,rater,rating,status\na4,b,r4,4,ok\n", 3),
        (WIDE, 'word1,word2,ratings\na4,b,"[4, 3, 0]"\n', 7 / 3),
        (LONG, "word1,word2,gold\na4,b,1.5\n", 1.5),
    ],
    ids=range(8),
)
def test_a_correction_changes_only_what_it_says(cli, tmp_path, table, fix, gold):
    filters = ["--drop", "status=rejected"] if table is LONG else []
    write(tmp_path, {"en.csv": table + ("a0,b,spam,4,rejected\n" if filters else ""), "fix.csv": fix})
    cli("new", "t", "en.csv", *filters)
    before = scored(tmp_path / "t", "en")
    outcome = cli("revise", "t", "fix.csv", "--absent", "keep")
    assert outcome.status == 0, outcome.err
    assert scored(tmp_path / "t", "en") == pytest.approx({**before, ("a4", "b"): gold})


@pytest.mark.parametrize(
    ("fix", "phrase", "gold"),
    [
        ("word1,word2,rater,rating\na4,b,r2,1\n", "filtered by status=rejected", 5 / 3),
        ("word1,word2,rating\na4,b,1\n", "had a column of raters", 1),
    ],
)
def test_a_stored_filter_or_column_that_is_missing_is_a_question(cli, tmp_path, fix, phrase, gold):
    write(tmp_path, {"en.csv": LONG + "a0,b,spam,4,rejected\n", "fix.csv": fix})
    cli("new", "t", "en.csv", "--drop", "status=rejected")
    asked = cli("revise", "t", "fix.csv", "--absent", "keep")
    assert (phrase in asked.err, cli(*commands(asked)[0]).status) == (True, 0)
    assert scored(tmp_path / "t", "en")["a4", "b"] == pytest.approx(gold)


def test_one_raters_rows_for_every_item_are_not_the_whole_gold(cli, tmp_path):
    write(
        tmp_path,
        {
            "en.csv": LONG,
            "fix.csv": lines(
                row for row in LONG.splitlines() if ",r" not in row[3:] or ",r1," in row or "rater" in row
            ),
        },
    )
    cli("new", "t", "en.csv")
    assert "lacks some ratings of 30 of the 30" in cli("revise", "t", "fix.csv").err


def test_a_filter_holds_whatever_the_case_of_its_column(cli, case, tmp_path):
    case("revise-loses-filter")
    cli("new", "t", "en=en.csv", "--drop", "status=rejected")
    assert cli("revise", "t", "en=fix.csv").status == 0
    rows = [line.split(",") for line in read(tmp_path)["fix.csv"].decode().splitlines()[1:]]
    for pair, gold in scored(tmp_path / "t", "en").items():
        kept = [float(row[3]) for row in rows if tuple(row[:2]) == pair and row[4] != "rejected"]
        assert gold == sum(kept) / len(kept)


def test_gold_does_not_move_to_other_text(cli, case):
    case("revise-ignores-context")
    cli("new", "t", "en=items.csv", "--id", "id", "--context", "text")
    assert 'IDs now have other text: "0", "1"' in cli("revise", "t", "en=fix.csv").err


@pytest.mark.slow
def test_overlapping_commands_lose_no_correction(cli, tmp_path):
    write(tmp_path, {"en.csv": WIDE, **{f"{n}.csv": f"a{n},b,0.25\n" for n in range(3)}})
    cli("new", "t", "en.csv")
    end_evaluation(tmp_path / "t")
    typed = [["bundle", "t"], *(["revise", "t", f"{n}.csv", "--absent", "keep"] for n in range(3))]
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda words: python("-m", "lexscore", *words, cwd=tmp_path), typed))
    assert [outcome.returncode for outcome in done] == [0] * 4
    assert list(scored(tmp_path / "t", "en").values()).count(0.25) == 3
    assert (
        unzipped(read(tmp_path / "t/dist")["t-subtask1-test-revealed.zip"])["en.test.gold.txt"]
        .split()
        .count(b"0.25")
        == 3
    )


def test_after_a_full_disk_the_gold_stands_and_bundle_finishes(cli, tmp_path, monkeypatch):
    write(tmp_path, {"en.csv": WIDE, "fix.csv": lines(f"a{n},b,{n / 8}" for n in range(30))})
    cli("new", "t", "en.csv", "--live", 0.4)
    cli("bundle", "t")

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device", "t/dist")

    with monkeypatch.context() as patch:
        patch.setattr("lexscore.kit.output.Outputs.write", full)
        outcome = cli("revise", "t", "fix.csv", "--changes", 30)
    assert (outcome.status, "The gold has changed" in outcome.err, list(read(tmp_path / "t/dist"))) == (
        2,
        True,
        ["scoring_program.zip"],
    )
    assert cli(*outcome.err.partition("then run: lexscore ")[2].split()).status == 0
    uploaded = unzipped(read(tmp_path / "t/dist")["t-subtask1-test-live.zip"])["en.test.gold.txt"].decode()
    assert all(float(value) == int(word[1:]) / 8 for word, _, value in map(str.split, uploaded.splitlines()))


def test_a_rater_who_lost_zeros_is_the_same_and_a_new_one_is_named(cli, tmp_path):
    long = [f"{a},{b},00{n + 1},{value}" for (a, b), values in ROWS.items() for n, value in enumerate(values)]
    header = "word1,word2,rater,rating"
    write(tmp_path, {"en.csv": lines([header, *long]), "fix.csv": lines([header, "a0,b0,1,4", "a1,b1,7,5"])})
    cli("new", "t", "en.csv")
    assert "en: new raters: 7." in cli("revise", "t", "en=fix.csv", "--absent", "keep").out
    assert scored(tmp_path / "t", "en")["a0", "b0"] == 2.5


def test_released_zips_go_only_with_their_gold(cli, tmp_path):
    dev = {(a + "d", b): ratings for (a, b), ratings in ROWS.items()}
    write(tmp_path, {"en.csv": table(), "dev.csv": table(dev), "fix.csv": "a0,b0,2.5\n"})
    cli("new", "t", "en.csv", "--dev", "dev.csv")
    end_evaluation(tmp_path / "t")
    cli("bundle", "t", "--reveal", "--reveal-dev")
    assert "t-released.zip held the earlier gold" in cli("revise", "t", "en=fix.csv", "--absent", "keep").out
    assert [path.name for path in (tmp_path / "t/dist").glob("*released.zip")] == ["t-dev-released.zip"]


def revised(cli, tmp_path, fix, *options):
    """The gold of en after this correction."""
    outcome = cli("revise", "t", f"en={write(tmp_path, {'fix.csv': fix}) / 'fix.csv'}", *options)
    assert outcome.status == 0, outcome.err
    return scored(tmp_path / "t", "en")


@pytest.mark.parametrize(
    ("table", "rejected", "fix", "gold"),
    [
        (LONG, "a0,b,spam,4,bad\n", "a4,b,r3,0,bad\na5,b,r1,0,ok\n", 4),
        (
            WIDE.replace("\n", ",ok\n").replace("r3,ok", "r3,status"),
            "z,b,1,1,1,bad\n",
            "a4,b,4,4,0,bad\na5,b,0,0,1,ok\n",
            None,
        ),
    ],
    ids=["long", "wide"],
)
@pytest.mark.parametrize("stored", [["--drop", "status=bad"], ["--keep", "status=ok"]])
def test_only_this_commands_drop_withdraws_a_rating(cli, tmp_path, table, rejected, fix, gold, stored):
    """A row that a stored filter leaves out may as well be of another language."""
    fix = lines(table.splitlines()[:1]) + fix
    write(tmp_path, {"en.csv": table + rejected, "fix.csv": fix})
    assert cli("new", "t", "en.csv", *stored).status == 0
    before = scored(tmp_path / "t", "en")
    assert 'leaves out rows for "a4 | b"' in cli("revise", "t", "fix.csv", "--absent", "keep").err
    after = revised(cli, tmp_path, fix, "--absent", "keep", "--drop", "status=bad")
    assert {item: after.get(item) for item in before} == {**before, ("a4", "b"): gold}


@pytest.mark.parametrize("name", ["r4", "sd", "Rater 2"])
def test_a_lone_column_that_is_not_named_as_gold_is_a_question(cli, tmp_path, name):
    write(tmp_path, {"en.csv": WIDE, "fix.csv": f"word1,word2,{name}\na4,b,1\n"})
    cli("new", "t", "en.csv")
    [answer] = commands(cli("revise", "t", "fix.csv", "--absent", "keep"))
    assert (cli(*answer).status, scored(tmp_path / "t", "en")["a4", "b"]) == (0, 1)


def test_a_new_column_of_raters_is_not_passed_over(cli, tmp_path):
    write(tmp_path, {"en.csv": WIDE})
    cli("new", "t", "en.csv")
    fix, options = "word1,word2,rater,rating\na4,b,r4,2\n", ["--absent", "keep", "--columns", 1, 2, 4]
    assert revised(cli, tmp_path, fix, *options)["a4", "b"] == (4 + 4 + 0 + 2) / 4


@pytest.mark.parametrize("first", ["a4,b,3\n", 'word1,word2,ratings\na4,b,"[4, 3, 0, 1]"\n'])
def test_ratings_without_names_are_not_completed_by_guessing(cli, tmp_path, first):
    write(tmp_path, {"en.csv": WIDE, "two.csv": "word1,word2,r1,r2\na4,b,2,2\n"})
    cli("new", "t", "en.csv")
    revised(cli, tmp_path, first, "--absent", "keep")
    assert "not stored by name" in cli("revise", "t", "two.csv", "--absent", "keep").err


def test_naming_the_columns_does_not_withdraw_what_a_table_lacks(cli, tmp_path):
    write(
        tmp_path, {"en.csv": LONG, "fix.csv": LONG.replace("rating", "score").replace("a4,b,r3,0,ok\n", "")}
    )
    cli("new", "t", "en.csv")
    assert "lacks some ratings of 1 of" in cli("revise", "t", "fix.csv", "--columns", 1, 2, 4).err


def test_a_pair_that_was_rated_twice_needs_two_rows(cli, tmp_path):
    write(tmp_path, {"en.csv": WIDE + "a4,b,1,1,1\n", "fix.csv": "a4,b,2\n"})
    cli("new", "t", "en.csv")
    assert "rated more than once" in cli("revise", "t", "fix.csv", "--absent", "keep").err


def test_a_filter_that_one_table_did_without_holds_for_the_next(cli, tmp_path):
    export = LONG + "a4,b,spam,0,bad\n"
    write(tmp_path, {"en.csv": export})
    cli("new", "t", "en.csv", "--drop", "status=bad")
    clean = LONG.replace(",ok", "").replace(",status", "")
    revised(cli, tmp_path, clean.replace("a1,b,r1,1", "a1,b,r1,4"), "--drop", "none")
    assert revised(cli, tmp_path, export)["a4", "b"] == pytest.approx(8 / 3)


def test_a_rater_who_was_reversed_in_a_revision_stays_so(cli, tmp_path):
    export = LONG + "a4,b,r9,0,ok\n"
    write(tmp_path, {"en.csv": export})
    cli("new", "t", "en.csv", "--scale", 0, 4)
    revised(cli, tmp_path, export, "--absent", "keep", "--reverse", "r9")
    assert revised(cli, tmp_path, export.replace("a1,b,r1,1", "a1,b,r1,4"))["a4", "b"] == (4 + 4 + 0 + 4) / 4


@pytest.mark.parametrize(
    ("table", "fix", "options", "gold"),
    [
        (WIDE, "WORD1,WORD2,R1,R2\na4,b,3,2\n", [], (1 + 2 + 0) / 3),
        (LONG, "word1,word2,rater,rating\na4,b,R1,3\n", [], (1 + 4 + 0) / 3),
        (WIDE, "word1,word2,r1,r2\na4,b,3,1\n", ["--reverse", "r2"], (1 + 3 + 0) / 3),
        (WIDE, "word1,word2,r1,r2\na4,b,3,1\n", ["--reverse", "none"], (3 + 1 + 0) / 3),
    ],
    ids=range(4),
)
def test_a_rater_stays_reversed(cli, tmp_path, table, fix, options, gold):
    write(tmp_path, {"en.csv": table})
    assert cli("new", "t", "en.csv", "--scale", 0, 4, "--reverse", "r1").status == 0
    assert revised(cli, tmp_path, fix, "--absent", "keep", *options)["a4", "b"] == pytest.approx(gold)


def test_a_column_without_a_name_is_no_raters(cli, tmp_path):
    write(tmp_path, {"en.csv": WIDE.partition("\n")[2]})
    cli("new", "t", "en.csv", "--columns", 1, 2, "3-5", "--scale", 0, 4, "--reverse", 3)
    assert revised(cli, tmp_path, "a4,b,1.5\n", "--absent", "keep")["a4", "b"] == 1.5


def test_a_withdrawn_item_returns_only_with_all_its_ratings(cli, tmp_path):
    header, *rows = LONG.splitlines()
    write(tmp_path, {"en.csv": LONG, "one.csv": lines([header, rows[12]])})
    cli("new", "t", "en.csv")
    revised(cli, tmp_path, lines([header, *rows[:12], *rows[15:]]), "--absent", "withdraw")
    assert "other raters' ratings" in cli("revise", "t", "one.csv", "--absent", "keep").err
    after = revised(cli, tmp_path, lines([header, *rows[12:15]]), "--absent", "keep")
    assert after["a4", "b"] == pytest.approx(8 / 3)


def test_what_a_revision_leaves_out_stays_out(cli, tmp_path):
    export = LONG + "a0,b,spam,4,ok\na1,b,r4,-1,ok\n"
    write(tmp_path, {"en.csv": export})
    cli("new", "t", "en.csv", "--missing", -1)
    first = revised(cli, tmp_path, export, "--absent", "keep", "--drop", "rater=spam")
    assert (first["a0", "b"], first["a1", "b"]) == (0, 1)
    fix = export.replace("a4,b,r3,0", "a4,b,r3,99")
    assert revised(cli, tmp_path, fix, "--absent", "withdraw", "--missing", 99) == {**first, ("a4", "b"): 4}


@pytest.mark.parametrize("other", [["--drop", "rater=r3"], ["de=de.csv", "--drop", "de=none"]])
def test_only_its_own_answer_waives_a_lost_filter(cli, tmp_path, other):
    export = LONG + "a0,b,spam,4,rejected\n"
    write(tmp_path, {"en.csv": export, "de.csv": export, "fix.csv": export.replace("status", "check")})
    cli("new", "t", "en.csv", "de.csv", "--drop", "status=rejected", "--group-by", "none")
    assert "filtered by status=rejected" in cli("revise", "t", "en=fix.csv", *other).err
    assert "nothing to revise" in cli("revise", "t", "en=fix.csv", "--drop", "check=rejected").err


def test_a_misspelt_development_item_is_refused(cli, tmp_path):
    write(tmp_path, {"en.csv": table(), "dev.csv": WIDE, "fix.csv": "a4,b,1.5\na5,typo,2\n"})
    cli("new", "t", "en.csv", "--dev", "dev.csv")
    assert '"a5 | typo"' in cli("revise", "t", "fix.csv", "--absent", "keep", "--split", "dev").err


def test_an_edited_mean_is_named(cli, tmp_path):
    rows, header = {item: (a, b, (a + b) / 2) for item, (a, b) in ROWS.items()}, "word1,word2,r1,r2,mean"
    write(
        tmp_path, {"en.csv": table(rows, header), "fix.csv": table({**rows, ("a0", "b0"): (1, 1, 3)}, header)}
    )
    cli("new", "t", "en.csv")
    assert "for a0 b0, mean is not the mean" in cli("revise", "t", "fix.csv").err


@pytest.mark.parametrize(
    ("table", "fix", "without_code"),
    [
        (WIDE, "a5,b,2,0,1\na4,b,4,4,-1\n", "a5,b,2,0,1\na4,b,4,4,\n"),
        (LONG, "a5,b,r1,4,ok\na4,b,r3,-1.00,ok\n", "a5,b,r1,4,ok\n"),
    ],
    ids=["wide", "long"],
)
def test_a_missing_code_among_corrections_is_not_passed_over(cli, tmp_path, table, fix, without_code):
    header = lines(table.splitlines()[:1])
    write(tmp_path, {"en.csv": table, "fix.csv": header + fix})
    cli("new", "t", "en.csv", "--missing", -1)
    assert '"r3"\'s rating of "a4 | b"' in cli("revise", "t", "fix.csv", "--absent", "keep").err
    after = revised(cli, tmp_path, header + without_code, "--absent", "keep")
    assert after["a4", "b"] == pytest.approx(8 / 3)


def test_a_short_table_finds_its_words_by_their_names(cli, tmp_path):
    write(tmp_path, {"en.csv": WIDE + "b,a4,1,1,1\n"})
    assert cli("new", "t", "en.csv").status == 0
    after = revised(cli, tmp_path, "word2,word1,gold\nb,a4,2\n", "--absent", "keep")
    assert (after["a4", "b"], after["b", "a4"]) == (2, 1)


LISTS = lines(["word1,word2,ratings,status", *(f'a{n},b,"[{n % 5}, 4, 0]",ok' for n in range(30))])


@pytest.mark.parametrize(
    ("table", "row", "gold"),
    [
        (LONG, "a4,b,r3,0,bad", 4),
        (WIDE.replace("\n", ",ok\n").replace("r3,ok", "r3,status"), "a4,b,4,4,0,bad", None),
        (LISTS, 'a4,b,"[4, 4, 0]",bad', None),
    ],
    ids=["long", "wide", "lists"],
)
def test_a_correction_may_do_nothing_but_withdraw(cli, tmp_path, table, row, gold):
    write(tmp_path, {"en.csv": table})
    assert cli("new", "t", "en.csv").status == 0
    before = scored(tmp_path / "t", "en")
    fix = lines([table.splitlines()[0], row])
    after = revised(cli, tmp_path, fix, "--absent", "keep", "--drop", "status=bad")
    assert {item: after.get(item) for item in before} == {**before, ("a4", "b"): gold}


def test_an_item_that_was_dropped_by_name_is_scored_again(cli, tmp_path):
    write(tmp_path, {"en.csv": WIDE})
    cli("new", "t", "en.csv")
    assert ("a4", "b") not in revised(cli, tmp_path, WIDE, "--absent", "keep", "--drop", "word1=a4")
    assert revised(cli, tmp_path, "word1,word2,r1,r2,r3\na4,b,1,2,3\n", "--absent", "keep")["a4", "b"] == 2


@pytest.mark.parametrize(
    ("table", "option", "row"),
    [
        (WIDE.replace("b,0,0,0", "b,1,0,0"), ["--missing", 0], "a4,b,3,0,3"),
        (WIDE, ["--reverse", "r3"], "a4,b,1,1,4"),
        (LISTS, ["--missing", 0], 'a4,b,"[3, 0, 3]",ok'),
    ],
    ids=["missing", "reverse", "lists"],
)
def test_none_after_a_table_with_every_rating_is_remembered(cli, tmp_path, table, option, row):
    write(tmp_path, {"en.csv": table})
    assert cli("new", "t", "en.csv", "--scale", 0, 4, *option).status == 0
    revised(cli, tmp_path, table, option[0], "none", "--absent", "keep", "--changes", 60)
    assert revised(cli, tmp_path, lines([table.splitlines()[0], row]), "--absent", "keep")["a4", "b"] == 2


def test_none_holds_once_for_a_table_that_lacks_ratings(cli, tmp_path):
    header, *rows = LONG.splitlines()
    write(tmp_path, {"en.csv": LONG})
    cli("new", "t", "en.csv", "--scale", 0, 4, "--reverse", "r3")
    fix = lines([header, *rows[::3], rows[1], "a0,b,r3,3,ok"])
    revised(cli, tmp_path, fix, "--absent", "keep", "--reverse", "none")
    assert revised(cli, tmp_path, LONG)["a4", "b"] == 4


def test_an_item_that_a_whole_table_dropped_stays_out(cli, tmp_path):
    write(tmp_path, {"en.csv": LONG, "next.csv": LONG.replace("a1,b,r1,1", "a1,b,r1,4")})
    cli("new", "t", "en.csv", "--swapped", "same")
    revised(cli, tmp_path, LONG, "--absent", "withdraw", "--drop", "word1=a4")
    assert (
        'still withdrawn, since a filter leaves out their rows: "a4 | b"'
        in cli("revise", "t", "next.csv").out
    )
    only_withdraws = lines([LONG.splitlines()[0], "a5,b,r3,1,ok"])
    after = revised(cli, tmp_path, only_withdraws, "--absent", "keep", "--drop", "word1=a5")
    assert (("a4", "b") in after, after["a5", "b"]) == (False, 0)
