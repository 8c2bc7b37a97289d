"""The kinds of model, and the way from whatever a user gives to one of them.

A new kind is a System, or a VectorSystem if it gives vectors, and a line in `_as_system` or `_BY_PREFIX`.
"""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, Sequence

import numpy as np

from lexscore import vectors
from lexscore.kit.options import listed
from lexscore.models import (
    UNKNOWN,
    Found,
    PairScores,
    System,
    Term,
    TermPair,
    VectorSystem,
    sharing_one_vector,
    terms_of,
)
from lexscore.models.lookup import WordVectors
from lexscore.stats import distinct
from lexscore.vectors import is_usable
from lexscore.vectors.hub import Transformer, hub_name, is_transformer, library
from lexscore_scorer.items import NUMBER, Array, Item
from lexscore_scorer.problems import LexscoreError, plural, printable, quote, refuse, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.values import LineFormat, read_values

_ENDINGS = r"(?<=.)(\.(vec|txt|bin|npy|npz|gz|bz2|xz|zip|csv|tsv|jsonl?))+$"
_MOST_FOLDERS = 8  # Of a path, to tell two models of one name apart.


class TransformerLayer(VectorSystem):
    """Loads its model only when it scores, so that a comparison holds one in memory at a time."""

    def __init__(self, given: Any, prompt: str | None, layer: int | None, siblings: list[Any]) -> None:
        """`siblings` is shared by all layers of this model and prompt. One pass serves them all."""
        library()
        self.given, self.prompt, self.layer, self.siblings = given, prompt, layer, siblings
        self.found: dict[Term, Found] = {}
        siblings.append(self)

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        if not self.found:
            transformer = Transformer(self.given, self.prompt)
            if transformer.is_classifier and self.layer is None:
                return self._cross_encode(transformer, pairs)
            self._encode(transformer, terms_of(pairs))
        return super().score(pairs)

    def find(self, terms: Sequence[Term]) -> Mapping[Term, Found]:
        if not self.found.keys() >= set(terms):
            self._encode(Transformer(self.given, self.prompt), terms)
        found, self.found = self.found, {}
        return found

    def advice(self) -> str:
        return "Its tokenizer may not know their script." if self.settings else ""

    def _cross_encode(self, transformer: Transformer, pairs: Sequence[TermPair]) -> PairScores:
        if not transformer.scores_pairs:
            found = f"it gives {plural(transformer.model.num_labels, 'number')} for a pair"
            remedy = (
                "Choose one in a lexscore.PairScorer. For the vectors of words in context, add --layer -1."
            )
            refuse(transformer.title, found, remedy)
        texts = {term: transformer.marked(term)[0] if term.spans else term.bare for term in terms_of(pairs)}
        values, lost = transformer.score_pairs(
            [(texts[first], texts[second]) for _, (first, second) in pairs]
        )
        self.settings = transformer.settings(None, of_uses=any(term.spans for term in texts))
        self.notes = transformer.notes
        return PairScores(values, np.array(list(map(_route, lost))))

    def _encode(self, transformer: Transformer, terms: Sequence[Term]) -> None:
        """For this layer, and for the others that have not scored yet."""
        self.siblings[:] = [other for other in self.siblings if other is not self]
        has_texts = not all(term.spans for term in terms)
        layers = {self: transformer.layer_number(self.layer, has_texts)}
        for other in self.siblings:
            with suppress(LexscoreError):  # A layer that the model lacks fails when its own turn comes.
                if other.layer is not None or not transformer.is_classifier:
                    layers[other] = transformer.layer_number(other.layer, has_texts)
        for are_uses in sorted({bool(term.spans) for term in terms}):
            chosen = [term for term in terms if bool(term.spans) == are_uses]
            texts = [term.bare for term in chosen]
            if are_uses:
                matrices, lost = transformer.encode_uses(chosen, list(layers.values()))
            else:
                matrices, lost = transformer.encode_texts(texts, list(layers.values()))
            similarity = transformer.similarity(are_uses)
            for (system, layer), matrix in zip(layers.items(), matrices):
                known = {text: vector for text, vector in zip(texts, matrix) if is_usable(vector)}
                unknown = sharing_one_vector(known)
                for term, vector, share in zip(chosen, matrix, lost):
                    is_known = term.bare not in unknown and is_usable(vector)
                    system.found[term] = Found(_route(share), vector) if is_known else UNKNOWN
                system.record({**transformer.settings(layer, are_uses), "similarity": similarity})
                system.notes = transformer.notes
                if similarity != "cosine":
                    system.similarity = {**system.similarity, are_uses: transformer.model.similarity_pairwise}


