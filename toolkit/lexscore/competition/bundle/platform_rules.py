"""A check for each edit of competition.yaml that a platform would refuse, or silently mishandle."""

from __future__ import annotations

import re
import uuid
from datetime import timedelta

from lexscore.competition.opening import Competition, Phase
from lexscore_scorer.reading.settings import Section

_FLAGS = (
    "enable_detailed_results",
    "registration_auto_approve",
    "forum_enabled",
    "auto_run_submissions",
    "make_programs_available",
    "can_participants_make_submissions_public",
    "show_detailed_results_in_leaderboard",
    "show_detailed_results_in_submission_panel",
)
_OPTIONAL_TEXTS = ("contact_email", "reward", "queue")
_ADDRESS = r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*"
_DOMAIN = r"localhost|([^\W_]([\w-]*[^\W_])?\.)+[^\W_][\w-]*[^\W_]"
_HIDING = ("hide_output", "hide_score_output", "hide_prediction_output")


_MAIN_KEYS = ("version", "title", "description", "image", "terms", "pages", "docker_image")
_TASK_KEYS = ("index", "name", "description", "scoring_program", "reference_data", "split", "feedback")
_PHASE_KEYS = ("index", "name", "description", "start", "end", "tasks", "starting_kit", "public_data")
_LIMITS = ("max_submissions", "max_submissions_per_day", "runs_counted", "execution_time_limit")


def check_settings(competition: Competition) -> None:
    top = competition.settings
    top.allow(*_MAIN_KEYS, "tasks", "phases", "leaderboards", *_FLAGS, *_OPTIONAL_TEXTS)
    _check_general(top)
    for task in top.sections("tasks"):
        task.allow(*_TASK_KEYS)
        task.text("name", limit=256)
        task.text("description")
    for number, section in enumerate(top.sections("phases")):
        _check_phase(section, number)
    for phase in competition.phases:
        if phase.start and phase.end and phase.end <= phase.start:
            phase.settings.complain("end", "not after the start")
    for earlier, later in zip(competition.phases, competition.phases[1:]):
        if later.number == earlier.number + 1:
            _check_succession(earlier, later)


def _check_general(top: Section) -> None:
    if top.content.get("version") != 2:
        top.complain("version", "expected 2", "Codabench reads any other as CodaLab's format.")
    top.text("title")
    top.text("description")
    if not re.fullmatch(r"(\S+(:(?!latest$)[\w.-]+))?", top.text("docker_image", limit=128)):
        top.complain("docker_image", "not pinned", "Name a tag, as in codalab/codalab-legacy:py312.")
    flags = {key: top.flag(key) for key in _FLAGS}
    if not flags["enable_detailed_results"]:
        top.complain("enable_detailed_results", "must be true, or nobody sees the detail page")
    top.text("reward", "")
    email = top.text("contact_email", "", limit=256).strip()
    user, _, domain = email.rpartition("@")
    if email and not (re.fullmatch(_ADDRESS, user, re.ASCII) and re.fullmatch(_DOMAIN, domain)):
        top.complain("contact_email", "Codabench takes only one bare address, such as name@example.org")
    try:
        uuid.UUID(top.text("queue", "") or "0" * 32)
    except ValueError:
        top.complain("queue", "Codabench takes only a queue's vhost, which is a UUID, and not its name")


def _check_phase(section: Section, number: int) -> None:
    section.allow(*_PHASE_KEYS, *_LIMITS, *_HIDING)
    section.text("name", limit=50)
    section.text("description", "", limit=1000)
    section.integer("execution_time_limit", 600)
    section.integer("max_submissions_per_day")  # Left out, the platforms' defaults differ.
    for key in _HIDING:
        if section.flag(key):
            section.complain(key, "both platforms leak what they hide", "Set the task's feedback to blind.")
    if section.integer("index", least=0) != number:
        section.complain("index", f"expected {number}", "List the phases in order, from 0.")


def _check_succession(earlier: Phase, later: Phase) -> None:
    if "end" not in earlier.settings.content:
        earlier.settings.complain("end", "this key is missing", "Only the last phase may be open-ended.")
    elif later.start and earlier.end and later.start <= earlier.end:
        later.settings.complain("start", "the phase before must end strictly before this one starts")
    elif later.start and earlier.end and later.start - earlier.end > timedelta(minutes=1):
        message = "on CodaLab the phase before would stay open past its end, until this start"
        later.settings.complain("start", message, "Start within a minute of that end.")
