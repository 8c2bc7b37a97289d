"""Groups: in intervals, in the live split, and in cross-lingual datasets."""

import itertools
import random
import re

import numpy as np
import pytest

import lexscore
from lexscore.competition.bundle.dry_run import Rehearsal
from tests.support import LANGUAGES, commands, harmonic, lines, listed, read, scored, unzipped, write, zipped

TABLES = [f"{code}={code}.tsv" for code in ("en", "de", "tr")]


def live_items(folder):
    rows = (folder / "reference_data" / "live.tsv").read_text(encoding="utf-8").splitlines()
    return {(code, tuple(item)) for code, *item in (row.split("\t") for row in rows)}


def test_translations_are_resampled_together_on_the_platform_too(cli, case, evaluate, tmp_path):
    case("translations")
    by_row, _, _ = commands(cli("new", "t", *TABLES))
    assert cli(*by_row).status == 0
    result = lexscore.score("run", "t")
    assert result.subtasks[1].global_score[1:] == pytest.approx((0.68, 0.835), abs=0.015)
    assert result.subtasks[1].global_score == pytest.approx(result.datasets["en"].score)
    _, low, high = result.subtasks[1].global_score
    assert (
        f"{low:.3f} to {high:.3f})"
        in evaluate(read(tmp_path / "run"), read(tmp_path / "t/reference_data")).page
    )
    assert cli("new", "apart", *TABLES, "--group-by", "none").status == 0
    assert lexscore.score("run", "apart").subtasks[1].global_score[1:] == pytest.approx(
        (0.718, 0.808), abs=0.001
    )


def test_rows_cannot_be_groups_if_a_language_lacks_one(cli, case, tmp_path):
    case("translation-lacks-a-row")
    assert len(commands(cli("new", "t", *TABLES[:2], "--live", 0.3))) == 3
    assert "en 100, de 99" in cli("new", "t", *TABLES[:2], "--live", 0.3, "--group-by", "row").err
    for code in ("en", "de"):
        header, *rows = (tmp_path / f"{code}.tsv").read_text().splitlines()
        write(
            tmp_path, {f"{code}.tsv": lines([f"concept\t{header}", *(f"{row[2:4]}\t{row}" for row in rows)])}
        )
    assert cli("new", "t", *TABLES[:2], "--live", 0.3, "--group-by", "concept").status == 0
    live = {
        code: {item[0][2:] for own, item in live_items(tmp_path / "t") if own == code}
        for code in ("en", "de")
    }
    assert live["de"] == live["en"] & {first[2:] for first, _ in listed(tmp_path / "t", "de")}


def test_the_live_split_cannot_be_repeated(cli, case, tmp_path):
    case("translations")
    for name in "ab":
        cli("new", name, "en.tsv", "--live", 0.3)
    assert live_items(tmp_path / "a") != live_items(tmp_path / "b")


def concept_tables(chance, codes, concepts=40):
    """Shuffled, and each without a few concepts. A word ends in its concept's number."""
    truth = [chance.uniform(0, 4) for _ in range(concepts)]
    files = {}
    for code in codes:
        kept = chance.sample(range(concepts), concepts - chance.randrange(6))
        rows = (f"{n},{code}a_{n},{code}b_{n},{min(4, abs(chance.gauss(truth[n], 0.5))):.4f}" for n in kept)
        files[f"{code}.csv"] = lines(["concept,word1,word2,score", *rows])
    return files


@pytest.mark.parametrize("seed", range(4))
def test_no_group_is_on_both_sides_and_no_built_file_depends_on_final_gold(cli, no_dry_run, tmp_path, seed):
    chance = random.Random(seed)
    codes = chance.sample(LANGUAGES, 2 + seed % 2)
    write(tmp_path, concept_tables(chance, codes))
    options = ["--group-by", "concept", "--cross-lingual", "--scale", 0, 4, "--live", 0.4]
    assert cli("new", "t", *(f"{code}.csv" for code in codes), *options).status == 0
    folder = tmp_path / "t"
    live, datasets = live_items(folder), [*codes, *map("-".join, itertools.combinations(codes, 2))]
    sides = {
        (word.split("_")[1], (c, item) in live)
        for c in datasets
        for item in scored(folder, c)
        for word in item
    }
    assert len(sides) == len(dict(sides)) > 30

    assert cli("bundle", "t", "--out", "first").status == 0
    for code in datasets:
        gold = {
            item: value if (code, item) in live else chance.random()
            for item, value in scored(folder, code).items()
        }
        write(
            folder,
            {f"reference_data/{code}.test.gold.txt": lines(f"{a}\t{b}\t{v}" for (a, b), v in gold.items())},
        )
    assert cli("bundle", "t", "--out", "second").status == 0
    assert read(tmp_path / "first") == read(tmp_path / "second")


