"""The ways in which people pack a submission."""

import io
import struct
import tarfile
import zipfile

import pytest

import lexscore
from tests.support import DEMO, demo_gold, harmonic, lines, noisy, noisy_files, write, zipped

ANSWER = lines(noisy("en"))
OTHER = lines(noisy("en", seed=1))
RUN = {"en.output.txt": ANSWER}
MIB = 1 << 20


def patched(data, offset, form, value):
    """Change a field of the first member's entry in the zip's directory."""
    changed = bytearray(data)
    struct.pack_into(form, changed, data.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def tarred(mode):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        archive.addfile(tarfile.TarInfo("en.output.txt"))
    return buffer.getvalue()


CLUTTER = dict.fromkeys(
    ["__MACOSX/en.output.txt", "._en.output.txt", ".DS_Store", "Thumbs.db", "metadata"], "x"
)
BACKUPS = ["en.output.txt~", "de.output.txt~", "de.output.txt.bak", ".de.output.txt.swp", "#de.output.txt#"]
BACKUPS += [
    ".ipynb_checkpoints/de.output-checkpoint.txt",
    "a\\.ipynb_checkpoints\\de.output.txt",
    ".git/de.txt",
]
CLUTTER.update(dict.fromkeys(BACKUPS, "x"))
SAME = {
    "one zip": {"run.zip": zipped(RUN)},
    "zip beside its copy": {"run.zip": zipped(RUN), "run/en.output.txt": ANSWER},
    "zip in a zip": {"run.zip": zipped({"inner.ZIP": zipped(RUN)})},
    "folders": {"a/b/en.output.txt": ANSWER},
    "backslash member": {"run.zip": zipped({"run1\\en.output.txt": ANSWER})},
    "backslash file": {"run1\\en.output.txt": ANSWER},
    "clutter": {**RUN, **CLUTTER, "run.zip": zipped(CLUTTER)},
    "papers and data": {
        **RUN,
        "README.txt": "hi",
        "paper.pdf": b"\xff",
        "de.test.data.txt": "a\tb",
        "de.py": "",
    },
    "notes named after an answered dataset": {**RUN, "en.txt": "notes"},
    "capitals": {"EN.Output.TXT": ANSWER},
    "doubled ending": {"en.output.txt.txt": ANSWER},
    "split in the name": {"en.test.output.txt": ANSWER},
    "sample's name": {"en.trial.sample.output.txt": ANSWER},
    "the kit's sample": {
        "en.test.output.txt": ANSWER,
        "sample_submission.zip": zipped({"en.output.txt": OTHER}),
    },
    "exact name wins": {**RUN, "EN.test.output.txt": OTHER},
    "parent and absolute members": {"run.zip": zipped({"../../en.output.txt": ANSWER, "/etc/notes": "x"})},
    "header claims too little": {"run.zip": patched(zipped(RUN), 24, "<I", 5)},
    "header claims too much": {"run.zip": patched(zipped(RUN), 24, "<I", 1 << 30)},
}


@pytest.mark.parametrize("form", SAME)
def test_gives_the_clean_result(evaluate, form):
    expected = harmonic(demo_gold("en"), noisy("en"))
    assert evaluate(SAME[form]).scores["en_score"] == pytest.approx(expected, abs=1e-6)


def test_clutter_gets_no_note_but_a_forgiven_name_does(evaluate):
    assert evaluate(SAME["clutter"]).page == evaluate(RUN).page
    assert "EN.Output.TXT was read as en.output.txt" in evaluate(SAME["capitals"]).page
    assert "EN.test.output.txt was not read" in evaluate(SAME["exact name wins"]).page


REJECTED = {
    "unknown language": ({**RUN, "fr.output.txt": ANSWER}, ["fr.output.txt", "nearest valid name"]),
    "reversed pair": ({**RUN, "de-en.output.txt": ANSWER}, ["nearest valid name is en-de.output.txt"]),
    "underscore": ({**RUN, "en_de.output.txt": ANSWER}, ["nearest valid name is en-de.output.txt"]),
    "short name": ({"en.txt": ANSWER}, ["nearest valid name is en.output.txt"]),
    "short name beside a valid one": ({**RUN, "de.txt": ANSWER}, ["nearest valid name is de.output.txt"]),
    "browser's copy": ({**RUN, "de.output (1).txt": ANSWER}, ["nearest valid name is de.output.txt"]),
    "two runs": ({"a/en.output.txt": ANSWER, "b/en.output.txt": OTHER}, ["a/en.output", "b/en.output"]),
    "two forgiven": ({"EN.output.txt": ANSWER, "en.output.txt.txt": OTHER}, ["EN.output", ".txt.txt"]),
    "nothing": ({}, ["found no files", "en.output.txt"]),
    "no answer": ({"paper.pdf": "x"}, ["found paper.pdf", "en.output.txt"]),
    "broken zip": ({"run.zip": zipped(RUN)[:-30]}, ["run.zip", "damaged"]),
    "encrypted": ({"run.zip": patched(zipped(RUN), 8, "<H", 1)}, ["encrypted"]),
    "deflate64": ({"run.zip": patched(zipped(RUN), 10, "<H", 9)}, ["Deflate64"]),
    "bzip2": ({"run.zip": zipped(RUN, zipfile.ZIP_BZIP2)}, ["bzip2"]),
    "tar": ({"run.tar": tarred("w")}, ["tar archive", "zip"]),
    "tar.gz named zip": ({"run.zip": tarred("w:gz")}, ["gzip archive"]),
    "rar": ({"run.rar": b"Rar!\x1a\x07\x00"}, ["rar archive"]),
    "7z": ({"run.7z": b"7z\xbc\xaf\x27\x1c"}, ["7z archive"]),
    "three deep": ({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(RUN)})})}, ["limit of 2 deep"]),
}


