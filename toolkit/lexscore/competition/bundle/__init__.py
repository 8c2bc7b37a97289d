"""`lexscore bundle`: check, build in memory, rehearse, and only then hand over the files."""

from __future__ import annotations

from itertools import chain
from pathlib import Path
from typing import Iterator, Mapping, NamedTuple, Sequence

from lexscore.competition import journal
from lexscore.competition.bundle import platforms
from lexscore.competition.bundle.contents import Contents, built_in_program, checker_files, read_contents
from lexscore.competition.bundle.downloads import downloads
from lexscore.competition.bundle.dry_run import Rehearsal
from lexscore.competition.leak_search import LeakSearch
from lexscore.competition.leaks import telling_items
from lexscore.competition.opening import DOWNLOADS, Competition, Refused, open_competition
from lexscore.competition.secrecy import Exposure, Secrecy
from lexscore.kit.options import PathLike
from lexscore.kit.output import Outputs, zip_bytes
from lexscore.plumbing import progress
from lexscore_scorer.parallel import in_parallel
from lexscore_scorer.problems import some
from lexscore_scorer.reading.names import SAMPLE
from lexscore_scorer.reading.settings import Section
from lexscore_scorer.tasks import Subtask

DOWNLOADABLE = (
    "The test gold is in these files. Codabench before April 2026 lets anyone download reference data."
)
_EXPOSURE_NOTES = {
    Exposure.LIVE_PART: "carries the gold of the live part alone",
    Exposure.HELD: "is built blind, since the evaluation on its gold has not ended",
}

PhaseFiles = Mapping[str, Mapping[str, bytes]]  # By the key of competition.yaml that names their zip.


class Built(NamedTuple):
    paths: list[Path]
    notes: list[str]  # What the organiser must know about them.


def bundle(
    competition: PathLike = "competition.yaml",
    *,
    out: PathLike | None = None,
    reveal: bool = False,
    reveal_dev: bool = False,
) -> Built:
    """Build the Codabench and CodaLab bundles of a competition, and try them out.

    Args:
        competition: Its folder or YAML file. By default competition.yaml.
        out: Where to write. By default `dist`, beside that file.
        reveal: After the deadline: build the gold to upload and to publish.
        reveal_dev: After the development phase: build its gold for participants.

    Returns:
        The `paths` of the zips, and `notes` on them.
    """
    opened = open_competition(Path(competition))
    folder = Path(out or opened.file.parent / "dist")
    with journal.locked(*(phase.source for phase in opened.phases)), Outputs() as outputs:
        outputs.mention(*folder.glob("*.zip"))
        contents = read_contents(opened)
        secrecy, name = contents.secrecy, contents.competition.task.name
        files: dict[str, bytes] = {}
        if reveal or reveal_dev:
            zips = {**secrecy.uploads(reveal=True), **secrecy.release()} if reveal else {}
            zips.update(secrecy.development_release() if reveal_dev else {})
            notes = list(_advice_on_revealing(secrecy, reveal, reveal_dev))
        else:
            files, unsearched = build_bundles(contents)
            zips = secrecy.uploads(reveal=False)
            notes = list(_advice(contents, unsearched, has_uploads=bool(zips)))
        files.update(zip(zips, in_parallel(zip_bytes, zips.values())))
        # A release that the phases offer can be built anew where it stands.
        outputs.inputs += [
            path for path in contents.sources if not (path.name in zips and (reveal or reveal_dev))
        ]
        stale = []
        if secrecy.is_secret(contents.competition.evaluation) and not reveal:
            stale = built_earlier(outputs, folder, name, "subtask*-test-revealed", "released")
        outputs.unnamed(*(folder / name for name in files), *stale)
        for name, data in files.items():
            outputs.write(folder / name, data)
    removed = [f"Removed {path}, whose gold is secret until the deadline." for path in stale]
    return Built([folder / name for name in files], [*removed, *notes])