def test_a_group_file_gives_away_no_filler_and_no_final_item(cli, tmp_path):
    write(tmp_path, concept_tables(random.Random(0), ["en", "de"]))
    cli("new", "t", "en.csv", "de.csv", "--group-by", "concept", "--fillers", 50, "--live", 0.3)
    cli("bundle", "t")
    rehearsal = Rehearsal(read(tmp_path / "t/dist")["t-subtask1-codabench.zip"], "codabench")
    inner = {name: unzipped(data) for name, data in rehearsal.files.items() if name.endswith(".zip")}
    assert [name for name, files in inner.items() if any("groups" in own for own in files)] == [
        "reference_data_0.zip"
    ]
    groups = inner["reference_data_0.zip"]["en.test.groups.txt"].split()
    with_group = {("en", item) for item, group in zip(listed(tmp_path / "t", "en"), groups) if group != b"0"}
    assert with_group == {entry for entry in live_items(tmp_path / "t") if entry[0] == "en"}


def test_equal_systems_with_errors_shared_across_languages_rarely_differ(cli, tmp_path):
    """Each system has its own error on each concept. benchmarks/groups.py measures the rate more exactly."""
    generator = np.random.RandomState(0)
    truth = generator.uniform(0, 4, 150).round(3)
    write(
        tmp_path,
        {f"{c}.csv": lines(f"{c}a_{n},{c}b_{n},{v}" for n, v in enumerate(truth)) for c in LANGUAGES[:3]},
    )
    cli("new", "t", *(f"{c}.csv" for c in LANGUAGES[:3]), "--group-by", "row", "--metric", "pearson")
    concepts = {c: [int(a.split("_")[1]) for a, _ in listed(tmp_path / "t", c)] for c in LANGUAGES[:3]}
    runs = {}
    for number in range(120):
        belief = truth + generator.normal(0, 1, 150)
        runs[number] = {code: belief[own] + generator.normal(0, 0.3, 150) for code, own in concepts.items()}
    p = [pair.p for pair in lexscore.rank(runs, "t").rankings["subtask1_global"].pairs]
    assert 0.02 < np.mean(np.array(p) <= 0.05) < 0.08


def official(data, code, split="test"):
    root = data / "semeval2017" / "SemEval17-Task2"
    pairs, gold = (
        next(root.rglob(f"{code}.{split}.{kind}.txt")).read_text(encoding="utf-8")
        for kind in ("data", "gold")
    )
    return [tuple(map(str.strip, line.split("\t"))) for line in pairs.splitlines()], list(
        map(float, gold.split())
    )


def write_official(data, folder, codes, split="test"):
    for code in codes:
        rows = (f"{a}\t{b}\t{value}" for (a, b), value in zip(*official(data, code, split)))
        write(folder, {f"{code}.{split}.tsv": lines(rows)})
    return [f"{code}={code}.{split}.tsv" for code in codes]


def test_five_official_tables_give_the_ten_official_sets_and_scores(cli, data, tmp_path):
    tables, trial = (write_official(data, tmp_path, LANGUAGES, split) for split in ("test", "trial"))
    options = ["--group-by", "row", "--cross-lingual", "--scale", 0, 4, "--best", 4, 6]
    told = cli("new", "t", *tables, "--trial", *trial, *options).err
    assert "en-de, es-fa: 914 test pairs. It lost 43 rows" in told
    assert re.search(r"en-it[-, a-z]*: 36 trial pairs", told)
    crossed = list(map("-".join, itertools.combinations(LANGUAGES, 2)))
    for code in crossed:
        assert scored(tmp_path / "t", code) == pytest.approx(dict(zip(*official(data, code))), abs=0.00501)

    for folder in (data / "semeval2017" / "runs").iterdir():
        answers = {path.name.split(".")[0]: np.loadtxt(path) for path in folder.iterdir()}
        keyed = {code: list(zip(official(data, code)[0], values)) for code, values in answers.items()}
        own, built_in = (
            lexscore.score(keyed, "t"),
            lexscore.score(folder, data / "semeval2017" / "SemEval17-Task2"),
        )
        for number, part in built_in.subtasks.items():
            if part.global_score:
                value, low, high = own.subtasks[number].global_score
                assert value == pytest.approx(part.global_score.value, abs=0.001)
                assert high - low == pytest.approx(part.global_score.high - part.global_score.low, rel=0.15)


