"""The `change` commands that write corpora, and the options for reading one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Sequence

from lexscore.cli import options
from lexscore.kit.commands import Arguments, Parser, add_command
from lexscore.kit.output import Outputs
from lexscore.kit.terminal import tell
from lexscore.plumbing.streams import holder
from lexscore_scorer.intervals.bootstrap import SEED
from lexscore_scorer.problems import LexscoreError

if TYPE_CHECKING:
    from lexscore.change.measuring.periods import Source
    from lexscore.corpora.resolve import Options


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
        "--seed", type=options.natural, help="for experiments only (default: secret and random)"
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
    parser.add_argument("--seed", type=options.natural, default=SEED, help=f"default: {SEED}")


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
    if dated:
        group.add_argument("--date-field", metavar="NAME", help="likewise (default: year or date)")
        cut = group.add_mutually_exclusive_group()
        cut.add_argument(
            "--bins",
            metavar="N",
            type=options.positive,
            help="cut dated texts into N bins of about equal size",
        )
        cut.add_argument("--years", metavar="N", type=options.positive, help="cut them into bins of N years")
        cut.add_argument(
            "--order", choices=("dates", "given"), help="each file or folder is a bin, in this order"
        )


def synth(arguments: Arguments) -> None:
    """Plant changes in a corpus, and write a whole competition.

    Anyone who has the source corpus can find the planted words by comparing sentences,
    so a secret competition needs an unpublished corpus.
    """
    import secrets

    from lexscore.change import lists
    from lexscore.change.control_corpus import write_bins
    from lexscore.change.planting import plant as synth
    from lexscore.competition.new.planted import CORPUS_FOLDER, write_competition
    from lexscore.corpora import resolve as layout
    from lexscore.corpora import tokenise as reading
    from lexscore.tables.resolve import slug

    pairs = lists.read_pairs(arguments.pairs) if arguments.pairs else arguments.changed
    seed = secrets.randbits(128) if arguments.seed is None else arguments.seed
    folder, stated = arguments.out, reading_options(arguments)
    with Outputs(*map(holder, arguments.corpus)) as outputs:
        draft = outputs.folder(folder)
        corpus = reading.read_corpus(
            layout.find_parts(arguments.corpus, stated), stated, named=False, timeless=True
        )
        planted, plants = synth.plant(corpus, pairs, seed)
        write_competition(draft, slug(folder.resolve().name, 40) or "change", plants, seed)
        sizes = write_bins(planted, planted.deal, draft / CORPUS_FOLDER, [b.label for b in planted.bins])
    print(f"Wrote a competition in {folder}, with a corpus of {sum(sizes):,} words in {len(sizes)} bins.")
    print(f"The gold and the seed are in {folder / 'reference_data'}; keep that private.")
    tell([synth.SECRECY])


def control(arguments: Arguments) -> None:
    """Write a control corpus, in which nothing changes over time."""
    from lexscore.change.control_corpus import write_control

    with Outputs(*map(holder, arguments.corpus)) as outputs:
        draft = outputs.folder(arguments.out)
        corpus = opened(arguments.corpus, reading_options(arguments), []).corpus
        if not corpus:
            raise LexscoreError("A control is dealt from texts, not from vectors.")
        sizes = write_control(corpus, draft, arguments.subsample, arguments.seed % 2**32)
    print(
        f"Wrote {arguments.out}, dealing {corpus.unit}. Words in each bin: "
        f"{'; '.join(f'{n:,}' for n in sizes)}."
    )


def reading_options(arguments: Arguments) -> Options:
    from lexscore.corpora.resolve import Options

    given = {name: getattr(arguments, name) for name in Options._fields if hasattr(arguments, name)}
    return Options(**{**given, "skip": [pattern for group in arguments.skip for pattern in group]})


def opened(paths: Sequence[Path], stated: Options, controls: Sequence[Sequence[Path]]) -> Source:
    from lexscore.change.measuring.periods import open_source

    source = open_source(paths, stated, controls)
    tell([f"Time bins: {', '.join(period.label for period in source.bins)}."])
    return source
