"""Tables of ratings give the right gold, or a question whose commands do."""

import json

import numpy as np
import pytest
import yaml

import lexscore
from tests.support import ROOT, commands, gold_of, lines, read, write


def agreement_of(folder, code):
    return json.loads(read(folder)["reference_data/statistics.json"])[code]["agreement"]


SMALL = "w1,w2,a,b\ncat,dog,1,2\nice cream,cake,3.5,\ninfinity,nan,,0\nsun,sea,1,1\n"
MEANS = "cat,dog,1.5\nice cream,cake,3.5\ninfinity,nan,0\nsun,sea,1\n"
FORMS = {
    "plain": SMALL,
    "one column of numbers": MEANS,
    "languages as names": "en,no,score\n" + MEANS,
    "title and gaps": "Ratings, March,,\n,,,\n" + SMALL.replace("\nsun", "\n,,,\nsun") + ",,,\n",
    "numbered raters": SMALL.replace("a,b", "1,2", 1),
    "named raters": SMALL.replace("a,b", "Annotator 3,Annotator 12", 1),
    "raters' own numbers": SMALL.replace("w1,w2,a,b", "palabra 1,palabra 2,104,17"),
    "marks for missing": SMALL.replace("3.5,", "3.5,N/A").replace(",,", ",-,"),
    "unicode text": SMALL.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "quoted decimal commas": SMALL.replace("3.5", '"3,5"'),
    "header on two lines": SMALL.replace(",a,b", ',"rater\na","rater\nb"', 1),
    "pandas index": lines(f"{n - 1 if n else ''},{row}" for n, row in enumerate(SMALL.splitlines())),
    "summary columns": "w1,w2,POS,mean,SD,a,b,comment\ncat,dog,N,1.5,.5,1,2,ok\n"
    "ice cream,cake,N,3.5,0,3.5\ninfinity,nan,N,0,0,,0\nsun,sea,N,1,0,1,1\n",
    "a row for each rating": "w1,w2,rater,x\ncat,dog,ann,1\nice cream,cake,ann,3\n"
    "infinity,nan,bo,0\nsun,sea,bo,1\ncat,dog,bo,2\nice cream,cake,ann,4\nno,rating,bo,\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_what_a_table_states_is_read(ratings, form):
    found = ratings(FORMS[form])
    assert found.items == [("cat", "dog"), ("ice cream", "cake"), ("infinity", "nan"), ("sun", "sea")]
    assert found.gold.tolist() == [1.5, 3.5, 0, 1]


@pytest.mark.parametrize(
    ("table", "phrase"),
    [
        (SMALL + "a,b,,\n", ":6: found .* no rating"),
        (SMALL.replace("1,2", ","), ":2: found .* no rating"),
        (SMALL + "Average,,2,2\n", "a word is missing"),
        ("word,score\na,1\nb,2\nc,4\nTotal,7\n", "sums up"),
        ("first,second,1,2,3\n" + lines(f"a{n},b,1,1,{n}" for n in range(4)), "header or ratings"),
        (SMALL + "a,b,01-Mar,2\n", ':6: found "01-Mar"'),
        (SMALL + "a,b,1,5,2\n", "more cells than the header"),
        (SMALL.replace("cat", "café").encode("cp1252"), "UTF-8"),
        (MEANS.replace(",", "~").replace(" ", ""), "Separate the columns"),
    ],
)
def test_a_faulty_table_names_the_cause(ratings, table, phrase):
    with pytest.raises(lexscore.LexscoreError, match=phrase):
        ratings(table)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "a{n},b,{gold},0.{n}"),
        ("w1,w2,M,S", "a{n},b,{gold},0.{n}"),
        ("w1,w2,score,sd", "a{n},b,{gold},0.{n}"),
        ("w1,w2,en,de,it", "a{n},b,{gold},{n},{n}"),
        ("word,change_graded,change_binary", "a{n},{gold},{odd}"),
        ("word,1900,1950", "a{n},{gold},{n}"),
        ("w1,w2,score,freq1,freq2", "a{n},b,{gold},{n},{n}"),
        ("", "a{n},b,N,{gold}"),
        ("", "a{n},N,{gold}"),
        ("w1,w2,Sim1,Sim2", "a{n},b,{gold},{n}"),
        ("w1,w2,score1,score2", "a{n},b,{gold},{n}"),
        ("w1,w2,score,r1,r2", "a{n},b,{gold},{n},{odd}"),
    ],
)
def test_columns_that_are_not_stated_to_be_raters_are_a_question(cli, tmp_path, header, row):
    write(
        tmp_path,
        {"my table.csv": lines([header, *(row.format(n=n, gold=n / 4, odd=n % 2) for n in range(12))])},
    )
    asked = cli("new", "out", "x=my table.csv")
    assert "numbers from 0 to 2.75" in asked.err
    [form] = commands(asked)
    assert form == ["new", "out", "x=my table.csv", "--columns", "WORDS", "GOLD"]
    gold = row.split(",").index("{gold}") + 1
    assert cli(*form[:-2], *([1, 2] if ",b," in row else [1]), gold).status == 0
    assert {pair.replace("\tb", ""): value for pair, value in gold_of(tmp_path / "out", "x").items()} == {
        f"a{n}": n / 4 for n in range(12)
    }


