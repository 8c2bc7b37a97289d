"""The `change` commands that write corpora, and the options for reading one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexscore.cli import options
from lexscore.cli.options import Arguments, Parser, add_command
from lexscore.corpora.options import LINES, ORDERS, CorpusOptions
from lexscore.kit.output import Outputs
from lexscore.kit.terminal import tell
from lexscore.plumbing.streams import holder
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.problems import LexscoreError, plural, some
from lexscore_scorer.reading.cells import QUOTINGS, SEPARATORS

if TYPE_CHECKING:
    from lexscore.change.periods import Periods, Sources
    from lexscore.corpora.corpus import Corpus


def add_commands(commands: Any) -> None:
    parser = add_command(
        commands,
        synth,
        "change synth texts --out planted",
        "change synth texts --pairs pairs.tsv --out planted",
    )
    add_corpus(parser, dated=False)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to create")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--changed", metavar="N", type=options.positive, default=50, help="words to change (default: 50)"
    )
    which.add_argument("--pairs", metavar="FILE", type=Path, help="a donor and its recipient on each line")
    parser.add_argument(
        "--seed", type=options.whole_number, help="for experiments only (default: secret and random)"
    )

    examples = [
        "change control texts --out shuffled",
        "change control texts --years 50 --subsample 1900-1949 --out one",
    ]
    parser = add_command(commands, control, *examples)
    add_corpus(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to create")
    parser.add_argument(
        "--subsample", metavar="BIN", help="draw every bin from this one (default: shuffle all)"
    )
    add_seed(parser)

    parser = add_command(commands, uses, "change uses texts --bins 2 --words words.txt --out uses.tsv")
    add_corpus(parser)
    parser.add_argument("--words", metavar="FILE", type=Path, required=True, help="one on each line")
    parser.add_argument("--out", metavar="FILE.tsv", type=Path, required=True, help="the table to write")
    add_uses(parser)
    add_seed(parser)


def add_seed(parser: Parser) -> None:
    parser.add_argument(
        "--seed",
        type=options.whole_number,
        default=SEED,
        help=f"for all that is drawn at random (default: {SEED})",
    )


def add_uses(parser: Parser) -> None:
    parser.add_argument(
        "--uses",
        metavar="N",
        type=options.positive,
        help="how many to sample for each word and bin (default: 100)",
    )


def add_corpus(parser: Parser, dated: bool = True) -> None:
    parser.add_argument(
        "corpus",
        metavar="CORPUS",
        nargs="+",
        type=Path,
        help="a folder, zip or table of texts, or one for each bin",
    )
    group = parser.add_argument_group("reading the corpus")
    group.add_argument(
        "--skip",
        metavar="NAME",
        nargs="+",
        action="append",
        default=[],
        help="files or folders to leave out; * matches any text",
    )
    group.add_argument("--text-field", metavar="NAME", help="of a CSV or JSONL file (default: text)")
    group.add_argument("--separator", choices=SEPARATORS, help="of a table, where the file leaves a doubt")
    group.add_argument("--quotes", choices=QUOTINGS, help="how a table's cells are quoted, likewise")
    group.add_argument("--lines", choices=LINES, help="whether each line is a sentence, or prose is wrapped")
    group.add_argument(
        "--language", metavar="CODE", default="", help="for its spelling rules, such as tr or fa"
    )
    if dated:
        group.add_argument("--date-field", metavar="NAME", help="of such a file (default: year or date)")
        cut = group.add_mutually_exclusive_group()
        cut.add_argument(
            "--bins",
            metavar="N",
            type=options.positive,
            help="cut dated texts into N bins of about equal size",
        )
        cut.add_argument("--years", metavar="N", type=options.positive, help="cut them into bins of N years")
        cut.add_argument("--order", choices=ORDERS, help="each file or folder is a bin, in this order")


def synth(arguments: Arguments) -> None:
    """Plant changes in a corpus, and write a whole competition.

    Anyone who has the source corpus can find the planted words by comparing sentences,
    so a secret competition needs an unpublished corpus.
    """
    import secrets

    from lexscore.change import lists
    from lexscore.change.control_corpus import write_bins
    from lexscore.change.planting.plant import SECRECY, plant
    from lexscore.competition.new.folder import CORPUS_FOLDER, write_competition
    from lexscore.corpora.parts import list_parts
    from lexscore.corpora.reading import read_corpus
    from lexscore.corpora.resolve import resolve
    from lexscore.tables.resolve import slug

    pairs = lists.read_pairs(arguments.pairs) if arguments.pairs else arguments.changed
    seed = secrets.randbits(128) if arguments.seed is None else arguments.seed
    folder, stated = arguments.out, reading_options(arguments)
    with Outputs(*map(holder, arguments.corpus)) as outputs:
        draft = outputs.folder(folder)
        plan = resolve(list_parts(arguments.corpus, stated.skip), stated, are_listed=False, timeless=True)
        planted, plants = plant(read_corpus(plan, keep_text=True), pairs, seed)
        write_competition(draft, slug(folder.resolve().name, 40) or "change", plants, seed)
        sizes = write_bins(
            planted, planted.units.bins, draft / CORPUS_FOLDER, [b.label for b in planted.bins]
        )
    print(f"Wrote a competition in {folder}, with a corpus of {sum(sizes):,} words in {len(sizes)} bins.")
    print(f"The gold and the seed are in {folder / 'reference_data'}; keep that private.")
    tell([SECRECY])


def control(arguments: Arguments) -> None:
    """Write a control corpus, in which nothing changes over time."""
    from lexscore.change.control_corpus import write_control

    with Outputs(*map(holder, arguments.corpus)) as outputs:
        draft = outputs.folder(arguments.out)
        corpus = _texts(arguments)
        sizes = write_control(corpus, draft, arguments.subsample, arguments.seed)
    print(
        f"Wrote {arguments.out}, dealing {corpus.units.name}. Words in each bin: "
        f"{'; '.join(f'{n:,}' for n in sizes)}."
    )


def uses(arguments: Arguments) -> None:
    """Export a sample of each word's uses, in the columns of DWUG."""
    from lexscore.change.lists import read_words
    from lexscore.corpora.dwug import uses_file
    from lexscore.corpora.samples import DEFAULT_USES, sample_uses
    from lexscore.tables.spelling import normalise

    with Outputs(*map(holder, arguments.corpus), arguments.words) as outputs:
        outputs.named(arguments.out, ".tsv", ".csv")
        listed, corpus = read_words(arguments.words), _texts(arguments)
        words = list({normalise(word, corpus.language): word for word in listed}.values())
        samples = sample_uses(corpus, words, arguments.uses or DEFAULT_USES, arguments.seed)
        found, missing = (
            [use for own in samples for use in own],
            [w for w, own in zip(words, samples) if not own],
        )
        if not found:
            raise LexscoreError(f"The corpus holds none of these words: {some(words)}.")
        outputs.write(arguments.out, uses_file(found, corpus.bins))
    print(
        f"Wrote {arguments.out}: {plural(len(found), 'use')} of {plural(len(words) - len(missing), 'word')}."
    )
    tell([f"Not in the corpus: {some(missing, 10)}."] if missing else [])


def _texts(arguments: Arguments) -> Corpus:
    from lexscore.change.periods import Sources

    corpus = opened(Sources(arguments.corpus), arguments, keep_text=True).corpus
    if not corpus:
        raise LexscoreError("This command needs texts, not vectors.")
    return corpus


def reading_options(arguments: Arguments) -> CorpusOptions:
    stated = {name: getattr(arguments, name) for name in CorpusOptions._fields if hasattr(arguments, name)}
    return CorpusOptions(**{**stated, "skip": [pattern for group in arguments.skip for pattern in group]})


def opened(sources: Sources, arguments: Arguments, keep_text: bool) -> Periods:
    from lexscore.change.periods import open_periods

    periods = open_periods(sources, reading_options(arguments), keep_text)
    tell(periods.description())
    return periods