def built_earlier(outputs: Outputs, folder: Path, task: str, *endings: str) -> list[Path]:
    return [path for ending in endings for path in outputs.recorded(folder, f"{task}-{ending}.zip")]


def build_bundles(contents: Contents) -> tuple[dict[str, bytes], list[str]]:
    """Also the names of the files that were not searched for gold."""
    competition = contents.competition
    task = competition.task
    files = {subtask.number: _phase_files(contents, subtask) for subtask in task.subtasks}
    unsearched = _check_for_leaks(contents, files)
    built = {"scoring_program.zip": zip_bytes(contents.programs[0])}
    made_for = {}
    for subtask in task.subtasks:
        inner, names = _inner_zips(files[subtask.number])
        for platform, describe in platforms.FORMATS.items():
            name = f"{task.name}-{subtask.name}-{platform}.zip"
            built[name] = zip_bytes({**describe(contents, subtask, names), **dict([contents.logo]), **inner})
            made_for[name] = platform, subtask

    def faults_of(name: str) -> list[str]:
        platform, subtask = made_for[name]
        return [
            f"{name}: {fault}" for fault in _rehearse(Rehearsal(built[name], platform), contents, subtask)
        ]

    faults = list(chain(*progress("Rehearsing", "bundle", in_parallel(faults_of, made_for), len(made_for))))
    if faults:
        raise Refused(*faults)
    return built, unsearched


def _phase_files(contents: Contents, subtask: Subtask) -> list[PhaseFiles]:
    return [
        {
            "scoring_program": contents.programs[phase.number],
            "reference_data": contents.secrecy.for_platform(phase, subtask),
            **downloads(contents, phase, subtask),
        }
        for phase in contents.competition.phases_of(subtask)
    ]


def _check_for_leaks(contents: Contents, files: Mapping[int, Sequence[PhaseFiles]]) -> list[str]:
    competition, secrecy = contents.competition, contents.secrecy
    for reference in secrecy.secrets():
        for fault, remedy in telling_items(reference):
            competition.settings.complain("tasks", fault, remedy)
    texts = {f"{page.name}.md": page.markdown.encode() for page in contents.pages}
    texts.update({competition.file.name: _prose(competition)}, **dict([contents.logo]))
    public: list[tuple[Section, str, Mapping[str, bytes]]] = [(competition.settings, "pages", texts)]
    clean = [*checker_files().values(), *built_in_program().values(), *secrecy.public_gold()]
    for subtask in competition.task.subtasks:
        for phase, zips in zip(competition.phases_of(subtask), files[subtask.number]):
            public.append((phase.task_settings, "scoring_program", zips["scoring_program"]))
            public += [(phase.settings, key, zips[key]) for key in DOWNLOADS]
            clean.append(zips["starting_kit"][SAMPLE])  # Its values are random.
    search = LeakSearch(secrecy.secrets(), clean)
    leaks = search.find([file for _, _, members in public for file in members.items()])
    for section, key, members in public:
        for leak in chain.from_iterable(leaks[file] for file in members.items()):
            section.complain(key, leak)
    competition.require_no_problems()
    return [name for name in search.unsearched if name != contents.logo[0]]


def _prose(competition: Competition) -> bytes:
    sections = [competition.settings, *(s for p in competition.phases for s in (p.settings, p.task_settings))]
    return "\n".join(str(section.content.get("description")) for section in sections).encode(errors="replace")


def _inner_zips(phases: list[PhaseFiles]) -> tuple[dict[str, bytes], platforms.InnerZips]:
    """The zips by name, each content once, and for each phase the names of its zips."""
    name_of: dict[tuple[tuple[str, bytes], ...], str] = {}
    names = [
        {key: name_of.setdefault(tuple(files.items()), f"{key}_{index}.zip") for key, files in zips.items()}
        for index, zips in enumerate(phases)
    ]
    return dict(zip(name_of.values(), in_parallel(zip_bytes, map(dict, name_of)))), names