def test_each_table_has_its_own_columns(cli, tmp_path):
    write(
        tmp_path,
        {
            "a.csv": lines(f"a{n},b,{n},9" for n in range(5)),
            "b.csv": lines(f"a{n},b,{-n},{n}" for n in range(5)),
        },
    )
    [form] = commands(cli("new", "out", "a.csv", "b.csv"))
    assert " ".join(form[4:]) == "--columns a=WORDS GOLD --columns b=WORDS GOLD"
    for name, options in (
        ("one", "--columns 1 2 3 --columns 1 2 4"),
        ("two", "--columns 1-3 --columns b=1 2 4"),
    ):
        assert cli("new", name, "a.csv", "b.csv", "--group-by", "none", *options.split()).status == 0
        assert (
            gold_of(tmp_path / name, "a")
            == gold_of(tmp_path / name, "b")
            == {f"a{n}\tb": n for n in range(5)}
        )


def test_columns_can_be_named(ratings):
    found = ratings(FORMS["summary columns"], columns=["w2", "mean"])
    assert (found.items[0], found.gold[0]) == (("dog",), 1.5)
    assert ratings(FORMS["summary columns"], columns="SD").gold[0] == 0.5
    with pytest.raises(lexscore.LexscoreError, match="no single column"):
        ratings(SMALL, columns=[1, 2, "3-9"])


def rated(change, raters=3):
    random = np.random.RandomState(0)
    values = (np.linspace(0, 4, 30)[:, None] + random.normal(0, 0.5, (30, raters))).clip(0, 4).round()
    table = change(values.copy())
    header = ",".join(["w1", "w2", *(f"r{n}" for n in range(raters))])
    return values, lines(
        [header, *(f"a{n},b,{','.join(f'{v:g}' for v in row)}" for n, row in enumerate(table))]
    )


@pytest.mark.parametrize("code", [9, 6, -1, -99, 99])
def test_a_value_off_the_scale_is_a_question(cli, ratings, tmp_path, code):
    values, table = rated(lambda values: np.where(np.arange(90).reshape(30, 3) == 22, code, values))
    write(tmp_path, {"t.csv": table})
    asked = cli("new", "out", "t.csv")
    assert f"t.csv:9: found {code}, apart from the other ratings, which run from 0 to 4" in asked.err
    as_missing, as_rating = commands(asked)
    assert cli(*as_missing).status == cli("new", "other", *as_rating[2:]).status == 0
    assert gold_of(tmp_path / "out", "t")["a7\tb"] == values[7, [0, 2]].mean()
    assert gold_of(tmp_path / "other", "t")["a7\tb"] == pytest.approx((values[7, [0, 2]].sum() + code) / 3)
    with pytest.raises(lexscore.LexscoreError, match=r":9: .* outside the scale of 0 to 4"):
        ratings(table, scale=[0, 4])


