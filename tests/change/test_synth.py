import re
import tarfile
from collections import Counter

import numpy as np
import pytest

import lexscore
from tests.change.support import curves
from tests.support import lines, read, spelled, topic_sentences, unzipped, write

SENTENCES = topic_sentences(30_000)


@pytest.fixture
def texts(tmp_path):
    return write(tmp_path / "texts", {"all.txt": lines(SENTENCES)})


def planted(folder):
    return [line.split("\t") for line in (folder / "reference_data/planted.tsv").read_text().splitlines()[1:]]


def bins(folder):
    return [data.decode() for data in read(folder / "corpus").values()]


def test_what_is_planted(cli, texts, tmp_path):
    assert (
        "unpublished corpus" in cli("change", "synth", texts, "--out", "p", "--changed", 10, "--seed", 1).err
    )
    plants, corpus = planted(tmp_path / "p"), bins(tmp_path / "p")
    counts = [Counter(text.split()) for text in corpus]
    by_number = [{int(line.split()[-1]): line.split() for line in text.splitlines()} for text in corpus]
    assert len(set().union(*by_number)) == sum(len(text.splitlines()) for text in corpus)

    written_as = {donor: recipient for donor, recipient, _ in plants}
    for rows in by_number:
        assert all(words == [written_as.get(w, w) for w in SENTENCES[n].split()] for n, words in rows.items())

    own, taken = np.zeros((2, 7))
    for donor, recipient, stable in plants:
        assert [count[donor] for count in counts] == [0] * 7
        assert [count[recipient] for count in counts] == [count[stable] for count in counts]
        for total, word in ((own, recipient), (taken, donor)):
            total += [sum(SENTENCES[n].split().count(word) for n in rows) for rows in by_number]
    assert taken / taken[5:].mean() == pytest.approx([0, 0, 0.25, 0.5, 0.75, 1, 1], abs=0.15)
    assert taken[:2].tolist() == [0, 0]
    assert own.min() > own.max() / 2


@pytest.mark.slow
def test_from_texts_to_a_score_and_a_bundle(cli, evaluate, texts, tmp_path):
    cli("change", "synth", texts, "--out", "p", "--changed", 20, "--seed", 2)
    assert cli("change", "measure", "p/corpus", "--ref", "p/reference_data", "--out", "run.zip").status == 0
    run, ref = unzipped((tmp_path / "run.zip").read_bytes()), read(tmp_path / "p/reference_data")
    scored = evaluate(run, ref)
    measured, plants = curves(tmp_path / "run.zip"), planted(tmp_path / "p")
    changed, stable = (np.array([measured[plant[role]] for plant in plants]) for role in (1, 2))
    assert changed[:, 1:].mean() > 1.1 * stable[:, 1:].mean()
    right = [*np.isin(changed.argmax(axis=1), [1, 2, 3, 4]), *np.isin(stable.argmax(axis=1), [0, 5])]
    assert scored.scores["change_accuracy"] == pytest.approx(np.mean(right))
    assert "0.6667" in scored.page
    assert "Mean curve" not in scored.page
    assert "Mean curve" in evaluate(run, ref, "feedback: full").page
    short = {"change.output.txt": re.sub(rb"\t[^\t]*\n", b"\n", run["change.output.txt"])}
    assert "expected a word and 6 distances" in evaluate(short, ref).err

    assert cli("bundle", "p").status == 0
    bundle = unzipped((tmp_path / "p/dist/p-subtask1-codabench.zip").read_bytes())
    assert set(unzipped(bundle["public_data_0.zip"])) == {
        "change.test.data.txt",
        *(f"corpus/bin{n}.txt" for n in range(1, 8)),
    }
    write(
        tmp_path / "p/corpus", {"oops.txt": lines(sorted(ref["change.test.gold.txt"].decode().splitlines()))}
    )
    assert "oops.txt holds the secret" in cli("bundle", "p").err


def test_the_default_seed_is_secret_and_stored_only_with_the_gold(cli, texts, tmp_path):
    printed = cli("change", "synth", texts, "--out", "a", "--changed", 3)
    files = read(tmp_path / "a")
    seed = files["reference_data/seed.txt"].strip()
    assert int(seed) > 2**64
    assert [name for name, data in files.items() if seed in data] == ["reference_data/seed.txt"]
    assert seed.decode() not in printed.out + printed.err
    cli("change", "synth", texts, "--out", "b", "--changed", 3, "--seed", int(seed))
    assert bins(tmp_path / "a") == bins(tmp_path / "b")


def test_given_pairs(cli, texts, tmp_path):
    pairs = [[spelled(401), spelled(412)], [spelled(423), spelled(434)]]
    write(tmp_path, {"pairs.csv": lines(",".join(pair).upper() for pair in [["donor", "recipient"], *pairs])})
    assert cli("change", "synth", texts, "--pairs", "pairs.csv", "--out", "p").status == 0
    assert sorted(plant[:2] for plant in planted(tmp_path / "p")) == pairs
    write(tmp_path, {"pairs.csv": f"absent,{spelled(412)}\n{spelled(423)},{spelled(434)}\n"})
    assert "absent (0)" in cli("change", "synth", texts, "--pairs", "pairs.csv", "--out", "q").err


def test_a_small_corpus_is_told_how_much_is_needed(cli, tmp_path):
    write(tmp_path, {"small.txt": lines(SENTENCES[:2000])})
    outcome = cli("change", "synth", "small.txt", "--out", "p")
    needed = int(re.search(r"it has 24,000 words.* needs about ([\d,]+)\.", outcome.err)[1].replace(",", ""))
    assert list(read(tmp_path)) == ["small.txt"]
    write(tmp_path, {"enough.txt": lines(topic_sentences(needed // 10))})
    assert cli("change", "synth", "enough.txt", "--out", "p", "--seed", 0).status == 0


@pytest.mark.slow
def test_ppmi_beats_chance_on_the_state_of_the_union(cli, data, tmp_path):
    with tarfile.open(data / "change" / "sotu.tar.xz") as archive:
        write(
            tmp_path,
            {member.name: archive.extractfile(member).read() for member in archive if member.isfile()},
        )
    accuracies = []
    for seed in range(1, 4):
        cli("change", "synth", "sotu", "--out", seed, "--seed", seed)
        cli("change", "measure", f"{seed}/corpus", "--ref", f"{seed}/reference_data", "--out", "run.zip")
        accuracies.append(lexscore.score("run.zip", f"{seed}/reference_data").scores["change_accuracy"])
    assert np.mean(accuracies) >= 0.57


def test_a_recipient_after_an_elided_article_is_still_counted(cli, tmp_path):
    """Words that start with a, e, h or i take l'. The others do not."""
    backwards = (" ".join(word[::-1] for word in sentence.split()[:-1]) for sentence in SENTENCES)
    write(tmp_path, {"fr.txt": re.sub(r"\b(?=[aehi])", "l'", lines(backwards))})
    assert cli("change", "synth", "fr.txt", "--out", "p", "--changed", 10, "--seed", 1).status == 0
    plants = planted(tmp_path / "p")
    assert any(donor[0] in "aehi" and recipient[0] not in "aehi" for donor, recipient, _ in plants)
    _, recipients, stable = zip(*plants)
    counts = [
        lexscore.measure_change("p/corpus", words, raw=True).count_after for words in (recipients, stable)
    ]
    assert counts[0].tolist() == counts[1].tolist()
