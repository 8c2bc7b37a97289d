"""What leaves the organiser's machine depends on nothing that is secret at the time."""

import random
import re
import shutil
from datetime import datetime, timedelta, timezone

import pytest
import yaml

import lexscore
from lexscore.competition.opening import open_competition, with_checked_gold
from lexscore.competition.secrecy import Secrecy, was_published
from tests.support import ROOT, lines, listed, read, scored, spelled, unzipped, write

pytestmark = pytest.mark.usefixtures("no_dry_run")

WITH_RATINGS = "def f(gold, system, ratings): return abs(ratings.mean(1) - system).mean()"


def table(chance, name, count, are_items):
    rows = []
    for n in range(count):
        level = random.Random(n).uniform(1, 3)
        ratings = ",".join(f"{level + chance.uniform(-0.4, 0.4):.3f}" for _ in range(2))
        rows.append(
            f"{name[3:]}{n // 2 if are_items else n},{name}{spelled(n)},{name}{spelled(n)}x,{ratings}"
        )
    return lines(["concept,word1,word2,r1,r2", *rows])


def make(folder, seed):
    chance, are_items = random.Random(seed), seed % 2
    names = [f"{code}-{split}" for split in ("test", "dev", "trial") for code in ("en", "de")]
    write(
        folder,
        {
            "own.py": WITH_RATINGS,
            **{name: table(chance, name, 40 if "test" in name else 12, are_items) for name in names},
        },
    )
    test, dev, trial = ({name[:2]: folder / name for name in names[n : n + 2]} for n in (0, 2, 4))
    options = (
        {"context": ["word1", "word2"], "metric": f"{folder}/own.py:f"}
        if are_items
        else {"cross_lingual": True}
    )
    lexscore.new(
        folder / "t",
        test,
        dev=dev,
        trial=trial,
        group_by="concept",
        scale=[0, 4],
        live=0.4 if seed > 1 else None,
        **options,
    )
    return folder / "t"


def set_dates(folder, current):
    """So that the phase of that number is running."""
    settings, now = yaml.safe_load((folder / "competition.yaml").read_text()), datetime.now(timezone.utc)
    for number, phase in enumerate(settings["phases"]):
        start = now + timedelta(10 * (number - current) - 5)
        phase["start"] = f"{start:%Y-%m-%d %H:%M:%S}"
        if "end" in phase:
            phase["end"] = f"{start + timedelta(10, -1):%Y-%m-%d %H:%M:%S}"
    (folder / "competition.yaml").write_text(yaml.safe_dump(settings))


def edit(folder, name, change):
    path = folder / "reference_data" / name
    if path.exists():
        path.write_text(lines(change(n, line) for n, line in enumerate(path.read_text().splitlines())))


def change_the_secret(folder, chance):
    """Other gold, ratings, groups and hashes for the final test items."""
    live = read(folder).get("reference_data/live.tsv", b"").decode().splitlines()
    task = yaml.safe_load((folder / "reference_data/task.yaml").read_text())
    task["groups"]["test"] += 50
    task["release"] = {"fingerprints": {"test": {"en": f"{chance.getrandbits(60):x}"}}}
    for code in (code for subtask in task["subtasks"] for code in subtask["datasets"]):
        is_final = ["\t".join((code, *item)) not in live for item in listed(folder, code)]

        def with_other_value(n, line, is_final=is_final):
            return "\t".join([*line.split("\t")[:-1], str(chance.random())]) if is_final[n] else line

        edit(folder, f"{code}.test.gold.txt", with_other_value)
        edit(folder, f"{code}.test.ratings.tsv", with_other_value)
        edit(
            folder,
            f"{code}.test.groups.txt",
            lambda n, line, is_final=is_final: int(line) + (chance.randrange(50) if is_final[n] else 7),
        )
    write(folder / "reference_data", {"task.yaml": yaml.safe_dump(task, sort_keys=False)})
    edit(folder, "statistics.json", lambda _, line: line.replace("0.", "0.1"))


def leaving(folder, **options):
    """Every zip that `bundle` writes."""
    return {path.name: path.read_bytes() for path in lexscore.bundle(folder, **options).paths}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("phase", range(4))
def test_no_byte_that_leaves_depends_on_what_is_secret(tmp_path, seed, phase):
    folder = make(tmp_path, seed)
    set_dates(folder, phase)

    def everything():
        return {**leaving(folder), **(leaving(folder, reveal_dev=True) if phase > 1 else {})}

    before = everything()
    change_the_secret(folder, random.Random(seed))
    changed = {name for name, data in everything().items() if data != before[name]}
    assert bool(changed) == (phase == 3)  # After the evaluation, the same edit must show.
    assert not any("dev" in name or "trial" in name for name in changed)


