"""Sentence encoders, plain transformers and cross-encoders, through sentence-transformers."""

from __future__ import annotations

from inspect import ismethod
from typing import Any, Callable, Sequence

import numpy as np

from lexscore.models.cosines import Cosines, Found, Space, sharing_one_vector
from lexscore.models.interface import Model, PairScores, Term, TermPair, harder
from lexscore.plumbing.extras import require
from lexscore.plumbing.progress import progress
from lexscore.vectors.geometry import is_usable
from lexscore.vectors.hub import PREFIX, HubModel, batches_of_like_length, loading, weights_signature
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError

_OLDEST_VERSION = 6  # Earlier ones run the code that a model's folder names.


class Encoder(Space):
    def __init__(self, model: Any, prompt: str | None, signature: str = "") -> None:
        self.model, self.prompt, self.signature = model, prompt, signature or _signature(model)

    def find(self, terms: Sequence[Term]) -> dict[Term, Found]:
        texts = list(dict.fromkeys(term.bare for term in terms))
        lengths, routes = _tokenised(self.model, texts)
        vectors = dict(zip(texts, _in_batches(self.model, self.model.encode, texts, lengths, self.prompt)))
        known = {
            text: vectors[text]
            for text, route in zip(texts, routes)
            if route != "unknown" and is_usable(vectors[text])
        }
        unknown = sharing_one_vector(known).union(set(texts) - set(known))
        found = {
            t: Found("unknown", None) if t in unknown else Found(route, known[t])
            for t, route in zip(texts, routes)
        }
        return {term: found[term.bare] for term in terms}

    def advice(self) -> str:
        return "Its tokenizer does not know their script."


class CrossEncoding(Model):
    def __init__(self, model: Any, prompt: str | None, signature: str = "") -> None:
        self.model, self.prompt, self.signatures = model, prompt, [signature or _signature(model)]

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        if self.model.num_labels != 1:
            raise LexscoreError(
                f"This cross-encoder gives {self.model.num_labels} numbers for a pair, not a score."
            )
        bare = [(first.bare, second.bare) for first, second in pairs]
        texts, distinct = (
            list(dict.fromkeys(text for pair in bare for text in pair)),
            list(dict.fromkeys(bare)),
        )
        text_lengths, text_routes = _tokenised(self.model, texts)
        length_of, route_of = dict(zip(texts, text_lengths)), dict(zip(texts, text_routes))
        lengths = [length_of[first] + length_of[second] for first, second in distinct]
        score_of = dict(
            zip(distinct, _in_batches(self.model, self.model.predict, distinct, lengths, self.prompt))
        )
        routes = [harder(route_of[first], route_of[second]) for first, second in bare]
        values = [np.nan if route == "unknown" else score_of[pair] for pair, route in zip(bare, routes)]
        return PairScores(np.array(values, float), routes)


class HubSystem(Model):
    """Loads its model only when it scores, so that a comparison holds one in memory at a time."""

    def __init__(self, named: HubModel, prompt: str | None) -> None:
        self.named, self.prompt = named, prompt
        _library(named)

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        loaded = load(self.named, self.prompt)
        model = loaded if isinstance(loaded, Model) else Cosines({"": loaded})
        scores = model.score(pairs)
        self.signatures = model.signatures
        return scores


def load(named: HubModel, prompt: str | None) -> Encoder | CrossEncoding:
    library = _library(named)
    with loading(named) as transformers:
        try:
            heads = transformers.AutoConfig.from_pretrained(named.name, **named.options).architectures or []
        except ValueError:  # Static embeddings have no such configuration.
            heads = []
        scores_pairs = any(head.endswith("ForSequenceClassification") for head in heads)
        model = (library.CrossEncoder if scores_pairs else library.SentenceTransformer)(
            named.name, **named.options
        )
    return (CrossEncoding if scores_pairs else Encoder)(model, prompt, named.signature(model))


def is_encoder(given: Any) -> bool:
    return bool(_classes(given) & {"SentenceTransformer", "CrossEncoder"})


def as_encoder(given: Any, prompt: str | None) -> Encoder | CrossEncoding | None:
    """For a model of sentence-transformers, or its method `encode`."""
    if not is_encoder(given):
        return None
    return (CrossEncoding if "CrossEncoder" in _classes(given) else Encoder)(_owner(given), prompt)


def _owner(given: Any) -> Any:
    return given.__self__ if ismethod(given) and given.__name__ in ("encode", "predict") else given


def _classes(given: Any) -> set[str]:
    """By name, since importing the library takes seconds."""
    return {kind.__name__ for kind in type(_owner(given)).__mro__}


def _library(named: HubModel) -> Any:
    library = require("sentence_transformers", f"{PREFIX}{named.name}")
    if int(library.__version__.partition(".")[0]) < _OLDEST_VERSION:
        raise LexscoreError(
            f"{PREFIX} needs version {_OLDEST_VERSION}: pip install --upgrade sentence-transformers"
        )
    return library


def _signature(model: Any) -> str:
    name = getattr(getattr(model, "model_card_data", None), "base_model", None)
    return weights_signature(name or type(model).__name__, model)


def _tokenised(model: Any, texts: list[str]) -> tuple[list[int], list[str]]:
    """Each text's length, and its route: a piece that the tokenizer lacks is lost to the model."""
    tokenizer: Any = getattr(model, "tokenizer", None)
    if not hasattr(tokenizer, "unk_token_id"):
        return list(map(len, texts)), ["exact"] * len(texts)
    pieces = tokenizer(texts, add_special_tokens=False)["input_ids"]
    lost = [ids.count(tokenizer.unk_token_id) for ids in pieces]
    routes = ["unknown" if n == len(ids) else "some words" if n else "exact" for n, ids in zip(lost, pieces)]
    return [len(ids) + 2 for ids in pieces], routes


def _in_batches(
    model: Any, run: Callable[..., Array], inputs: list[Any], lengths: list[int], prompt: str | None
) -> list[Array]:
    results: dict[int, Array] = {}
    options = {"show_progress_bar": False, **({} if prompt is None else {"prompt": prompt})}
    with progress("Encoding", "text", total=len(inputs)) as bar:
        for batch in batches_of_like_length(lengths, on_gpu=model.device.type != "cpu"):
            rows = batch.tolist()
            results.update(zip(rows, run([inputs[row] for row in rows], batch_size=len(rows), **options)))
            bar.update(len(rows))
    return [results[row] for row in range(len(inputs))]