def _route(share_lost: float) -> str:
    """A piece that the tokenizer lacks is lost to the model."""
    return "unknown" if share_lost == 1 else "some words" if share_lost else "exact"


class UseEncoder(VectorSystem):
    """A model of words in context, for `predict` and `compare`.

    Args:
        function: Takes a list of uses, and returns a matrix with a row for each, as for `measure_change`. A
            use has `text`, and its target's `start` and `end` in that. A row of NaN is a use that it cannot
            encode. It is called once, with each distinct use.

    Example:
        >>> place = UseEncoder(lambda uses: [[use.start, len(use.text)] for use in uses])
        >>> columns = {"texts": ["sentence1", "sentence2"], "spans": ["span1", "span2"]}
        >>> lexscore.compare({"place": place}, "examples/targets.csv", **columns).rows()[0]["coverage"]
        1.0
    """

    def __init__(self, function: Callable[[list[Any]], Any]) -> None:
        if not callable(function):
            raise LexscoreError("UseEncoder takes a function from a list of uses to a matrix.")
        self.function = function

    def find(self, terms: Sequence[Term]) -> Mapping[Term, Found]:
        # A word or a sentence is a use whose target is all of it.
        uses, rows = distinct(
            [
                t._replace(language="") if t.spans else Term("", t.bare, t.bare, ((0, len(t.bare)),))
                for t in terms
            ]
        )
        matrix = vectors.encoded(self.function, uses)
        found = [Found("exact", vector) if is_usable(vector) else UNKNOWN for vector in matrix]
        return {term: found[row] for term, row in zip(terms, rows)}


class ByLanguage(VectorSystem):
    """Aligned spaces. One may serve several languages."""

    def __init__(self, spaces: Mapping[str, VectorSystem]) -> None:
        self.spaces, self.languages = spaces, frozenset(spaces)

    def find(self, terms: Sequence[Term]) -> Mapping[Term, Found]:
        shares: dict[VectorSystem, list[Term]] = {}
        for term in terms:
            shares.setdefault(self.spaces[term.language], []).append(term)
        found = {term: entry for space, share in shares.items() for term, entry in space.find(share).items()}
        for space in shares:
            self.record(space.settings)
        self.notes = [note for space in shares for note in space.notes]
        self.similarity = next(iter(shares)).similarity
        if any(space.similarity != self.similarity for space in shares):
            raise LexscoreError("The models differ in their similarity, so they are not in one space.")
        return found

    def advice(self) -> str:
        return next(iter(self.spaces.values())).advice()


class _Sentence(str):
    """A use's text, which also tells where the target is."""

    text: str
    start: int
    end: int


