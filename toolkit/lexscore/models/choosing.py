"""From whatever a user gives as a model to a Model, and its name."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Mapping, Sequence

from lexscore import vectors as loading
from lexscore.models import encoders, pair_scorers
from lexscore.models.cosines import Cosines, Space
from lexscore.models.interface import Model
from lexscore.models.lookup import WordVectors
from lexscore.vectors.hub import hub_name, is_transformer
from lexscore_scorer.problems import LexscoreError, printable

_ENDINGS = r"(?<=.)(\.(vec|txt|bin|npy|npz|gz|bz2|xz|zip|csv|tsv|jsonl?))+$"
_MOST_FOLDERS = 8  # Of a path, to tell two models of one name apart.


def as_model(given: Any, limit: int | None, prompt: str | None) -> Model:
    """One model for all languages, or a mapping of languages to spaces of vectors. No file is read yet."""
    if is_by_name(given):
        spaces = {_same(space): _space(space, limit, prompt) for space in given.values()}
        return Cosines({language: spaces[_same(space)] for language, space in given.items()})
    if is_transformer(given):
        return encoders.HubSystem(given, prompt)
    if _is_score_table(given):
        return pair_scorers.score_table(path_of(given))
    return given if isinstance(given, Model) else Cosines({"": _word_vectors(given, limit)})


def require_use_for_prompt(models: Sequence[Any], prompt: str | None) -> None:
    singles = [own for model in models for own in (model.values() if is_by_name(model) else [model])]
    if prompt is not None and not any(is_transformer(own) for own in singles):
        raise LexscoreError("A prompt is for encoders and cross-encoders, and none of the models is one.")


def is_by_name(given: Any) -> bool:
    """Whether this is a mapping of names to models, and not itself a mapping of words to vectors."""
    if not isinstance(given, Mapping):
        return False
    first = next(iter(given.values()), None)
    is_pair = isinstance(first, tuple) and len(first) == 2 and hasattr(first[0], "__len__")
    is_table = getattr(first, "ndim", 1) == 2 or hasattr(first, "index_to_key") or hasattr(first, "wv")
    return isinstance(first, (str, Path, Mapping, Model)) or callable(first) or is_pair or is_table


def path_of(given: str | Path) -> Path:
    """The file or folder that a model is read from; or, for one on the hub, its name."""
    return Path(
        hub_name(given)[0] or str(given)[len(pair_scorers.PREFIX) * _is_score_table(given) :]
    ).expanduser()


def with_names(models: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """Each under the name that it was given, or else as much of its path as tells it apart."""

    def name_of(model: Any, index: int, folders: int) -> str:
        if not isinstance(model, (str, Path)):
            return f"model {index + 1}"
        path = path_of(model).resolve()
        return "/".join(path.parts[-folders:]) if folders else re.sub(_ENDINGS, "", path.name)

    for folders in range(_MOST_FOLDERS):
        names = [str(name) or name_of(model, index, folders) for index, (name, model) in enumerate(models)]
        if len(set(names)) == len(names):
            return {printable(name): model for name, (_, model) in zip(names, models)}
    raise LexscoreError("Two models have the same name. Name them, as in small=a.vec large=b.vec.")


def _is_score_table(given: Any) -> bool:
    return isinstance(given, str) and given.startswith(pair_scorers.PREFIX)


def _same(space: Any) -> object:
    """One file that serves several languages is read once."""
    return str(space) if isinstance(space, (str, Path)) else id(space)


def _space(given: Any, limit: int | None, prompt: str | None) -> Space:
    encoder = encoders.load(given, prompt) if is_transformer(given) else None
    if isinstance(encoder, Model) or isinstance(given, Model) or _is_score_table(given):
        raise LexscoreError("A system that scores pairs serves all languages, so give it alone.")
    return encoder or _word_vectors(given, limit)


def _word_vectors(given: Any, limit: int | None) -> WordVectors:
    if isinstance(given, (str, Path)):
        loading.existing(given)  # A mistyped last file should not wait for the others to be read.
    elif hasattr(given, "forward"):
        raise LexscoreError(
            f"Give a model of transformers by its name or folder, as 'hf:NAME'. {loading.KINDS}"
        )
    return WordVectors(given, limit)