@pytest.mark.parametrize("form", REJECTED)
def test_is_rejected_with_the_cause(evaluate, form):
    files, phrases = REJECTED[form]
    outcome = evaluate(files)
    assert (outcome.status, outcome.scores) == (1, {})
    for phrase in phrases:
        assert phrase in outcome.err


def test_too_many_members(evaluate):
    assert (
        "limit of 10,000 files"
        in evaluate({"run.zip": zipped(dict.fromkeys(map(str, range(10_001)), ""))}).err
    )


def test_real_bytes_count_whatever_the_header_claims(evaluate):
    large = patched(zipped({"en.output.txt": b" " * (64 * MIB + 1)}), 24, "<I", 100)
    assert "limit of 64 MiB" in evaluate({"run.zip": large}).err
    assert "limit of 256 MiB" in evaluate({f"{n}.zip": large for n in range(4)}).err


def test_the_other_subtask_is_noted_and_not_scored(evaluate):
    outcome = evaluate({**RUN, "de-es.output.txt": "broken"}, phase="subtask: 1")
    assert set(outcome.scores) == {"subtask1_rank_key", "en_score", "en_pearson", "en_spearman"}
    assert "not scored: de-es.output.txt" in outcome.page
    alone = evaluate(noisy_files(["de-es"]), phase="subtask: 1")
    assert alone.status == 1
    assert "found de-es.output.txt" in alone.err


def test_links_are_never_followed(tmp_path):
    run = write(tmp_path / "run", {})
    (run / "en.output.txt").symlink_to(DEMO / "test" / "en.test.gold.txt")
    (run / "folder").symlink_to(write(tmp_path / "outside", noisy_files(["de"])))
    member = zipfile.ZipInfo("it.output.txt")
    member.external_attr = 0o120777 << 16
    write(run, {"run.zip": zipped({member: "../ref/it.test.gold.txt"})})
    with pytest.raises(lexscore.Rejected) as error:
        lexscore.score(run, DEMO)
    assert [problem.split(".")[0] for problem in error.value.problems] == ["en", "run"]
    assert all("is a link" in problem for problem in error.value.problems)