class PairScorer(System):
    """A system that scores pairs, for `predict` and `compare`.

    Args:
        function: Takes a list of `(word1, word2)`, and returns a number for each, or None for a pair that it
            cannot score. It is called once, with each distinct pair as its benchmark spells it. For a word in
            context it gets the sentence, as a string that also has the target's `start` and `end`.

    Example:
        >>> overlap = PairScorer(lambda pairs: [len(set(a) & set(b)) for a, b in pairs])
        >>> lexscore.compare({"letters": overlap}, "examples/ratings.csv").rows()[0]["coverage"]
        1.0
    """

    chooses_scale = True

    def __init__(self, function: Callable[[list[tuple[str, str]]], Iterable[float | None]]) -> None:
        if not callable(function):
            raise LexscoreError("PairScorer takes a function from a list of pairs to a number for each.")
        self.function = function

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        asked, rows = distinct((a.text, a.spans, b.text, b.spans) for _, (a, b) in pairs)
        texts = [(_as_text(a, in_a), _as_text(b, in_b)) for a, in_a, b, in_b in asked]
        given = vectors.in_order(self.function(list(texts)), texts)
        try:
            scores = np.array([np.nan if score is None else float(score) for score in given])
        except (TypeError, ValueError):
            scores = np.empty(0)
        if len(scores) != len(asked) or np.isinf(scores).any() or isinstance(given, (Mapping, set)):
            raise LexscoreError(
                "A PairScorer's function must return one finite number, or None, for each pair in turn."
            )
        return _as_given(scores[rows])


def _as_text(text: str, spans: Sequence[tuple[int, int]]) -> str:
    if not spans:
        return text
    sentence = _Sentence(text)
    sentence.text, (sentence.start, sentence.end) = text, spans[0]
    return sentence


def _as_given(values: Array) -> PairScores:
    return PairScores(values, np.where(np.isnan(values), "unknown", "exact"))


class ScoreTable(System):
    """Rows of a pair's two words, or of an item's IDs, and a score. A pair that it lacks is unknown."""

    needs_text, chooses_scale = False, True

    def __init__(self, path: Path) -> None:
        self.name, self.data = path.name, read_file(path)

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        name, ids = self.name, [pair.id for pair in pairs]
        kind = NUMBER._replace(gap_remedy="Leave out the pairs that have no score.")
        form = LineFormat("pair" if max(map(len, ids)) == 2 else "item", kind, ids)
        sheet = form.read_sheet(name, self.data)
        given = read_values(sheet, form)
        if given.problems:
            raise LexscoreError(*given.problems)
        if given.items is None:
            refuse(name, "expected two words, or an item's ID, and a score on each line")
        score_of: dict[Item, float] = {}
        for line, item, score in zip(given.lines, given.items, given.values.tolist()):
            if score_of.setdefault(item, score) != score:
                refuse(name, "which has another score on an earlier line", "Keep one.", line, quote(*item))
        texts_of: dict[Item, object] = {}
        for item, terms in pairs:
            texts = [term.text for term in terms]
            if item in score_of and texts_of.setdefault(item, texts) != texts:
                refuse(
                    name, "which is the ID of two items", "Take one dataset at a time.", found=quote(*item)
                )
        # Some scores depend on the order, so a swapped pair is neither used nor silently counted as missing.
        unused = set(score_of).difference(ids)
        swapped = [
            quote(*item) for item in dict.fromkeys(ids) if item not in score_of and item[::-1] in unused
        ]
        if swapped:
            message = f"{plural(len(swapped), 'pair')} only in the other order: {some(swapped, 3)}"
            refuse(name, message, "Write each pair's words in the benchmark's order.")
        return _as_given(np.array([score_of.get(item, np.nan) for item in ids]))

    def advice(self) -> str:
        return (
            "A pair must be spelled and ordered as in the benchmark. For items in context, name their --id."
        )


_BY_PREFIX: dict[str, Callable[[Path], System]] = {"scores:": ScoreTable}  # Kinds that are read from a file.