def test_fifteen_official_tables_get_a_live_part_of_whole_rows(cli, data, tmp_path):
    crossed = list(itertools.combinations(LANGUAGES, 2))
    tables = write_official(data, tmp_path, [*LANGUAGES, *map("-".join, crossed)])
    assert cli("new", "t", *tables, "--group-by", "row", "--live", 0.3).status == 0
    live, rows = live_items(tmp_path / "t"), {code: official(data, code)[0] for code in LANGUAGES}
    for first, second in crossed:
        pairs = set(official(data, f"{first}-{second}")[0])
        for a, b in zip(rows[first], rows[second]):
            own = [
                (first, a),
                (second, b),
                *((f"{first}-{second}", p) for p in {(a[0], b[1]), (a[1], b[0])} & pairs),
            ]
            assert len({entry in live for entry in own}) == 1
    assert len([entry for entry in live if entry[0] == "en"]) == pytest.approx(150, abs=5)


@pytest.mark.slow
def test_one_export_in_three_languages_becomes_four_phases(cli, tmp_path):
    generator, rows = np.random.RandomState(0), []
    for n, code, rater in itertools.product(range(60), LANGUAGES[:3], range(4)):
        rating = 0 if rater == 3 else np.clip(round(n % 5 + generator.normal(0, 0.4)), 0, 4)
        split, status = ["trial", "dev", "test", "test"][n // 15], "rejected" if rater == 3 else "approved"
        rows.append(f"{code}{rater},{status},{code},{split},c{n},{code}a{n},{code}b{n},{rating}")
    write(tmp_path, {"x.csv": lines(["participant,status,language,split,concept,word1,word2,rating", *rows])})
    command = [
        "new",
        "t",
        "en=x.csv",
        "de=x.csv",
        "es=x.csv",
        "--trial",
        "x.csv",
        "--dev",
        "x.csv",
        "--drop",
        "status=rejected",
        "--live",
        "0.4",
    ]
    for name, values in (("language", LANGUAGES[:3]), ("split", ["trial", "dev", "test"])):
        command += [word for value in values for word in ("--keep", f"{value}={name}={value}")]
    asked = cli(*command, "--cross-lingual")
    assert ("--group-by COLUMN" in asked.err, "--scale LOW HIGH" in asked.err) == (True, True)
    assert cli(*command, "--cross-lingual", "--group-by", "concept", "--scale", 0, 4).status == 0
    assert [len(scored(tmp_path / "t", "de", split)) for split in ("trial", "dev", "test")] == [15, 15, 30]
    assert cli("bundle", "t").status == 0

    rehearsal = Rehearsal(read(tmp_path / "t/dist")["t-subtask2-codabench.zip"], "codabench")
    assert [phase["name"] for phase in rehearsal.phases] == [
        "Practice",
        "Development",
        "Evaluation",
        "Post-evaluation",
    ]
    assert not [
        name for name in unzipped(rehearsal.files[rehearsal.phases[1]["starting_kit"]]) if ".gold." in name
    ]
    gold = list(scored(tmp_path / "t", "en-de", "dev").values())
    scores = rehearsal.submit(1, zipped({"en-de.output.txt": lines(np.exp(gold))})).scores
    assert scores["en_de_score"] == pytest.approx(harmonic(gold, np.exp(gold)), abs=1e-6)


def test_no_group_is_in_two_splits(cli, tmp_path):
    def table(concepts, stem):
        return lines(["concept,word1,word2,score", *(f"{n},{stem}a{n},{stem}b{n},{n}" for n in concepts)])

    files = {
        "en.csv": table(range(10), "en"),
        "de.csv": table(range(10), "de"),
        "de2.csv": table(range(8, 20), "new"),
    }
    write(
        tmp_path, {**files, "en2.csv": table(range(8, 20), "other").replace("othera12,otherb12", "enb1,ena1")}
    )
    assert (
        cli("new", "t", "en.csv", "de.csv", "--dev", "en2.csv", "de2.csv", "--group-by", "concept").status
        == 0
    )
    for code in ("en", "de"):
        assert sorted(scored(tmp_path / "t", code, "dev").values()) == [10, 11, *range(13, 20)]