def test_a_reversed_rater_is_a_question(cli, tmp_path):
    values, table = rated(lambda values: np.abs([0, 4, 0] - values))
    write(tmp_path, {"t.csv": table})
    asked = cli("new", "out", "t.csv")
    assert "r1 opposes the other raters" in asked.err
    expected = [values.mean(axis=1), values[:, [0, 2]].mean(axis=1), np.abs([0, 4, 0] - values).mean(axis=1)]
    for n, (command, means) in enumerate(zip(commands(asked), expected)):
        assert cli("new", f"out{n}", *command[2:]).status == 0
        assert gold_of(tmp_path / f"out{n}", "t") == pytest.approx(
            {f"a{n}\tb": mean for n, mean in enumerate(means)}
        )


def test_a_row_for_each_rating_without_a_header_is_a_question(cli, tmp_path):
    write(
        tmp_path,
        {"t.csv": lines(f"a{n},b,{who},{n + len(who)}" for who in ("x", "yy", "zzz") for n in range(6))},
    )
    assert cli("new", "out", "t.csv").status == 2
    assert commands(cli("new", "out", "t.csv", "--columns", 1, 2, 4))[0][-2:] == ["--rater", "COLUMN"]
    assert cli("new", "out", "t.csv", "--rater", 3).status == 0
    assert gold_of(tmp_path / "out", "t") == {f"a{n}\tb": n + 2 for n in range(6)}


LAYOUTS = yaml.safe_load((ROOT / "toolkit/lexscore/tables/layouts.yaml").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "code", "words", "gold"),
    [
        ("SimLex-999", "t", ["word1", "word2"], "SimLex999"),
        ("WordSim-353, set 1", "t", ["Word 1", "Word 2"], "Human (mean)"),
        ("WordSim-353, set 2", "t", ["Word 1", "Word 2"], "Human (mean)"),
        ("Multi-SimLex", "t_eng", ["ENG 1", "ENG 2"], "ENG"),
        ("Multi-SimLex", "t_fin", ["FIN 1", "FIN 2"], "FIN"),
        ("DURel or SURel", "t", ["Lexeme"], "LSC"),
        ("word usage graph", "t_graded", ["lemma"], "change_graded"),
        ("NorDiaChange", "t_binary", ["lemma"], "change_binary"),
    ],
)
def test_a_layout_is_known_by_its_header(cli, tmp_path, name, code, words, gold):
    header = next(layout for layout in LAYOUTS if layout["name"].startswith(name))["header"].split("|")

    def cell(title, n):
        is_word = title.lower() in ("word1", "word2", "lexeme", "lemma", "pos") or title[-2:] in (" 1", " 2")
        return (
            f"{title}{n}"
            if is_word
            else n % 2
            if "binary" in title
            else n
            if title == "ID"
            else n / 2 + len(title) / 100
        )

    def table(titles):
        return lines(
            ["\t".join(titles), *("\t".join(str(cell(title, n)) for title in titles) for n in range(8))]
        )

    write(tmp_path, {"t.tsv": table(header), "translation.csv": table(["ID", "FIN 1", "FIN 2"])})
    assert "known by its header" in cli("new", "out", "t.tsv").err
    assert gold_of(tmp_path / "out", code) == {
        "\t".join(cell(w, n) for w in words): cell(gold, n) for n in range(8)
    }
    assert cli("bundle", "out").status == 0


def test_durel_judgments_are_of_unordered_uses_and_0_is_none(ratings):
    rows = ["u1 u2 ann 4", "u2 u1 bo 3.0", "u1 u3 ann 0", "u3 u1 bo 1", "u2 u3 ann 2", "u4 u3 ann 0"]
    found = ratings(
        lines(
            ["identifier1 identifier2 annotator judgment comment lemma", *(f"{row}  w" for row in rows)]
        ).replace(" ", "\t")
    )
    assert dict(zip(found.items, found.gold)) == {("u1", "u2"): 3.5, ("u1", "u3"): 1, ("u2", "u3"): 2}