def systems_from(
    given: Sequence[tuple[str, Any]], limit: int | None, layer: Any, prompt: Any
) -> dict[str, System]:
    """Each model under its name, or once for each of its layers. No model is read yet."""
    models = _with_names(given)
    names = [
        name
        for name, model in models.items()
        if any(map(is_transformer, model.values() if is_by_name(model) else [model]))
    ]
    layers, prompts = _by_model("layer", layer, names), _by_model("prompt", prompt, names)
    passes: dict[object, list[TransformerLayer]] = {}
    systems = []
    for name, model in models.items():
        *other_prompts, text = prompts.get(name) or [None]
        if other_prompts:
            raise LexscoreError(f"{name} has two prompts. Give it twice, as in a=hf:NAME b=hf:NAME.")
        numbers = list(dict.fromkeys(layers.get(name) or [None]))
        for number in numbers:
            if not (number is None or re.fullmatch(r"-?\d+", number)):
                raise LexscoreError(f"--layer takes a whole number, as in 6 or NAME=6, not {quote(number)}.")
            siblings = passes.setdefault((_identity(model), text), [])
            system = _as_system(model, limit, text, None if number is None else int(number), siblings)
            systems.append((f"{name} layer {number}" if len(numbers) > 1 else name, system))
    return _with_names(systems)


def _as_system(
    given: Any, limit: int | None, prompt: str | None, layer: int | None, siblings: list[Any]
) -> System:
    if is_by_name(given):
        spaces: dict[object, Any] = {
            _identity(m): _as_system(m, limit, prompt, layer, []) for m in given.values()
        }
        if not all(isinstance(space, VectorSystem) for space in spaces.values()):
            raise LexscoreError("A system that scores pairs serves all languages, so give it alone.")
        return ByLanguage({language: spaces[_identity(model)] for language, model in given.items()})
    if isinstance(given, System):
        return given
    if is_transformer(given):
        return TransformerLayer(given, prompt, layer, siblings)
    if _prefix(given):
        return _BY_PREFIX[_prefix(given)](path_of(given))
    if isinstance(given, (str, Path)):
        vectors.existing(given)  # A mistyped last file should not wait for the others to be read.
    elif hasattr(given, "forward"):
        raise LexscoreError(
            f"Give a model of transformers by its name or folder, as 'hf:NAME'. {vectors.KINDS}"
        )
    return WordVectors(given, limit)


def is_by_name(given: Any) -> bool:
    """Whether this is a mapping of names to models, and not itself a mapping of words to vectors."""
    if not isinstance(given, Mapping):
        return False
    first = next(iter(given.values()), None)
    is_pair = isinstance(first, tuple) and len(first) == 2 and hasattr(first[0], "__len__")
    is_table = getattr(first, "ndim", 1) == 2 or hasattr(first, "index_to_key") or hasattr(first, "wv")
    return isinstance(first, (str, Path, Mapping, System)) or callable(first) or is_pair or is_table


def path_of(given: str | Path) -> Path:
    """The file or folder that a model is read from; or, for one on the hub, its name."""
    return Path(hub_name(given)[0] or str(given)[len(_prefix(given)) :]).expanduser()


def _prefix(given: Any) -> str:
    return next((prefix for prefix in _BY_PREFIX if isinstance(given, str) and given.startswith(prefix)), "")


def _identity(model: Any) -> object:
    """One file or model that is given several times is read once."""
    return str(model) if isinstance(model, (str, Path)) else id(model)


def _with_names(models: Sequence[tuple[str, Any]]) -> dict[str, Any]:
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


def _by_model(option: str, given: Any, names: Sequence[str]) -> dict[str, list[Any]]:
    """An option's values for each transformer: those after its name, or else those without a name."""
    is_mapping = isinstance(given, Mapping)
    if is_mapping:
        given = [f"{name}={value}" for name, values in given.items() for value in listed(values)]
    values: dict[str, list[str]] = {}
    for entry in map(str, listed(given)):
        name, equals, value = entry.partition("=")
        if not (equals and (is_mapping or name in names or re.fullmatch(r"(hf:)?[\w./@-]*", name))):
            name, value = "", entry
        if not names:
            raise LexscoreError(f"A {option} is for transformers, and none of the models is one.")
        if name and name not in names:
            raise LexscoreError(
                f"--{option} {quote(entry)} names none of the transformers: {some(names)}. "
                "If that is no name, put = before it."
            )
        values.setdefault(name, []).append(value)
    return {name: values.get(name) or values.get("", []) for name in names}
