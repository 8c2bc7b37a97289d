"""Answers from Python, and results as Python shows them."""

import numpy as np
import pytest

import lexscore
from tests.support import DEMO, SAMPLES, demo_gold, demo_pairs, harmonic, noisy, spelled

VALUES = noisy("en")
ROWS = sorted((first, second, value) for (first, second), value in zip(demo_pairs("en"), VALUES))
MAPPING = {(first, second): value for first, second, value in ROWS}
KEYED = {
    "mapping": lambda pandas: MAPPING,
    "its items": lambda pandas: list(MAPPING.items()),
    "rows": lambda pandas: ROWS,
    "series": lambda pandas: pandas.Series(MAPPING),
    "series of tuples": lambda pandas: pandas.Series(list(MAPPING.values()), pandas.Series(list(MAPPING))),
    "frame": lambda pandas: pandas.DataFrame(ROWS).sample(frac=1, random_state=0),
    "frame, score first": lambda pandas: pandas.DataFrame(ROWS)[[2, 0, 1]],
    "categories": lambda pandas: pandas.DataFrame(ROWS).astype({0: "category", 1: "string"}),
    "indexed frame": lambda pandas: pandas.DataFrame(ROWS).set_index([0, 1]),
    "plain series": lambda pandas: pandas.Series(VALUES),
    "plain frame": lambda pandas: pandas.DataFrame(VALUES),
}
REFUSED = {
    "out of order": lambda pandas: pandas.Series(VALUES).sort_values(),
    "Select those": lambda pandas: pandas.DataFrame(ROWS).assign(gold=demo_gold("en")),
    "a finite number": lambda pandas: np.ma.masked_greater(VALUES, np.median(VALUES)),
    "keys such as": lambda pandas: {" ".join(pair): value for pair, value in MAPPING.items()},
    "no row for 1 of": lambda pandas: ROWS[1:],
    "in their order": lambda pandas: {pair[::-1]: value for pair, value in MAPPING.items()},
    "a repeated pair": lambda pandas: ROWS + ROWS[:1],
    "midpoint": lambda pandas: {**MAPPING, ROWS[0][:2]: None},
}


@pytest.mark.parametrize("form", KEYED)
def test_keys_decide(package, form):
    result = lexscore.score({"en": KEYED[form](package("pandas"))}, DEMO)
    assert result.scores["en_score"] == pytest.approx(harmonic(demo_gold("en"), VALUES))


@pytest.mark.parametrize("phrase", REFUSED)
def test_is_rejected_with_the_cause(package, phrase):
    with pytest.raises(lexscore.Rejected, match=phrase):
        lexscore.score({"en": REFUSED[phrase](package("pandas"))}, DEMO)


def test_a_score_near_zero_hints_at_the_order_only_where_order_counts():
    gold = demo_gold("en")
    unrelated = VALUES - np.polyval(np.polyfit(gold, VALUES, 1), gold) - 0.1 * gold
    [hint] = lexscore.score({"en": unrelated}, DEMO).datasets["en"].hints
    assert "order of the list" in hint
    keyed = dict(zip(map(tuple, demo_pairs("en")), unrelated))
    assert "order" not in " ".join(lexscore.score({"en": keyed}, DEMO).datasets["en"].hints)


def test_results_are_short_at_a_prompt_and_tables_elsewhere(package):
    run = SAMPLES / "full" / "run"
    scored, ranked = lexscore.score(run, DEMO), lexscore.rank({"<b>": run}, DEMO)
    for result in (scored, ranked):
        assert "0.832788" in repr(result)
        assert len(repr(result)) < 200
        assert "<table>" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
        frame = package("pandas").DataFrame(result.rows())
        assert (len(frame), (frame.low < frame.score).all()) == (17, True)
    assert len(repr(scored.datasets["en"]) + repr(scored.subtasks[1])) < 400


def test_a_default_index_is_never_taken_for_ids(package, tmp_path):
    pandas, gold = package("pandas"), np.random.RandomState(0).uniform(1, 5, 30).round(2)
    table = pandas.DataFrame({"text": list(map(spelled, range(30))), "score": gold})
    for first in (0, 1):
        folder, indexed = tmp_path / f"t{first}", table.set_axis(range(first, first + 30)).rename_axis("id")
        lexscore.new(folder, {"en": indexed}, id="id", context="text")
        assert lexscore.score({"en": indexed.score}, folder).scores["en_score"] == pytest.approx(1)
        order = list(map(int, (folder / "reference_data/en.test.data.txt").read_text().split()))
        in_order = indexed.score[order].reset_index(drop=True)
        if first:
            assert lexscore.score({"en": in_order}, folder).scores["en_score"] == pytest.approx(1)
        else:
            with pytest.raises(lexscore.Rejected, match="so do this task's IDs"):
                lexscore.score({"en": in_order}, folder)


def test_no_column_beside_the_scores_is_passed_over(package):
    frame = package("pandas").DataFrame({"when": np.datetime64("2020-01-01"), "score": VALUES})
    with pytest.raises(lexscore.Rejected, match="Select those"):
        lexscore.score({"en": frame}, DEMO)


def test_a_sorted_series_in_json_does_not_pass_for_the_lists_order(package, tmp_path):
    answers, path = package("pandas").Series(demo_gold("en")), tmp_path / "en.output.txt"
    answers.to_json(path, orient="table")
    assert lexscore.score(path, DEMO).scores["en_score"] == pytest.approx(1)
    answers.sort_values().to_json(path, orient="table")
    with pytest.raises(lexscore.LexscoreError, match="out of order"):
        lexscore.score(path, DEMO)