def test_a_repeated_pair_counts_each_time(cli, case):
    case("repeated-pair")
    assert "0.894086" in cli("score", "en.output.txt", "--ref", "ref").out
    assert "en          13" in cli("new", "out", "en=t.tsv").out


def test_periods_are_not_raters(cli, case):
    case("periods-averaged-as-raters")
    assert "--separate" in cli("new", "out", "ru=t.tsv").err
    assert "Agreement" not in cli("new", "out", "ru=t.tsv", "--separate", 1, "2-4").out
    assert lexscore.score("a.txt", "out/reference_data", dataset="ru_1").scores[
        "ru_1_score"
    ] == pytest.approx(1)


def test_an_unnamed_mean_is_no_rater(cli, case, tmp_path):
    case("unnamed-mean-counted-as-rater")
    assert cli("new", "out", "en=t.txt").status == 2
    assert cli("new", "out", "en=t.txt", "--columns", 1, 2, "4-7").status == 0
    assert round(agreement_of(tmp_path / "out", "en")["Pairwise, Pearson"]["value"], 6) == 0.616808


def test_a_trimmed_mean_beside_the_true_one(cli, case):
    case("trimmed-mean-beside-true-mean")
    told = cli("new", "out", "ja=t.csv").err
    assert "ratings from r1, r2, r3, r4, r5, r6;" in told
    assert "t.csv: mean agrees" in told


def test_gold_of_0_and_1_gets_accuracy(cli, case):
    case("binary-gold-gets-spearman")
    cli("new", "out", "it=t.txt")
    assert round(lexscore.score("a.txt", "out/reference_data").scores["it_accuracy"], 6) == 0.833333


def test_a_table_with_colons(cli, case, tmp_path):
    case("colon-table")
    assert cli("new", "out", "de=t.txt").status == 0
    assert gold_of(tmp_path / "out", "de")["torch\triver"] == 6.23


@pytest.mark.parametrize(
    "content", ["w1,w2,score\nsky,sea,tbd\n" + MEANS, ("sky,sea,\n" + MEANS).replace(",", "\t")]
)
def test_a_first_row_without_a_rating_is_no_header(ratings, content):
    with pytest.raises(lexscore.LexscoreError, match=r"sky.*a header or a row without a rating"):
        ratings(content)


def test_a_rater_who_mostly_gave_a_missing_code_still_counts(ratings):
    content = lines(["w1,w2,r1,r2,r3", *(f"a{n},b{n},{n},{n},{'X' if n else 3}" for n in range(6))])
    assert ratings(content, missing="X").gold.tolist() == [1, 1, 2, 3, 4, 5]
    with pytest.raises(lexscore.LexscoreError, match="--missing"):
        ratings(content)


def test_a_missing_code_with_decimals_is_a_question(ratings):
    content = lines(["w1,w2,r1,r2", *(f"a{n},b{n},{n},{n or -99.9}" for n in range(6))])
    with pytest.raises(lexscore.LexscoreError, match=r"missing='-99\.9'"):
        ratings(content)


def test_a_pair_rated_in_both_orders_is_a_question(cli, tmp_path):
    rows = [f"b{n},a{n},ann,{n}\na{n},b{n},bo,{n + 1}" for n in range(4)]
    write(tmp_path, {"t.csv": lines(["w1,w2,rater,score", *rows])})
    same, _ = commands(cli("new", "same", "t.csv"))
    _, different = commands(cli("new", "different", "t.csv"))
    assert cli(*same).status == cli(*different).status == 0
    assert gold_of(tmp_path / "same", "t") == {f"b{n}\ta{n}": n + 0.5 for n in range(4)}
    assert len(gold_of(tmp_path / "different", "t")) == 8
