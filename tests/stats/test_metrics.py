import numpy as np
import pytest
from scipy import stats

from lexscore_scorer import bootstrap, kernel
from lexscore_scorer.items import Gold, peak_labels
from lexscore_scorer.metrics import METRICS, ranks
from tests.support import harmonic


def vectors(seed):
    random = np.random.RandomState(seed)
    size = random.randint(8, 200)
    gold = random.normal(size=size)
    system = random.uniform(-1, 2) * gold + random.standard_t(2, size)
    return gold.round(seed % 3), system.round(seed % 4)


def point(metric, gold, system):
    metric, gold = METRICS[metric], np.array(gold, float)
    system = metric.kind.prepare(np.array(system, float))
    reported = {name: other.function(gold, system) for name, other in metric.statistics.items()}
    return {"score": metric.score(as_gold(gold), system), **reported}


def as_gold(values):
    return Gold(values, np.arange(len(values)))


def sample_of(name, clusters, gold, systems):
    scores = [METRICS[name].function(gold, system) for system in systems]
    return bootstrap.Sample(METRICS[name], clusters, as_gold(gold), systems, scores)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("seed", range(5))
def test_the_kernel_equals_the_plain_function(name, seed):
    metric, (gold, system) = METRICS[name], vectors(seed)
    if metric.kind.labels:
        gold, system = 1.0 * (gold > 0), 1.0 * (system > 0)
    [(_, drawn)] = bootstrap.draws("", len(gold), 12)
    counts = bootstrap.counted(drawn)
    [fast] = metric.fast(gold, [system], np.arange(len(gold)))(counts)
    plain = [metric.function(np.repeat(gold, times), np.repeat(system, times)) for times in counts.T]
    assert np.nan_to_num(fast) == pytest.approx(np.nan_to_num(plain), abs=1e-12)


@pytest.mark.parametrize("seed", range(40))
def test_equals_scipy_with_ties(seed):
    gold, system = vectors(seed)
    expected = {
        "score": harmonic(gold, system),
        "pearson": stats.pearsonr(gold, system)[0],
        "spearman": stats.spearmanr(gold, system)[0],
    }
    assert point("harmonic", gold, system) == pytest.approx(expected, abs=1e-12)
    assert point("pearson", gold, system)["score"] == pytest.approx(expected["pearson"], abs=1e-12)
    assert point("spearman", gold, system)["score"] == pytest.approx(expected["spearman"], abs=1e-12)
    assert ranks(system).tolist() == stats.rankdata(system).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_resamples_of_shared_rows_equal_scipy_on_the_repeated_lines(seed, monkeypatch):
    monkeypatch.setattr(bootstrap, "FEW_GROUPS", 0)
    gold, system = vectors(seed)
    rows = bootstrap.Clusters("pool", len(gold) // 2 + 1, np.arange(len(gold)) // 2)
    [scores] = bootstrap.resample_scores([sample_of("harmonic", rows, gold, [system])], 30)
    counts = np.hstack([bootstrap.counted(drawn) for _, drawn in bootstrap.draws("pool", rows.size, 30)])
    assert (counts.sum(axis=0) == rows.size).all()
    expected = [
        harmonic(np.repeat(gold, times), np.repeat(system, times)) for times in counts[rows.of_line].T
    ]
    assert scores[0] == pytest.approx(expected, abs=1e-12)


def test_a_score_depends_on_neither_the_other_systems_nor_the_cores(monkeypatch):
    random = np.random.RandomState(0)
    gold = random.normal(size=700).round(1)
    systems = [(gold + random.normal(size=700)).round(decimals) for decimals in range(9)]
    sample = sample_of("harmonic", bootstrap.Clusters("", 700, np.arange(700)), gold, systems)
    found = []
    for cores in (1, 5):
        monkeypatch.setattr("lexscore_scorer.parallel.usable_cores", lambda cores=cores: cores)
        found += bootstrap.resample_scores([sample], 1000)
    assert (found[0] == found[1]).all()
    alone = bootstrap.resample_scores([sample._replace(systems=[system]) for system in systems], 1000)
    assert np.abs(np.vstack(alone) - found[0]).max() < 1e-12


@pytest.mark.parametrize("lines", [930, 940, 2**13 - 1, 2**13 + 99, 2**15])
@pytest.mark.parametrize("resamples", [3, 4])
def test_ranks_stay_exact_where_counts_outgrow_16_and_32_bits(lines, resamples):
    random = np.random.RandomState(lines)
    gold = random.normal(size=lines).round(2)
    system = gold + random.normal(size=lines)
    counts = (2 - (random.uniform(size=(lines, resamples)) < 0.01)).astype(np.int32)
    [rho] = kernel.spearman(gold, [system], np.arange(lines))(counts)
    expected = [stats.spearmanr(np.repeat(gold, times), np.repeat(system, times))[0] for times in counts.T]
    assert rho == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("scale", "shift"), [(1e300, 0), (1e-300, 0), (1, 1e9), (0.37, -12)])
