import pytest

from tests.support import DEMO, demo_gold, demo_pairs, lines, noisy_files, read

RUN = noisy_files(["en"])
GOLD = "test/en.test.gold.txt"
SECRET = [f"{1.123 + n:.3f}" for n in range(40)]


@pytest.mark.parametrize(
    "gold",
    [
        lines(SECRET[:-1]),
        lines([*SECRET[:5], "6.123x", *SECRET[6:]]),
        lines([*SECRET[:5], "6,123", *SECRET[6:]]),
        lines(f"{value}\t{value}" for value in SECRET),
        lines(f"secret\tpair\t{value}" for value in SECRET),
        lines(f"{a}\t{b}\t{value}" for (a, b), value in zip(demo_pairs("en")[1:], SECRET)),
        lines(["1.123"] * 40),
        b"\xff1.123",
    ],
)
def test_faulty_gold_is_the_organisers_and_is_not_quoted(evaluate, gold):
    outcome = evaluate(RUN, {**read(DEMO), GOLD: gold})
    assert (outcome.status, outcome.scores) == (2, {})
    for text in (outcome.err, outcome.page):
        assert "organiser" in text
        assert "en.test.gold.txt" in text
        assert "123" not in text
        assert "secret" not in text


@pytest.mark.parametrize(
    ("phase", "phrase"),
    [
        ("feedbak: blind", "feedbak: unknown key. Did you mean feedback?"),
        ("feedback: Blind", "Did you mean blind?"),
        ("", "empty"),
        ("feedback:", "feedback: empty"),
        ("feedback:blind", "key: value"),
        ("feedback: blind\nfeedback: full", "repeated"),
        ("subtask: 3", "subtask: expected"),
        ("split: dev", "split: unknown value"),
        ("task: other", "task: unknown value"),
        ("a: [", "not valid YAML"),
        ("k" * 999 + ": blind", "k...: unknown key"),
    ],
)
def test_a_typo_cannot_unblind_a_phase(evaluate, phase, phrase):
    outcome = evaluate(RUN, phase=phase)
    assert (outcome.status, outcome.scores) == (2, {})
    assert phrase in outcome.err


@pytest.mark.parametrize(
    "name", ["phase.yml", "phase.yaml.txt", "phase (1).yaml", "test_phase.yaml", "blind.yaml", "phase.json"]
)
def test_a_misnamed_phase_file_is_refused(evaluate, name):
    assert evaluate(RUN, {**read(DEMO), name: "feedback: blind"}).status == 2


def test_a_phase_file_counts_at_any_depth_and_as_notepad_saves_it(evaluate):
    files = {**read(DEMO), "Phase.yaml": "feedback: blind\r\n".encode("utf-16")}
    outcome = evaluate(RUN, {f"zipped folder/{name}": content for name, content in files.items()})
    assert set(outcome.scores.values()) == {-2}


def test_the_trial_split_is_chosen_or_found(evaluate):
    run = {"en.output.txt": lines(demo_gold("en", "trial"))}
    trial_only = {name: content for name, content in read(DEMO).items() if not name.startswith("test/")}
    assert evaluate(run, phase="split: trial").scores["en_score"] == 1
    assert evaluate(run, trial_only).scores["en_score"] == 1


def test_gold_may_be_a_table_in_any_order(evaluate):
    rows = [f"{a};{b};{gold}" for (a, b), gold in zip(demo_pairs("en"), demo_gold("en"))]
    table = lines(["word 1;word 2;mean", *sorted(rows)]).replace(".", ",").encode("utf-8-sig")
    assert evaluate(RUN, {**read(DEMO), GOLD: table}).files == evaluate(RUN).files


def test_without_pair_files_lines_are_resampled_and_the_page_says_so(evaluate):
    gold_only = {name: content for name, content in read(DEMO).items() if ".data." not in name}
    assert "lines were resampled" in evaluate(noisy_files(["de-es"]), gold_only).page
    assert "lines were resampled" not in evaluate(noisy_files(["de-es"])).page
    keyed = {"en.output.txt": lines(f"{a}\t{b}\t{n}" for n, (a, b) in enumerate(demo_pairs("en")))}
    assert "no pair list" in evaluate(keyed, gold_only).err


def test_an_empty_reference_is_a_fault(evaluate):
    outcome = evaluate(RUN, {})
    assert outcome.status == 2
    assert "en.test.gold.txt" in outcome.err


TASK = """name: own
subtasks:
  - metric: spearman
    datasets:
      no: {languages: [no], lines: {test: 3}}
"""


def test_the_language_code_no_is_not_false(evaluate):
    outcome = evaluate({"no.output.txt": "1\n3\n2\n"}, {"task.yaml": TASK, "no.test.gold.txt": "1\n2\n3\n"})
    assert outcome.scores["no_score"] == 0.5


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("name: own", "", "name: this key is missing"),
        ("name: own", "name: own\nrunlimit: 2", "runlimit: unknown key"),
        ("name: own", "name: own\naligned: yes", "aligned: expected true or false"),
        ("spearman", "kendall", "subtasks[0].metric: unknown value"),
        ("spearman", "spearman\n    best: 2", "subtasks[0].best: 2 is more"),
        ("spearman", "peak", "unit: curves"),
        ("test: 3", "test: many", "subtasks[0].datasets.no.lines.test: expected a whole number"),
        ("test: 3", "train: 3", "lines.train: unknown key"),
        ("no: {", "No way: {", "datasets.No way: a code is"),
        ("no: {", "no: {answer: ../x.txt, ", "datasets.no.answer"),
    ],
)
def test_a_mistake_in_task_yaml_names_its_key(evaluate, old, new, key):
    outcome = evaluate({}, {"task.yaml": TASK.replace(old, new)})
    assert outcome.status == 2
    assert key in outcome.err


@pytest.mark.parametrize("feedback", ["blind", "scores"])
@pytest.mark.parametrize(
    "gold",
    [
        "a\tb\t7123.5\nc d\t7124.5\ne\tf\t7125.5\n",
        "a b 7123 1\nc d 7124 2\ne f 7125 1\n",
        "7123.5 a b\n7124.5 c d\n7125.5 e f\n",
    ],
)
def test_a_faulty_gold_table_that_stands_in_for_the_list_is_never_quoted(evaluate, gold, feedback):
    outcome = evaluate(
        {"no.output.txt": "a b 1\nc d 2\ne f 3\n"},
        {"task.yaml": TASK, "no.test.gold.txt": gold},
        f"feedback: {feedback}",
    )
    assert outcome.status
    assert "712" not in outcome.err + outcome.page.partition("</style>")[2]


def test_a_misnamed_gold_file_does_not_drop_its_dataset(evaluate):
    files = read(DEMO)
    files["test/de.test.gold.txt.txt"] = files.pop("test/de.test.gold.txt")
    assert "de.test.gold.txt.txt: misnamed" in evaluate(RUN, files).err