def _rehearse(rehearsal: Rehearsal, contents: Contents, subtask: Subtask) -> Iterator[str]:
    secrecy, phases = contents.secrecy, contents.competition.phases_of(subtask)
    # Phases with the same program and the same data need one run.
    alike = [(entry["scoring_program"], entry["reference_data"]) for entry in rehearsal.phases]
    distinct = sorted(set(map(alike.index, alike)))
    for index, outcome in zip(distinct, in_parallel(rehearsal.submit, distinct)):
        phase = phases[index]
        run = f"in the dry run of {phase.settings.path}"
        absent = [dataset for dataset in subtask.datasets if phase.split not in dataset.lines]
        unused = [dataset.key(name) for dataset in absent for name in ("score", *dataset.metric.statistics)]
        missing = [key for key in rehearsal.columns if key not in (*outcome.scores, *unused)]
        if outcome.status or not outcome.scores or not outcome.page:
            last_words = " ".join(outcome.stderr.splitlines()[-3:])
            yield f"{run}, the scoring_program gave no readable scores or no page. {last_words}"
        elif secrecy.is_blind(phase) and outcome.scores != {subtask.rank_key: subtask.metric.no_score}:
            yield f"{run}, the scoring_program wrote scores although the phase is blind."
        elif missing and not secrecy.is_blind(phase):
            yield f"{run}, the scoring_program did not write the columns {', '.join(missing)}."
    # No blind phase calls an own metric, so its first call would come after the deadline.
    evaluation = contents.competition.evaluation
    if evaluation.public.task.code and secrecy.hides_gold(evaluation):
        outcome = rehearsal.submit(
            phases.index(evaluation), reference=zip_bytes(secrecy.for_rehearsal(subtask))
        )
        if outcome.status:
            yield (
                "in the dry run on the final gold, the metric gave no score. "
                f"{' '.join(outcome.stderr.split())}"
            )


def _advice(contents: Contents, unsearched: Sequence[str], has_uploads: bool) -> Iterator[str]:
    secrecy, phases = contents.secrecy, contents.competition.phases
    shows_gold = any(phase.split == "test" and not secrecy.is_secret(phase) for phase in phases)
    has_blind = any(map(secrecy.is_blind, phases)) and not shows_gold
    yield "Every bundle passed its dry run." + (" Blind phases carry no gold." if has_blind else "")
    if secrecy.secrets():
        yield "Nothing in the lists, pages or downloads that was searched predicts the gold."
    if unsearched:
        yield f"Not searched for gold, so look at them yourself: {some(unsearched, 20)}."
    official = contents.competition.task.stands_in_for
    if official:
        yield f"Built from the demo data, whose gold is public. For the real data: lexscore data {official}"
    if contents.is_rehearsal:
        yield "This is a rehearsal: the task's gold was published long ago, so no phase can keep it secret."
    for phase in phases:
        if secrecy.of(phase) in _EXPOSURE_NOTES:
            yield f"{phase.name} {_EXPOSURE_NOTES[secrecy.of(phase)]}."
    if has_uploads:
        yield (
            "A zip that ends in -live or -revealed is reference data, "
            "for a competition that is online already."
        )
    if any(map(secrecy.is_secret, phases)):
        yield (
            "After the deadline, run this again with --reveal, "
            "and upload that reference data in place of the old."
        )
    if shows_gold:
        yield DOWNLOADABLE


def _advice_on_revealing(secrecy: Secrecy, reveal: bool, reveal_dev: bool) -> Iterator[str]:
    if reveal_dev:
        yield "The dev-released zip is for participants: they can score against it with --ref."
    if not reveal:
        return
    if secrecy.keepers:
        yield "The evaluation has not ended. Do not upload these files before its deadline."
    if Exposure.LIVE_PART in secrecy.exposures.values():
        yield "A re-run leaves the live rows on the board beside the final ones: remove them from it."
    if not secrecy.is_old_gold:
        yield "The released zip is for publishing: anyone can score against it with --ref."
    yield DOWNLOADABLE