def test_positive_scaling_and_shifting_change_nothing(seed, scale, shift):
    gold, system = vectors(seed)
    moved = point("harmonic", gold, system * scale + shift)
    assert moved == pytest.approx(point("harmonic", gold, system), abs=1e-6)


def test_the_score_is_zero_when_the_signs_differ():
    measured = point("harmonic", [0, 1, 2, 3, 4], [0, 6, 7, 2, 1])
    assert measured["pearson"] < 0 < measured["spearman"]
    assert measured["score"] == 0


def test_a_constant_resample_has_no_correlation():
    gold, system = np.arange(5.0), np.array([0.1, 0.1, 0.7, 0.8, 0.9])
    for function in (kernel.harmonic, kernel.pearson, kernel.spearman):
        assert np.isnan(function(gold, [system], np.arange(5))(np.array([[3], [2], [0], [0], [0]], np.int32)))


@pytest.mark.parametrize("freedom", [1, 1.5, 2, 4, 7.3, 19, 98])
def test_students_t_is_scipys(freedom):
    assert bootstrap.student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-5)


@pytest.mark.parametrize("groups", [5, 8, 55, 99, 100])
def test_few_groups_stretch_the_resamples_about_the_score(groups):
    random = np.random.RandomState(groups)
    gold, rows = random.normal(size=4 * groups), np.repeat(np.arange(groups), 4)
    system = gold + random.normal(size=len(gold)) + 9
    sample = sample_of("mae", bootstrap.Clusters("", groups, rows), gold, [system])
    [[found]] = bootstrap.resample_scores([sample], 40)
    [(_, drawn)] = bootstrap.draws("", groups, 40)
    errors = np.abs(gold - system).reshape(groups, 4).mean(axis=1)
    stretch = np.sqrt(groups / (groups - 1)) * stats.t.ppf(0.975, groups - 1) / 1.96 if groups < 100 else 1
    assert found == pytest.approx(errors.mean() + stretch * (errors[drawn].mean(axis=1) - errors.mean()))


def test_a_resample_that_misses_a_huge_outlier_stays_accurate():
    gold, system = vectors(5)
    system[0] = -3e38
    counts = np.ones((len(gold), 1), np.int32)
    counts[0] = 0
    r = kernel.pearson(gold, [system], np.arange(len(gold)))(counts)
    assert r[0, 0] == pytest.approx(stats.pearsonr(gold[1:], system[1:])[0], abs=1e-12)


def test_accuracy_and_f1_from_the_hit_rates_of_dubossarsky_et_al():
    gold = [0] * 100 + [1] * 100
    labels = [0] * 52 + [1] * 48 + [1] * 78 + [0] * 22
    curves = [[0, 0, 1, 0, 0, 0] if label else [1, 0, 0, 0, 0, 0] for label in labels]
    for measured in (point("accuracy", gold, labels), point("peak", gold, curves)):
        assert (round(measured["accuracy"], 2), round(measured["f1"], 2)) == (0.65, 0.69)


def test_the_first_of_equal_peaks_counts():
    assert peak_labels(np.eye(6)).tolist() == [0, 1, 1, 1, 1, 0]
    assert peak_labels(np.array([[1, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1], [2] * 6])).tolist() == [0, 1, 0]


def test_the_best_mean_loses_its_luck_only_where_there_is_a_choice():
    noise = np.random.RandomState(0).normal(0, 0.01, (3, 4000))
    apart, tied = np.array([0.9, 0.2, 0.7]), np.array([0.5, 0.5, 0.5])
    assert bootstrap.resample_best_mean(apart, apart[:, None] + noise, 2).mean() == pytest.approx(
        0.8, abs=1e-3
    )
    # The largest of three standard normals has mean 0.846.
    corrected = bootstrap.resample_best_mean(tied, tied[:, None] + noise, 1)
    assert corrected.mean() == pytest.approx(0.5 - 0.00846, abs=1e-3)


def test_the_best_mean_of_ten_equal_datasets_is_covered():
    random = np.random.RandomState(0)
    covered = []
    for _ in range(1000):
        scores = random.normal(0.5, 0.01, 10)
        resampled = bootstrap.resample_best_mean(scores, random.normal(scores, 0.01, (400, 10)).T, 6)
        covered.append(np.quantile(resampled, 0.025) <= 0.5 <= np.quantile(resampled, 0.975))
    assert 0.93 <= np.mean(covered) <= 0.97
