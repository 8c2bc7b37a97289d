"""The `change` commands."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterable

from lexscore.checker import Arguments, Parser, add_command, add_reference, folder_of
from lexscore.cli import options
from lexscore.cli.options import positive
from lexscore.locating import locate
from lexscore.output import Outputs, zip_bytes
from lexscore.packing import run_zip, value_lines
from lexscore.terminal import tell
from lexscore_scorer.intervals.bootstrap import SEED
from lexscore_scorer.kinds import CURVE
from lexscore_scorer.reading.public import read_public


def add_commands(commands: Any) -> None:
    about = "Evaluate semantic change from a dated corpus."
    group = commands.add_parser(
        "change", help=about, description=about, epilog="example: lexscore change synth texts --out planted"
    )
    commands = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    parser = add_command(
        commands,
        synth,
        "change synth texts --out planted",
        "change synth texts --pairs pairs.tsv --out planted",
    )
    parser.add_argument(
        "corpus", metavar="CORPUS", nargs="+", type=Path, help="text files, or folders of them"
    )
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to create")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--changed",
        metavar="N",
        type=positive,
        default=50,
        help="words to change, and as many stable (default: 50)",
    )
    which.add_argument("--pairs", metavar="FILE", type=Path, help="a donor and its recipient on each line")
    parser.add_argument(
        "--seed", type=options.natural, help="for experiments only (default: secret and random)"
    )

    parser = add_command(
        commands,
        control,
        "change control texts --out shuffled",
        "change control texts --years 50 --subsample 1900-1949 --out one-period",
    )
    _add_corpus(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to create")
    parser.add_argument(
        "--subsample", metavar="BIN", help="draw every bin from this one (default: shuffle all)"
    )
    parser.add_argument("--seed", type=options.natural, default=SEED, help=f"default: {SEED}")

    parser = add_command(
        commands,
        measure,
        "change measure planted/corpus --ref planted/reference_data --out run.zip",
        "change measure 1900.vec 1950.vec 2000.vec --words words.txt --out run.zip",
    )
    _add_corpus(parser, or_vectors=True)
    parser.add_argument("--out", metavar="RUN.zip", type=Path, required=True, help="the run to write")
    parser.add_argument(
        "--words", metavar="FILE", type=Path, help="one word per line, instead of a task's list"
    )
    parser.add_argument("--dataset", metavar="CODE", help="which list to answer, if the task has several")
    add_reference(parser)

    parser = add_command(commands, report, "change report texts --years 20 --html change.html")
    _add_corpus(parser, or_vectors=True)
    parser.add_argument("--html", metavar="FILE", type=Path, required=True, help="the page to write")
    parser.add_argument(
        "--json", metavar="FILE", type=Path, help="the same as JSON (default: beside the page)"
    )
    parser.add_argument("--words", metavar="FILE", type=Path, help="words whose neighbours to show")
    parser.add_argument(
        "--shifts",
        metavar="FILE",
        type=Path,
        help="word, other, towards or away, year (default: 28 English pairs)",
    )
    parser.add_argument(
        "--attested", metavar="FILE", type=Path, help="a word, and changed or stable, on each line"
    )
    parser.add_argument("--ratings", metavar="TABLE", type=Path, help="words with graded ratings of change")
    parser.add_argument(
        "--control",
        metavar="PATH",
        nargs="+",
        type=Path,
        help="a control corpus or its vectors (default: a shuffle)",
    )


def _add_corpus(parser: Parser, or_vectors: bool = False) -> None:
    about = "a folder of dated texts or of bins, or a file or folder for each bin"
    parser.add_argument(
        "corpus",
        metavar="CORPUS",
        nargs="+",
        type=Path,
        help=about + ", or a vector file for each" * or_vectors,
    )
    cut = parser.add_mutually_exclusive_group()
    cut.add_argument(
        "--bins",
        metavar="N",
        type=positive,
        help="cut dated texts into N bins of about equal size (default: 7)",
    )
    cut.add_argument("--years", metavar="N", type=positive, help="cut them into bins of N years")
    if or_vectors:
        parser.add_argument("--aligned", action="store_true", help="the vector files share a space already")


def synth(arguments: Arguments) -> None:
    """Plant changes in a corpus, and write a whole competition.

    Anyone who has the source corpus can find the planted words by comparing sentences,
    so a secret competition needs an unpublished corpus.
    """
    import secrets

    from lexscore.change.corpus import Corpus, named_bin
    from lexscore.change.lists import read_pairs
    from lexscore.change.synth import SECRECY, synthesise

    pairs = read_pairs(arguments.pairs) if arguments.pairs else arguments.changed
    seed = secrets.randbits(128) if arguments.seed is None else arguments.seed
    folder = arguments.out
    with Outputs(*arguments.corpus) as outputs:
        draft = outputs.folder(folder)
        sizes = synthesise(Corpus([named_bin(path) for path in arguments.corpus]), folder, draft, pairs, seed)
    print(f"Wrote a competition in {folder}, with a corpus of {sum(sizes):,} words in {len(sizes)} bins.")
    print(f"The gold and the seed are in {folder / 'reference_data'}; keep that private.")
    tell([SECRECY])


def control(arguments: Arguments) -> None:
    """Write a control corpus, in which nothing changes over time."""
    from lexscore.change.control import write_control
    from lexscore.change.corpus import open_corpus

    corpus = open_corpus(arguments.corpus, arguments.bins, arguments.years)
    _tell_bins(corpus.bins)
    with Outputs(*arguments.corpus) as outputs:
        sizes = write_control(corpus, outputs.folder(arguments.out), arguments.subsample, arguments.seed)
    print(f"Wrote {arguments.out}. Words in each bin: {'; '.join(f'{size:,}' for size in sizes)}.")


def measure(arguments: Arguments) -> None:
    """Make a run of change curves, by PPMI from a corpus or from your own vectors."""
    from lexscore.change.lists import read_words
    from lexscore.change.measure import complete_curves, target_dataset
    from lexscore.change.source import open_source

    with Outputs(*arguments.corpus, arguments.words, locate(arguments.ref, arguments.task)) as outputs:
        outputs.named(arguments.out, ".zip")
        source = open_source(arguments.corpus, arguments.bins, arguments.years, arguments.aligned)
        _tell_bins(source.bins)
        if arguments.words:
            words = read_words(arguments.words)
            curves, notes = complete_curves(source.spaces(words), words)
            run = zip_bytes({"change.output.txt": value_lines(curves, [(word,) for word in words], CURVE)})
        else:
            reference = read_public(folder_of(arguments, optional=True))
            dataset = target_dataset(reference, arguments.dataset, len(source.bins))
            words = [item[0] for item in reference.lists[dataset.code]]
            curves, notes = complete_curves(source.spaces(words), words)
            run = run_zip(
                {dataset.code: curves if dataset.metric.kind.shape else curves.mean(axis=1)}, reference
            )
        outputs.write(arguments.out, run)
    tell(notes)
    print(f"Wrote {arguments.out}: {len(words):,} words, from {source.method}.")


def report(arguments: Arguments) -> None:
    """Report on change: control curves, neighbours, known shifts, attested and rated words."""
    from lexscore.change import lists
    from lexscore.change.findings import investigate
    from lexscore.change.report import as_json, findings_page, summary
    from lexscore.change.source import open_source
    from lexscore.ratings.tables import read_datasets

    json_path = arguments.json or arguments.html.parent / f"{arguments.html.stem}.json"
    given = [
        arguments.words,
        arguments.shifts,
        arguments.attested,
        arguments.ratings,
        *(arguments.control or []),
    ]
    with Outputs(*arguments.corpus, *given) as outputs:
        outputs.named(arguments.html, ".html", ".htm")
        outputs.named(arguments.json, ".json")
        outputs.unnamed(*([] if arguments.json else [json_path]))
        ratings = read_datasets({"r": arguments.ratings}, {})["r"] if arguments.ratings else None
        tell(ratings.notes if ratings else [])
        source = open_source(arguments.corpus, arguments.bins, arguments.years, arguments.aligned)
        _tell_bins(source.bins)
        findings = investigate(
            source,
            open_source(arguments.control, None, None, arguments.aligned) if arguments.control else None,
            lists.read_words(arguments.words) if arguments.words else [],
            lists.read_shifts(arguments.shifts or lists.KNOWN_SHIFTS),
            lists.read_attested(arguments.attested) if arguments.attested else {},
            ratings,
        )
        outputs.write(arguments.html, findings_page(findings))
        outputs.write(json_path, as_json(findings))
    print(*summary(findings), f"Wrote {arguments.html} and {json_path}.", sep="\n")


def _tell_bins(bins: Iterable[Any]) -> None:
    tell([f"Time bins: {', '.join(period.label for period in bins)}."])