@pytest.mark.parametrize("seed", range(4))
def test_participants_get_no_development_gold_even_with_full_feedback(tmp_path, seed):
    folder = make(tmp_path, seed)
    settings = folder / "competition.yaml"
    settings.write_text(
        settings.read_text().replace("split: dev\n  feedback: scores", "split: dev\n  feedback: full")
    )
    bundle = unzipped(leaving(folder)["t-subtask1-codabench.zip"])
    with_gold = {
        name
        for name, data in bundle.items()
        if name.endswith(".zip")
        and any(".gold." in n or "ratings" in n or "groups" in n for n in unzipped(data))
    }
    expected = {"reference_data_0.zip", "starting_kit_0.zip", "public_data_0.zip", "reference_data_1.zip"}
    assert with_gold == expected | ({"reference_data_2.zip"} if seed > 1 else set())
    assert b"feedback: full" in unzipped(bundle["reference_data_1.zip"])["phase.yaml"]


def secrecy_of(folder):
    competition = with_checked_gold(open_competition(folder))
    return Secrecy(competition), competition


@pytest.mark.parametrize("shared", ["items", "values", "nothing"])
def test_another_folder_with_the_same_items_or_values_is_held_back(tmp_path, shared):
    values = [random.Random(n).random() for n in range(20)]
    for name, word, scale in (
        ("t", "a", 1),
        ("u", "a" if shared == "items" else "b", 1 if shared == "values" else 2),
    ):
        write(tmp_path, {"en.csv": lines(f"{word}{n},{value * scale}" for n, value in enumerate(values))})
        lexscore.new(tmp_path / name / "t", tmp_path / "en.csv")
    other = tmp_path / "u/t/reference_data"
    if shared == "values":
        gold = scored(tmp_path / "t/t", "en").values()
        write(
            other,
            {"en.test.gold.txt": lines(f"{w}\t{v}" for (w,), v in zip(listed(other.parent, "en"), gold))},
        )
    settings = yaml.safe_load((tmp_path / "t/t/competition.yaml").read_text())
    settings["tasks"][1]["reference_data"] = str(other)
    write(tmp_path, {"t/t/competition.yaml": yaml.safe_dump(settings)})
    secrecy, competition = secrecy_of(tmp_path / "t/t")
    is_held = shared != "nothing"
    assert (secrecy.is_blind(competition.phases[1]), not secrecy.uploads(reveal=False)) == (is_held, is_held)


def test_final_gold_stays_until_the_last_phase_that_hides_it_has_ended(cli, tmp_path):
    folder = make(tmp_path, 0)
    settings = folder / "competition.yaml"
    settings.write_text(
        settings.read_text().replace("split: test\n  feedback: scores", "split: test\n  feedback: blind")
    )
    set_dates(folder, 3)
    write(tmp_path, {"fix.csv": f"en-test{spelled(1)},en-test{spelled(1)}x,2\n"})
    assert cli("revise", "t", "en=fix.csv", "--absent", "keep").status == 0
    assert not any("test-revealed" in name for name in read(folder / "dist"))
    assert "has no end" in cli("bundle", "t", "--reveal").err


def test_gold_that_is_secret_again_is_taken_out_of_dist(tmp_path):
    folder = make(tmp_path, 2)
    set_dates(folder, 3)
    assert sorted(leaving(folder, reveal=True)) == [
        "t-released.zip",
        "t-subtask1-test-revealed.zip",
        "t-subtask2-test-revealed.zip",
    ]
    set_dates(folder, 2)
    leaving(folder)
    assert [name for name in read(folder / "dist") if "-test-" in name or "released" in name] == [
        "t-subtask1-test-live.zip",
        "t-subtask2-test-live.zip",
    ]


def test_a_live_part_follows_the_links_between_groups(tmp_path):
    """Concepts 2n and 2n + 1 give the same cross-lingual pair, so they stand or fall together."""
    for code in ("en", "de"):
        rows = (
            f"{n},{code}{n // 2 if code == 'en' else n}a,{code}{n if code == 'en' else n // 2}b,{n % 7 / 2}"
            for n in range(60)
        )
        write(tmp_path, {f"{code}.csv": lines(["concept,word1,word2,score", *rows])})
    lexscore.new(
        tmp_path / "t",
        [tmp_path / "en.csv", tmp_path / "de.csv"],
        group_by="concept",
        scale=[0, 4],
        cross_lingual=True,
        live=0.5,
    )
    live = [line.split("\t") for line in read(tmp_path)["t/reference_data/live.tsv"].decode().splitlines()]
    concepts = {int(second[2:-1]) for code, _, second in live if code == "en"}
    assert concepts == {n ^ 1 for n in concepts}


