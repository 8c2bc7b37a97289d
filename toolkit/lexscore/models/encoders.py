"""Sentence encoders, plain transformers and cross-encoders as models of pairs."""

from __future__ import annotations

from typing import Any, Sequence

from lexscore.models.cosines import Cosines, Found, Space, sharing_one_vector
from lexscore.models.interface import Model, PairScores, Term, TermPair
from lexscore.vectors import is_usable
from lexscore.vectors.hub import Transformer, library


class Encoder(Space):
    def __init__(self, transformer: Transformer) -> None:
        self.transformer, self.signature = transformer, transformer.revision

    def find(self, terms: Sequence[Term]) -> dict[Term, Found]:
        texts = list(dict.fromkeys(term.bare for term in terms))
        [vectors], lost = self.transformer.encode_texts(texts, [None])
        known = {text: vector for text, vector in zip(texts, vectors) if is_usable(vector)}
        unknown = sharing_one_vector(known).union(set(texts) - set(known))
        found = {
            text: Found("unknown", None) if text in unknown else Found(_route(share), known[text])
            for text, share in zip(texts, lost)
        }
        return {term: found[term.bare] for term in terms}

    def advice(self) -> str:
        return "Its tokenizer does not know their script."


class CrossEncoding(Model):
    def __init__(self, transformer: Transformer) -> None:
        self.transformer, self.signatures = transformer, [transformer.revision]

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        values, lost = self.transformer.score_pairs([(first.bare, second.bare) for first, second in pairs])
        return PairScores(values.astype(float), list(map(_route, lost)))


class HubSystem(Model):
    """Loads its model only when it scores, so that a comparison holds one in memory at a time."""

    def __init__(self, given: Any, prompt: str | None) -> None:
        self.given, self.prompt = given, prompt
        library()

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        loaded = load(self.given, self.prompt)
        model = loaded if isinstance(loaded, Model) else Cosines({"": loaded})
        scores = model.score(pairs)
        self.signatures = model.signatures
        return scores


def load(given: Any, prompt: str | None) -> Encoder | CrossEncoding:
    transformer = Transformer(given, prompt)
    return CrossEncoding(transformer) if transformer.scores_pairs else Encoder(transformer)


def _route(share_lost: float) -> str:
    return "unknown" if share_lost == 1 else "some words" if share_lost else "exact"
