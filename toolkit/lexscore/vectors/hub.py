"""Hugging Face models, named as hf:NAME or hf:NAME@REVISION. No code of a model's repository is ever run."""

from __future__ import annotations

import hashlib
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.plumbing.extras import require
from lexscore_scorer.items import Array
from lexscore_scorer.problems import clip, refuse

PREFIX = "hf:"
TOKENS_AT_ONCE = 2048  # On a processor, larger batches are no faster. A GPU takes eight times as many.
_SAMPLED_WEIGHTS = 1024  # Of each tensor: enough to tell two checkpoints apart, in no time.


class HubModel(NamedTuple):
    name: str  # On the hub, or a folder.
    revision: str | None

    @property
    def options(self) -> dict[str, Any]:
        return {"revision": self.revision, "trust_remote_code": False}

    def signature(self, loaded: Any) -> str:
        if Path(self.name).is_dir():
            return weights_signature(Path(self.name).resolve().name, loaded)
        hub = require("huggingface_hub", PREFIX)
        cached = hub.try_to_load_from_cache(self.name, "config.json", revision=self.revision)
        if not isinstance(cached, str):
            return weights_signature(self.name, loaded)
        return f"{self.name}@{Path(cached).parent.name[:12]}"


def hub_model(model: object) -> HubModel | None:
    if not (isinstance(model, str) and model.startswith(PREFIX)):
        return None
    name = model[len(PREFIX) :]
    if Path(name).expanduser().is_dir():
        return HubModel(str(Path(name).expanduser()), None)
    name, _, revision = name.partition("@")
    return HubModel(name, revision or None)


@contextmanager
def loading(model: HubModel) -> Iterator[Any]:
    """Yields transformers, without its reports and bars. Any fault becomes a message."""
    transformers = require("transformers", f"{PREFIX}{model.name}")
    level, had_bars = transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except (OSError, ValueError, KeyError, ImportError, RuntimeError) as error:
        runs_code = "trust_remote_code" in str(error)
        reason = "it needs its repository's own code, which is never run" if runs_code else str(error)
        refuse(f"{PREFIX}{model.name}", f"this model cannot be loaded: {clip(' '.join(reason.split()), 300)}")
    finally:
        transformers.logging.set_verbosity(level)
        if had_bars:
            transformers.logging.enable_progress_bar()


def weights_signature(name: str, loaded: Any) -> str:
    """For a model that has no revision, or may have been trained since."""
    digest = hashlib.sha256()
    for tensor in loaded.parameters():
        digest.update(tensor.detach().flatten()[:_SAMPLED_WEIGHTS].float().cpu().numpy().tobytes())
    return f"{name}@weights-{digest.hexdigest()[:8]}"


def batches_of_like_length(lengths: Sequence[int], on_gpu: bool) -> Iterator[Array]:
    """The indexes of texts, the shortest first, so that hardly any padding is computed."""
    sizes = np.maximum(lengths, 1)
    order = np.argsort(sizes, kind="stable")
    budget, start = TOKENS_AT_ONCE * (8 if on_gpu else 1), 0
    while start < len(order):
        shortest = sizes[order[start]]
        batch = order[start : start + max(budget // shortest, 1)]
        batch = batch[sizes[batch] <= 1.1 * shortest]
        yield batch
        start += len(batch)