def test_a_platforms_settings_count_only_the_gold_that_it_holds(tmp_path):
    folder = make(tmp_path, 2)
    set_dates(folder, 2)
    secrecy, competition = secrecy_of(folder)
    for subtask in competition.task.subtasks:
        files = secrecy.for_platform(competition.evaluation, subtask)
        assert yaml.safe_load(files["phase.yaml"])["subtask"] == subtask.number
        task = yaml.safe_load(files["task.yaml"])
        assert (list(task["groups"]), "release" in task) == (["test"], False)
        scored_in = {
            code: entry.get("scored") for s in task["subtasks"] for code, entry in s["datasets"].items()
        }
        assert {code for code in scored_in if scored_in[code]} == {d.code for d in subtask.datasets}
        assert "release" not in yaml.safe_load(secrecy.for_kit(competition.evaluation, subtask)["task.yaml"])


@pytest.mark.parametrize("split", ["trial", "dev"])
def test_public_gold_on_a_test_item_is_refused(tmp_path, split):
    folder = make(tmp_path, 0)
    first = (folder / "reference_data/en.test.data.txt").read_text().splitlines()[0]
    edit(folder, f"en.{split}.data.txt", lambda n, line: line if n else first)
    with pytest.raises(
        lexscore.LexscoreError, match=f"{split} gold is public, but these are test"
    ) as refusal:
        lexscore.bundle(folder)
    assert "test gold is public" not in str(refusal.value)


def test_only_a_built_in_tasks_official_gold_is_revealed_early(tmp_path):
    folder = make(tmp_path, 0)
    set_dates(folder, 2)
    assert not any("test" in name for name in secrecy_of(folder)[0].uploads(reveal=True))
    demo, _ = secrecy_of(demo_competition(tmp_path))
    assert not any("test" in name for name in demo.uploads(reveal=False))
    assert any("test-revealed" in name for name in demo.uploads(reveal=True))
    assert demo.release() == {}


def demo_competition(tmp_path):
    folder = write(tmp_path / "demo", {"competition.yaml": (ROOT / "competition.yaml").read_bytes()})
    for name in ("pages", "reference_data/demo", "scoring_program"):
        shutil.copytree(ROOT / name, folder / name)
    set_dates(folder, 1)
    return folder


def test_a_release_has_its_statistics_and_numbers_its_raters_from_one(tmp_path):
    folder = make(tmp_path, 0)
    set_dates(folder, 3)
    [files] = secrecy_of(folder)[0].release().values()
    assert "statistics.json" in files
    assert b"was corrected" not in files["README.md"]
    [single] = [data for name, data in files.items() if re.fullmatch(r"tables/en\.test\.\w+\.tsv", name)]
    assert {row.split("\t")[-2] for row in single.decode().splitlines()[1:]} == {"1", "2"}


@pytest.mark.parametrize(("phase", "name"), [(3, "t-released.zip"), (2, "t-released.zip"), (3, "other.zip")])
def test_test_gold_may_be_offered_only_as_its_release_after_the_deadline(tmp_path, phase, name):
    folder = make(tmp_path, 0)
    set_dates(folder, 3)
    write(folder, {name: leaving(folder, reveal=True)["t-released.zip"]})
    set_dates(folder, phase)
    settings = yaml.safe_load((folder / "competition.yaml").read_text())
    settings["phases"][-1]["public_data"] = name
    write(folder, {"competition.yaml": yaml.safe_dump(settings)})
    if (phase, name) == (3, "t-released.zip"):
        bundle = unzipped(leaving(folder)["t-subtask1-codabench.zip"])
        assert name in unzipped(bundle["public_data_3.zip"])
    else:
        with pytest.raises(lexscore.LexscoreError, match="holds the secret test gold"):
            leaving(folder)


def test_an_offered_release_frees_no_other_gold_and_is_built_anew_in_place(cli, tmp_path):
    folder, other = make(tmp_path, 0), make(tmp_path / "second", 0)
    change_the_secret(other, random.Random(1))
    set_dates(folder, 3)
    leaving(folder, reveal=True)
    settings = yaml.safe_load((folder / "competition.yaml").read_text())
    settings["phases"][-1]["public_data"] = "dist/t-released.zip"
    write(
        tmp_path,
        {"t/competition.yaml": yaml.safe_dump(settings), "fix.csv": "en-testaab,en-testaabx,2.125\n"},
    )
    assert "offer t-released.zip with the earlier" in cli("revise", "t", "en=fix.csv", "--absent", "keep").out
    assert b"2.125" in unzipped(leaving(folder, reveal=True)["t-released.zip"])["en.test.gold.txt"]
    settings["tasks"][-1]["reference_data"] = str(other / "reference_data")
    settings["phases"][-1]["starting_kit"] = str(other / "reference_data/en.test.gold.txt")
    write(folder, {"competition.yaml": yaml.safe_dump(settings)})
    assert "en.test.gold.txt holds the secret test gold" in cli("bundle", "t").err


