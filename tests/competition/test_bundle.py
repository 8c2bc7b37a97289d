import gzip
import shutil

import pytest
import yaml

from lexscore.competition.bundle import build_bundles
from lexscore.competition.bundle.contents import read_contents
from lexscore.competition.bundle.dry_run import Rehearsal
from lexscore.competition.opening import open_competition
from tests.support import (
    DEMO,
    PROGRAM,
    ROOT,
    SAMPLES,
    demo_gold,
    demo_pairs,
    harmonic,
    lines,
    noisy,
    noisy_files,
    python,
    read,
    unzipped,
    write,
    zipped,
)

BUNDLES = [(subtask, platform) for subtask in (1, 2) for platform in ("codabench", "codalab")]
PRACTICE, EVALUATION, AFTER = 0, 1, 2
WRITES = """
import pathlib, sys
out = pathlib.Path(sys.argv[2])
(out / "html").mkdir()
for name in ("scores.txt", "scores.html", "html/scores.html"):
    (out / name).write_text("{}")
"""
FUTURE = [
    ("'2017-01-31 08:59:59'", "'2999-01-31 08:59:59'"),
    ("'2017-01-31 09:00:00'", "'2999-01-31 09:00:00'"),
]


def copy_competition(folder, edits=()):
    text = (ROOT / "competition.yaml").read_text(encoding="utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    shutil.copytree(ROOT / "pages", folder / "pages")
    shutil.copytree(DEMO, folder / "reference_data" / "demo")
    shutil.copytree(PROGRAM, folder / "scoring_program", ignore=shutil.ignore_patterns("__pycache__"))
    return write(folder, {"competition.yaml": text}) / "competition.yaml"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_bundles(
        read_contents(open_competition(copy_competition(tmp_path_factory.mktemp("competition"))))
    )[0]


@pytest.mark.slow
@pytest.mark.parametrize(("subtask", "platform"), BUNDLES)
def test_four_kinds_of_submission_through_each_bundle(built, subtask, platform):
    rehearsal = Rehearsal(built[f"demo-subtask{subtask}-{platform}.zip"], platform)
    rank_key, code = f"subtask{subtask}_rank_key", ["en", "de-es"][subtask - 1]
    everything = zipped(read(SAMPLES / "full" / "run"))
    expected = yaml.safe_load((SAMPLES / "full" / "expected" / "scores.txt").read_text())

    full = rehearsal.submit(AFTER, everything)
    assert {key: full.scores[key] for key in rehearsal.columns} == {
        key: expected[key] for key in rehearsal.columns
    }
    assert "<h1>Scored" in full.page

    partial = rehearsal.submit(AFTER, zipped({"inner.zip": zipped(noisy_files([code]))}))
    score = partial.scores[f"{code.replace('-', '_')}_score"]
    assert score == pytest.approx(harmonic(demo_gold(code), noisy(code)), abs=1e-6)
    assert (partial.scores[rank_key], len(partial.scores)) == (-2, 4)

    broken = rehearsal.submit(EVALUATION, zipped({f"{code}.output.txt": "OOV\n"}))
    assert (broken.status, broken.scores) == (1, {})
    assert "OOV" in broken.stderr
    assert "OOV" in broken.page

    blind = rehearsal.submit(EVALUATION, everything)
    assert (blind.status, blind.scores) == (0, {rank_key: -2})
    assert "Valid submission" in blind.page


@pytest.mark.slow
def test_a_second_build_has_the_same_bytes(built, cli, tmp_path):
    copy_competition(tmp_path)
    assert cli("bundle").status == 0
    assert {name: data for name, data in read(tmp_path / "dist").items() if "revealed" not in name} == built
    assert len(built) == 5
    assert {"metadata", "evaluate.py"} < set(unzipped(built["scoring_program.zip"]))


@pytest.mark.parametrize(("subtask", "platform"), BUNDLES)
def test_a_demo_bundle_says_so(built, subtask, platform):
    files = unzipped(built[f"demo-subtask{subtask}-{platform}.zip"])
    assert next(iter(files)) == "competition.yaml"
    assert yaml.safe_load(files["competition.yaml"])["title"].startswith("DEMO")
    pages = [content for name, content in files.items() if name.endswith((".md", ".html"))]
    assert len(pages) == 4
    assert all(b"gold is public" in page for page in pages)


def test_each_platform_gets_its_own_format(tmp_path):
    valid = "version: 2\ncontact_email: a.b+c@mail.example.org\nqueue: 123e4567-e89b-12d3-a456-426614174000"
    path = copy_competition(tmp_path, [("version: 2", valid)])
    write(tmp_path, {"pages/data.md": "| Split | Pairs |\n|---|---|\n| Test | 40 |\n"})
    built = build_bundles(read_contents(open_competition(path)))[0]
    codabench = yaml.safe_load(unzipped(built["demo-subtask2-codabench.zip"])["competition.yaml"])
    assert [board["key"] for board in codabench["leaderboards"]] == ["subtask2"]
    assert codabench["phases"][EVALUATION]["end"] == "2017-01-31 08:59:59"
    files = unzipped(built["demo-subtask2-codalab.zip"])
    codalab = yaml.safe_load(files["competition.yaml"])
    assert "version" not in codalab
    assert codalab["phases"][2]["max_submissions"] == 2
    assert codalab["leaderboard"]["columns"]["subtask2_rank_key"]["selection_default"] == 1
    assert b"<table>" in files[codalab["html"]["data"]]


def test_a_kit_checks_runs_by_itself_and_holds_only_trial_gold(built, tmp_path):
    files = unzipped(built["demo-subtask2-codabench.zip"])
    for index, phase in enumerate(yaml.safe_load(files["competition.yaml"])["phases"]):
        kit, public = unzipped(files[phase["starting_kit"]]), unzipped(files[phase["public_data"]])
        gold = [name for name in [*kit, *public] if ".gold." in name]
        assert all(".trial." in name for name in gold)
        assert bool(gold) == (index == PRACTICE)
        folder = write(tmp_path / str(index), kit)
        done = python("-m", "lexscore", "check", "sample_submission.zip", cwd=folder, path="")
        assert done.stdout.startswith("The run is valid.")


@pytest.mark.slow
def test_the_official_data_is_used_once_installed(cli, data, tmp_path):
    copy_competition(tmp_path)
    cli("data", "semeval2017", "--from", data / "semeval2017" / "SemEval17-Task2")
    assert cli("bundle").status == 0
    rehearsal = Rehearsal((tmp_path / "dist" / "semeval2017-subtask2-codalab.zip").read_bytes(), "codalab")
    outcome = rehearsal.submit(AFTER, zipped(read(data / "semeval2017" / "runs" / "minilm-multilingual")))
    assert outcome.scores["subtask2_global"] == 0.553132
    assert "official:yes" in outcome.page
    assert "lines were resampled" not in outcome.page
    copy_competition(tmp_path / "future", FUTURE)
    shutil.copytree(tmp_path / "reference_data/semeval2017", tmp_path / "future/reference_data/semeval2017")
    assert "This is a rehearsal" in cli("bundle", "future").err
    assert (
        b"rehearsal"
        in unzipped(read(tmp_path / "future/dist")["semeval2017-subtask1-codabench.zip"])["overview.md"]
    )


EDITS = [
    ("version: 2", "version: 1", "version"),
    ("title: SemEval-2017 Task 2\n", "", "title"),
    ("title: SemEval-2017 Task 2", "title: " + "long " * 20, "title"),
    ("registration_auto_approve", "registration_autoapprove", "registration_autoapprove"),
    ("image: pages/logo.png", "image: pages/data.md", "image"),
    ("terms: pages/terms.md", "terms: pages/absent.md", "terms"),
    ("pages/data.md", "empty/data.md", "pages[2].file"),
    ("pages/data.md", "prices/data.md", "pages[2].file"),
    ("  - {title: Data, file: pages/data.md}\n", "", "pages"),
    (":py312", ":latest", "docker_image"),
    ("docker_image: codalab/codalab-legacy:py312\n", "", "docker_image"),
    ("enable_detailed_results: true\n", "", "enable_detailed_results"),
    *(
        ("version: 2", f"version: 2\ncontact_email: {text}", "contact_email")
        for text in ("see the forum", "a@example", "A <a@example.org>")
    ),
    ("version: 2", "version: 2\nqueue: my-queue", "queue"),
    ("feedback: blind", "feedback: live", "tasks[1].feedback"),
    ("feedback: blind", "feedback: hidden", "tasks[1].feedback"),
    ("    feedback: blind\n", "", "tasks[1].feedback"),
    ("index: 1\n    name: Test", "index: 0\n    name: Test", "tasks[1].index"),
    ("scoring_program: scoring_program", "scoring_program: pages", "tasks[0].scoring_program"),
    ("reference_data: reference_data/semeval2017", "reference_data: pages", "tasks[0].reference_data"),
    ("'2017-01-09 00:00:00'", "2017-01-09 00:00:00", "phases[1].start"),
    ("'2017-01-31 08:59:59'", "'2017-01-30 23:59:59-09:00'", "phases[1].end"),
    ("'2017-01-31 08:59:59'", "'2017-01-01 00:00:00'", "phases[1].end"),
    ("    end: '2017-01-31 08:59:59'\n", "", "phases[1].end"),
    ("'2017-01-31 09:00:00'", "'2017-01-31 08:59:59'", "phases[2].start"),
    ("'2017-01-31 09:00:00'", "'2017-03-01 00:00:00'", "phases[2].start"),
    ("index: 1\n    name: Eval", "index: 5\n    name: Eval", "phases[1].index"),
    ("tasks: [1]", "tasks: [1, 2]", "phases[1].tasks"),
    ("tasks: [1]", "tasks: [7]", "phases[1].tasks"),
    ("max_submissions: 2", "max_submission: 2", "phases[1].max_submission"),
    ("    max_submissions_per_day: 100\n", "", "phases[0].max_submissions_per_day"),
    ("tasks: [2]", "tasks: [2]\n    hide_output: true", "phases[2].hide_output"),
    ("key: subtask2\n", "key: subtask1\n", "leaderboards[1].key"),
    ("title: Monolingual", "title: Monolingual\n    hidden: true", "leaderboards[0].hidden"),
    ("Force_Latest_Multiple", "Force_Best", "leaderboards[0].submission_rule"),
    ("primary_index: 6", "primary_index: 9", "leaderboards[0].primary_index"),
    ("primary_index: 6", "primary_index: 0", "leaderboards[0].primary_index"),
    (", hidden: true}", "}", "leaderboards[0].columns[6].hidden"),
    ("index: 5, key: fa", "index: 8, key: fa", "leaderboards[0].columns[6].index"),
    ("index: 5, key: fa", "index: 4, key: fa", "leaderboards[0].columns[5].index"),
    ("key: en_score", "key: EN_score", "leaderboards[0].columns[1].key"),
    ("key: de_score", "key: en_score", "leaderboards[0].columns[2].key"),
    ("key: en_score", "key: de_es_score", "leaderboards[0].columns[1].key"),
    ("key: de_es_score", "key: de-es_score", "leaderboards[1].columns[1].key"),
    ("title: English", "title: " + "e" * 37, "leaderboards[0].columns[1].title"),
    ("title: Global", "title: Global, computation: avg", "leaderboards[0].columns[0].computation"),
    ("sorting: desc", "sorting: asc", "leaderboards[0].columns[0].sorting"),
    ("precision: 4", "precision: 11", "leaderboards[0].columns[0].precision"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new", "key"), EDITS)
def test_a_harmful_edit_is_refused_by_its_key(cli, tmp_path, old, new, key):
    copy_competition(tmp_path, [(old, new)])
    write(tmp_path, {"empty/data.md": "\n", "prices/data.md": "Win $100 or $50"})
    outcome = cli("bundle")
    assert outcome.status == 2
    assert f"competition.yaml: {key}: " in outcome.err
    assert not (tmp_path / "dist").exists()


def test_all_problems_come_at_once(cli, tmp_path):
    copy_competition(
        tmp_path, [(":py312", ""), ("version: 2", "version: 1"), ("sorting: desc", "sorting: asc")]
    )
    assert len(cli("bundle").err.splitlines()) == 1 + 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "phrase"),
    [
        ("reference_data/demo/test/it.test.gold.txt", lines([2] * 40), "constant"),
        ("reference_data/demo/test/it.test.gold.txt", lines(range(40)), "follows the order of the test gold"),
        ("reference_data/demo/test/it.test.gold.txt", None, "list of it is missing"),
        ("reference_data/demo/test/it.test.data.txt", None, "list of it is missing"),
        (
            "scoring_program/metadata",
            "command: python3 $program/evaluate.py $input $output\nby: me",
            "by: unknown",
        ),
        ("scoring_program/evaluate.py", "raise SystemExit('it broke')", "it broke"),
        ("scoring_program/evaluate.py", WRITES.format("subtask1_rank_key:-2"), "no readable scores"),
        (
            "scoring_program/evaluate.py",
            WRITES.format("subtask1_rank_key: 0.5"),
            "although the phase is blind",
        ),
        ("scoring_program/evaluate.py", WRITES.format("subtask1_rank_key: -2"), "did not write the columns"),
    ],
)
def test_bad_data_or_a_bad_program_is_refused(cli, tmp_path, name, content, phrase):
    copy_competition(tmp_path)
    if content is None:
        (tmp_path / name).unlink()
    else:
        write(tmp_path, {name: content})
    outcome = cli("bundle")
    assert outcome.status == 2
    assert phrase in outcome.err
    assert not (tmp_path / "dist").exists()


def test_no_scores_on_the_gold_of_a_running_blind_phase_even_from_a_copy(cli, tmp_path):
    scored = "semeval2017\n    split: test\n    feedback: scores"
    copy_competition(tmp_path, [*FUTURE, (scored, scored.replace("semeval2017", "copy"))])
    shutil.copytree(DEMO, tmp_path / "reference_data" / "copy")
    told = cli("bundle").err
    assert "Post-evaluation is built blind" in told
    assert "--reveal" in told
    rehearsal = Rehearsal(read(tmp_path / "dist")["demo-subtask1-codalab.zip"], "codalab")
    assert rehearsal.submit(AFTER).scores == {"subtask1_rank_key": -2}


def test_an_earlier_phase_cannot_show_scores_on_gold_that_is_to_be_blind(cli, tmp_path):
    copy_competition(tmp_path, [*FUTURE, ("split: trial", "split: test")])
    assert "tasks[0].feedback: shows scores on the gold of phases[1]" in cli("bundle").err


def test_pages_and_kits_state_the_competitions_facts(tmp_path):
    edits = [("max_submissions: 2", "max_submissions: 5"), ("feedback: blind", "feedback: scores")]
    path = copy_competition(tmp_path, edits)
    write(tmp_path, {"pages/data.md": "Our own {{words}}, at $5."})
    files = unzipped(build_bundles(read_contents(open_competition(path)))[0]["demo-subtask2-codabench.zip"])
    assert files["data.md"].endswith(b"Our own {{words}}, at $5.")
    for text in (
        files["overview.md"] + files["evaluation.md"],
        unzipped(files["starting_kit_1.zip"])["README.md"],
    ):
        assert b"to 2017-01-31 08:59:59 UTC and takes 5 uploads, 2 a day. It shows scores" in text
        assert b"5 valid runs" in text
        assert not any(phrase in text for phrase in (b"blind", b"two runs", b"{{"))
    assert b"best 6 of 10" in files["evaluation.md"]


def test_a_running_competition_holds_no_test_gold_until_it_is_revealed(cli, evaluate, tmp_path):
    copy_competition(tmp_path, FUTURE)
    assert cli("bundle", "--out", "before").status == 0
    for bundle in read(tmp_path / "before").values():
        inner = [unzipped(content) for name, content in unzipped(bundle).items() if name.endswith(".zip")]
        assert not any(".test.gold" in name for files in inner for name in files)
    assert "before its deadline" in cli("bundle", "--reveal").err
    revealed = read(tmp_path / "dist")
    assert list(revealed) == ["demo-subtask1-test-revealed.zip", "demo-subtask2-test-revealed.zip"]
    scores = evaluate(noisy_files(["en"]), unzipped(revealed["demo-subtask1-test-revealed.zip"])).scores
    assert scores["en_score"] == pytest.approx(harmonic(demo_gold("en"), noisy("en")), abs=1e-6)


GOLD = demo_gold("de")
LEAKS = {
    "copy.txt": lines(GOLD),
    "part.zip": zipped({"inner.zip": zipped({"x": lines(GOLD[10:35])})}),
    "packed.gz": gzip.compress(str(GOLD.tolist()).encode()),
    "column.csv": lines(f"{n};{value};{n % 3}" for n, value in enumerate(GOLD))
    .replace(".", ",")
    .encode("utf-16"),
    "tagged.tsv": lines(f"{a}\t{b}\tN\t{gold}" for (a, b), gold in sorted(zip(demo_pairs("de"), GOLD))),
    "example.html": "<tr><td>{}</td><td>{}</td><td>{}</td></tr>".format(*demo_pairs("de")[7], GOLD[7]),
}


@pytest.mark.parametrize("name", LEAKS)
def test_secret_gold_in_a_download_is_found(cli, tmp_path, name):
    copy_competition(tmp_path, [("tasks: [1]", "tasks: [1]\n    public_data: extra")])
    write(tmp_path / "extra", {name: LEAKS[name], "harmless.txt": lines(range(99))})
    [problem] = [line for line in cli("bundle").err.splitlines() if "gold of de," in line]
    assert f"phases[1].public_data: extra/{name}" in problem
    assert "holds the secret test gold of de" in problem


def test_secret_gold_on_a_page_is_found(cli, tmp_path):
    copy_competition(tmp_path)
    write(tmp_path, {"pages/data.md": "| gift | present | 4 |"})
    assert "data.md holds the secret test gold of en" in cli("bundle").err
