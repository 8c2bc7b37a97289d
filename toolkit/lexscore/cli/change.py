"""The commands of `lexscore change`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexscore.api import change as api
from lexscore.change import DEFAULT_USES, ModelOptions
from lexscore.corpora import CorpusOptions
from lexscore.kit.options import Count, PathLike, Several, takes
from lexscore.kit.output import Outputs, write_files
from lexscore.kit.terminal import as_terminal, tell
from lexscore.plumbing.streams import holder
from lexscore.reports.formats import Format
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.problems import LexscoreError, plural, some

if TYPE_CHECKING:
    from lexscore.corpora.corpus import Corpus
    from lexscore.corpora.uses import Use


@takes(api.measure_change, without=["tell"])
def measure(*, words: PathLike | None = None, format: Format = "table", **options: Any) -> None:
    """
    Args:
        format: Of what is printed. By default table.

    Examples:
        lexscore change measure texts --bins 2 --table change.csv
        lexscore change measure planted/corpus --ref planted/reference_data --out run.zip
        lexscore change measure dwug_en --model hf:google-bert/bert-base-uncased --table change.csv
        lexscore change measure semeval2020_ulscd_eng.zip semeval2020_ulscd_ger.zip --out answer.zip
    """
    change = api.measure_change(words=words, tell=tell, **options)
    if "out" not in options or format != "table":
        print(change.as_text(format), end="", flush=True)
    elif any(change.beside_gold):
        print(as_terminal(change.beside_gold), end="", flush=True)
    tell(f"Wrote {options[name]}." for name in ("out", "table") if name in options)


@takes(api.report_change, without=["tell"])
def report(
    *, html: PathLike, words: PathLike | None = None, format: Format = "table", **options: Any
) -> None:
    """
    Args:
        format: Of what is printed. By default table.

    Examples:
        lexscore change report texts --html change.html
        lexscore change report texts --years 20 --model ppmi svd-tr --html change.html
    """
    print(api.report_change(words=words, html=html, tell=tell, **options).as_text(format), end="", flush=True)
    tell([f"Wrote {html} and {options.get('json') or Path(html).with_suffix('.json')}."])


@takes(CorpusOptions, without=["bins", "years", "order", "date_field"])
def synth(
    corpus: Several,
    *,
    out: PathLike,
    changed: Count | None = None,
    pairs: PathLike | None = None,
    seed: int | None = None,
    **reading: Any,
) -> None:
    """Plant changes in a corpus, and write a whole competition.

    Anyone who has the source corpus can find the planted words by comparing sentences,
    so a secret competition needs an unpublished corpus.

    Args:
        corpus: Files, folders, zips or tables of text.
        out: The folder to create.
        changed: How many words to change. By default 50.
        pairs: In place of that, a file with a donor and its recipient on each line.
        seed: For experiments only. By default it is secret and random.

    Examples:
        lexscore change synth texts --out planted
        lexscore change synth texts --pairs pairs.tsv --out planted
    """
    import secrets

    from lexscore.change import lists
    from lexscore.change.controls import write_bins
    from lexscore.change.planting import PLANTED_WORDS, SECRECY, Plant, plant, planted_task
    from lexscore.competition.new.folder import CORPUS_FOLDER, write_competition
    from lexscore.corpora.bins import list_parts
    from lexscore.corpora.plan import make_plan
    from lexscore.corpora.reading import read_corpus
    from lexscore.tables.resolve import slug

    if changed and pairs:
        raise LexscoreError("Give --changed or --pairs, not both.")
    chosen = lists.read_pairs(Path(pairs)) if pairs else changed or PLANTED_WORDS
    paths, folder, options = list(map(Path, corpus)), Path(out), CorpusOptions(**reading)
    seed = secrets.randbits(128) if seed is None else seed
    with Outputs(*map(holder, paths)) as outputs:
        draft = outputs.folder(folder)
        plan = make_plan(list_parts(paths, options.skip), options, are_listed=False, timeless=True)
        tell(plan.notes)
        planted, plants = plant(
            read_corpus(plan, options.language, keep_text=True, is_dealt=False), chosen, seed
        )
        task = planted_task(plants, slug(folder.resolve().name, 40) or "change")
        write_competition(draft, task, [Plant._fields, *plants], seed)
        write_bins(planted, planted.bin_of, draft / CORPUS_FOLDER)
    print(
        f"Wrote a competition in {folder}, with a corpus of {planted.bin_sizes.sum():,.0f} words in "
        f"{len(planted.bins)} bins."
    )
    print(f"The gold and the seed are in {folder / 'reference_data'}; keep that private.")
    tell([SECRECY])


@takes(CorpusOptions)
def control(
    corpus: Several, *, out: PathLike, subsample: str | None = None, seed: int = SEED, **reading: Any
) -> None:
    """Write a control corpus, in which nothing changes over time.

    Args:
        corpus: A folder, zip or table of dated texts, or a text or folder for each bin.
        out: The folder to create.
        subsample: Draw every bin from the bin of this name. By default, all are shuffled.
        seed: For the shuffle.

    Examples:
        lexscore change control texts --out shuffled
        lexscore change control texts --years 50 --subsample 1900-1949 --out one
    """
    from lexscore.change.controls import control_bins, write_bins

    with Outputs(*(holder(Path(path)) for path in corpus)) as outputs:
        draft, genuine = outputs.folder(Path(out)), _texts(corpus, reading)
        bin_sizes = write_bins(genuine, control_bins(genuine, subsample, seed), draft)
    sizes = "; ".join(f"{size:,.0f}" for size in bin_sizes)
    print(f"Wrote {out}, dealing {genuine.unit_name}. Words in each bin: {sizes}.")


@takes(CorpusOptions)
def uses(
    corpus: Several,
    *,
    words: PathLike,
    out: PathLike,
    uses: Count = DEFAULT_USES,
    seed: int = SEED,
    **reading: Any,
) -> None:
    """Export a sample of each word's uses, in the columns of DWUG.

    Args:
        corpus: A folder, zip or table of dated texts or of uses, or a text or folder for each bin.
        words: A file with a word on each line.
        out: The table to write, as FILE.tsv. A name without an ending is a folder, with data/WORD/uses.csv
            for each word.
        uses: How many to sample for each word and bin. By default 100.
        seed: For the sample.

    Examples:
        lexscore change uses texts --bins 2 --words words.txt --out uses.tsv
        lexscore change uses texts --bins 2 --words words.txt --out wug
    """
    from lexscore.change import lists
    from lexscore.corpora.uses import uses_table

    out = Path(out)
    with Outputs(*(holder(Path(path)) for path in corpus), Path(words)) as outputs:
        draft = None if out.suffix or (out.exists() and not out.is_dir()) else outputs.folder(out)
        outputs.named(None if draft else out, ".tsv", ".csv")
        listed, texts = lists.read_words(Path(words)), _texts(corpus, reading)
        ids = texts.ids(listed)
        samples = dict(zip(listed, texts.sample_uses(ids, uses, seed)))
        by_folder: dict[str, list[Use]] = {}
        for word in dict(zip(ids.tolist(), listed)).values():  # Two spellings of a word give one sample.
            folder = re.sub(r'^\.|[\\/:*?"<>|]', "_", word)
            for use in samples[word]:
                by_folder.setdefault(folder, []).append(use._replace(word=word))
        found = [use for sample in by_folder.values() for use in sample]
        if not found:
            raise LexscoreError(f"The corpus holds none of these words: {some(listed)}.")
        if draft:
            for name, sample in by_folder.items():
                write_files(draft, {f"data/{name}/uses.csv": uses_table(sample, texts.bins)})
        else:
            outputs.write(out, uses_table(found, texts.bins))
    print(f"Wrote {out}: {plural(len(found), 'use')} of {plural(len({use.word for use in found}), 'word')}.")
    absent = [word for word in listed if not samples[word]]
    if absent:
        tell([f"Not in the corpus: {some(absent, 10)}. Its words end at spaces and most punctuation."])


def _texts(corpus: Several, reading: dict[str, Any]) -> Corpus:
    from lexscore.change.method import open_method

    texts = open_method(list(map(Path, corpus)), CorpusOptions(**reading), ModelOptions(), True, tell).corpus
    if not texts:
        raise LexscoreError("This command needs texts, not vectors.")
    return texts