def with_feedback(folder, *feedback):
    settings = yaml.safe_load((folder / "competition.yaml").read_text())
    for task, shown in zip(settings["tasks"], feedback):
        task["feedback"] = shown
    write(folder, {"competition.yaml": yaml.safe_dump(settings)})
    return secrecy_of(folder)


def feedback_in(files):
    return yaml.safe_load(files["phase.yaml"])["feedback"]


@pytest.mark.parametrize(("before", "after"), [("full", "scores"), ("scores", "full")])
def test_revealed_gold_has_the_feedback_of_the_phase_that_shows_it(tmp_path, before, after):
    folder = make(tmp_path, 0)
    set_dates(folder, 3)
    secrecy, _ = with_feedback(folder, before, before, "blind", after)
    assert {feedback_in(files) for files in secrecy.uploads(reveal=True).values()} == {after}


def test_a_second_blind_phase_changes_nothing_for_the_first(tmp_path):
    folder = make(tmp_path, 2)
    set_dates(folder, 1)
    secrecy, competition = with_feedback(folder, "full", "blind", "live", "scores")
    kits = [secrecy.for_kit(phase, competition.task.subtasks[0]) for phase in competition.phases]
    assert list(map(feedback_in, kits)) == ["full", "blind", "blind", "blind"]
    assert "t-subtask1-test-live.zip" in secrecy.uploads(reveal=False)


def test_an_earlier_phase_on_secret_gold_is_a_fault_and_not_held_back(tmp_path):
    folder = make(tmp_path, 0)
    set_dates(folder, 1)
    _, competition = with_feedback(folder, "full", "scores", "scores", "blind")
    assert "shows scores on the gold of phases[3]" in str(competition.settings.problems)


def test_the_same_labels_in_another_split_are_no_copy_of_the_gold(tmp_path):
    write(
        tmp_path,
        {f"{split}.csv": lines(f"{split}{n},{n % 2}" for n in range(6)) for split in ("test", "dev")},
    )
    lexscore.new(tmp_path / "t", {"en": tmp_path / "test.csv"}, dev={"en": tmp_path / "dev.csv"})
    for split in ("test", "dev"):
        words = listed(tmp_path / "t", "en", split)
        gold = lines(f"{word}\t{label}" for (word,), label in zip(words, "011010"))
        write(tmp_path / "t/reference_data", {f"en.{split}.gold.txt": gold})
    assert secrecy_of(tmp_path / "t")[1].settings.problems == []


def test_official_gold_is_known_in_part_and_a_revised_task_goes_with_its_gold(data, tmp_path):
    folder = demo_competition(tmp_path)
    source = shutil.copytree(data / "semeval2017/SemEval17-Task2", folder / "reference_data/semeval2017")
    secrecy, competition = secrecy_of(folder)
    whole, subtask = competition.evaluation.gold.whole, competition.task.subtasks[0]
    assert was_published(whole.only(subtask.datasets[:1]))
    assert "task.yaml" not in secrecy.for_platform(competition.evaluation, subtask)

    # A test item that the official trial data has too is no fault of the organiser's.
    trial_pair = "\t".join(competition.phases[0].public.lists["en"][0])
    [listing] = source.rglob("en.test.data.txt")
    listing.write_text(lines([trial_pair, *listing.read_text().splitlines()[1:]]))
    write(tmp_path, {"fix.tsv": f"{trial_pair}\t1.234\n"})
    lexscore.revise(folder, {"en": tmp_path / "fix.tsv"}, absent="keep")
    secrecy, competition = secrecy_of(folder)
    assert not was_published(competition.evaluation.gold.whole)
    assert "task.yaml" in secrecy.for_platform(competition.evaluation, subtask)


def test_of_two_development_sets_the_first_is_released(tmp_path):
    folder, other = make(tmp_path, 0), make(tmp_path / "second", 0)
    edit(other, "en.dev.gold.txt", lambda n, _: n / 4)
    set_dates(folder, 2)
    settings = yaml.safe_load((folder / "competition.yaml").read_text())
    settings["tasks"][0].update(split="dev", feedback="scores", reference_data=str(other / "reference_data"))
    write(folder, {"competition.yaml": yaml.safe_dump(settings)})
    [files] = secrecy_of(folder)[0].development_release().values()
    assert list(map(float, files["en.dev.gold.txt"].split())) == [n / 4 for n in range(12)]
