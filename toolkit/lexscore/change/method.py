"""A model on given periods, with its controls: all that measuring and the report need to know of either."""

from __future__ import annotations

from functools import lru_cache, partial
from itertools import compress
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

from lexscore.change import DEFAULT_USES, ModelOptions, counts, models
from lexscore.change.controls import EXACT_CONTROLS, GENUINE, orders_of
from lexscore.change.models import Contextual, Spaces, VectorFiles, cosines, holds_vectors, read_space
from lexscore.corpora import CorpusOptions
from lexscore.corpora.bins import MAX_BINS, Bin, list_parts
from lexscore.corpora.corpus import LEAST_DOCUMENTS, Corpus
from lexscore.corpora.plan import make_plan, plan_of_vectors
from lexscore.corpora.reading import read_corpus
from lexscore.corpora.words import is_one_word, require_spaces
from lexscore.vectors import row_products
from lexscore.vectors.hub import TargetEncoder, is_transformer
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, plural, quote

MANY_CONTROLS = 199  # Where a control is a sum of counts or vectors.
FEW_CONTROLS = 3  # Where it is another fit.
FIRST_CONTROLS = 39  # Enough to know a word's noise. Only a small p needs more.
MAX_CONTROLS = 10_000
LEAST_USES = 10  # Of a word in each bin, for any figure but its plain distance.
STEADY = 1.5  # The most that a word's frequency may differ between bins, where controls even out its counts.

Tell = Callable[[Sequence[str]], object]


class Model(NamedTuple):
    description: str
    spaces: Callable[[Corpus, Array, Array], Spaces]
    controls: int = FEW_CONTROLS  # By default.
    distances: Callable[[Corpus, Array, Array], Array] | None = None  # If they have a faster way.
    keeps_counts: bool = True  # Whether its controls can give each word its real count in each bin.
    contextual: Contextual | None = None
    signature: str = ""
    notes: Sequence[str] = ()


def _counting(description: str, shares: str) -> Model:
    return Model(
        description, partial(counts.matrices, shares), MANY_CONTROLS, partial(counts.distances, shares)
    )


MODELS = {
    "ppmi": _counting("PPMI", "bin"),
    "ppmi-tr": _counting("PPMI, temporally referenced", "all"),
    "svd": Model("SVD, aligned", models.aligned_svd),
    "svd-tr": Model("SVD, temporally referenced", models.referenced_svd),
    "sgns": Model("skip-gram, aligned", models.aligned_skipgram, keeps_counts=False),
    "sgns-tr": Model("skip-gram, temporally referenced", models.referenced_skipgram),
}


def load_model(model: Any, options: ModelOptions) -> Model:
    if isinstance(model, str) and model in MODELS:
        return MODELS[model]._replace(signature=f"model:{model}")
    signature, notes = "model:function", []
    if is_transformer(model):
        model = TargetEncoder(model, options.layer)
        signature, notes = model.signature, model.notes
    if not callable(model):
        raise LexscoreError(
            f"{quote(str(model))} is no model. Use {', '.join(MODELS)}, hf:NAME or, in Python, a function "
            "from uses to vectors."
        )
    contextual = Contextual(model, options.uses or DEFAULT_USES, options.seed)
    signature += f"|distance:{options.distance or 'apd'}|uses:{contextual.uses}"
    description = signature.replace("|", ", ").replace(":", " ")
    return Model(
        description, contextual.spaces, MANY_CONTROLS, contextual=contextual, signature=signature, notes=notes
    )


class Method(NamedTuple):
    """What change is measured on, which is a corpus or vector files in time bins, and how."""

    bins: Sequence[Bin]
    corpus: Corpus | None  # With vector files, the texts that they were trained on, if the user named those.
    vectors: VectorFiles | None = None
    given_controls: Sequence[Method] = ()
    options: ModelOptions = ModelOptions()
    model: Model = MODELS["ppmi"]
    controls: int = MANY_CONTROLS

    def using(self, model: Model) -> Method:
        are_given, stated = self.given_controls or self.vectors, self.options.controls
        if (self.vectors and model.signature != "model:ppmi") or (stated and are_given):
            raise LexscoreError(
                "--model needs texts, and so does --controls, which cannot go with --control."
            )
        if self.vectors:
            signature = f"model:vectors|aligned:{'before' if self.vectors.aligned else 'procrustes'}"
            model = model._replace(description="the given vectors", signature=signature)
        elif self.corpus and not model.contextual:
            require_spaces(" ".join(use.text for use in self.corpus.text.uses[:1000]))
        if are_given:
            model = model._replace(controls=len(self.given_controls), distances=None, keeps_counts=False)
        return self._replace(model=model, controls=model.controls if stated is None else stated)

    def on(self, numbers: Sequence[int]) -> Method:
        """These bins alone."""
        if list(numbers) == list(range(len(self.bins))):
            return self
        return self._replace(
            bins=[self.bins[number] for number in numbers],
            corpus=self.corpus and self.corpus.only(numbers, self.controls > 0),
            vectors=self.vectors and self.vectors._replace(paths=[self.vectors.paths[n] for n in numbers]),
            given_controls=[control.on(numbers) for control in self.given_controls],
        )

    @property
    def states_controls(self) -> bool:
        """Whether the user gave them, or said how many."""
        return bool(self.options.controls or self.given_controls)

    def in_brief(self) -> Method:
        """With no more controls than it takes to know the noise, unless they are stated."""
        return self if self.states_controls else self._replace(controls=min(self.controls, FIRST_CONTROLS))

    @property
    def targets(self) -> Sequence[str]:
        return self.corpus.text.targets if self.corpus else ()

    @property
    def kind(self) -> str:
        return "vector files" if self.vectors else "a collection of uses" if self.targets else "texts"

    @property
    def unit_name(self) -> str:
        """What its controls shuffle, unless they are the user's."""
        return self.corpus.unit_name if self.corpus and not self.given_controls else ""

    def with_uses(self, words: Sequence[str]) -> list[str]:
        """In a collection of uses, a word that is no target has no uses, though its contexts may hold it."""
        if not (self.corpus and self.targets):
            return list(words)
        is_target = np.isin(self.corpus.ids(words), self.corpus.ids(self.targets))
        return np.where(is_target, np.array(words, object), "").tolist()

    def counts(self, words: Sequence[str]) -> Array:
        """Words by bins. NaN without a corpus."""
        if not self.corpus:
            return np.full((len(words), len(self.bins)), np.nan)
        return self.corpus.by_bin(self.corpus.by_unit(self.corpus.ids(words)))

    def commonest(self, most: int, least: int = 0) -> list[str]:
        """Those of the `most` commonest words that occur at `least` this often in every bin."""
        if not self.corpus:
            return self.vectors.first_words(most) if self.vectors else []
        words = self.corpus.commonest(most)
        return list(compress(words, self.counts(words).min(axis=1) >= least))

    def spaces(self, words: Sequence[str], rounds: range) -> Spaces:
        """For each round, each bin's matrix."""
        if self.given_controls:
            versions = [
                other._replace(model=self.model, given_controls=()) for other in (self, *self.given_controls)
            ]
            return (next(versions[number].spaces(words, GENUINE)) for number in rounds)
        if self.vectors:
            return iter([self.vectors.spaces(words)])
        return self._run(self.model.spaces, words, rounds)

    def distances(self, words: Sequence[str], rounds: range) -> Array:
        """Rounds by words by steps. NaN where a bin lacks the word."""
        if self.model.distances:
            return self._run(self.model.distances, words, rounds)
        return np.array(list(map(self.curves, self.spaces(words, rounds))))

    def _run(
        self, function: Callable[[Corpus, Array, Array], Any], words: Sequence[str], rounds: range
    ) -> Any:
        assert self.corpus
        return function(
            self.corpus, self.corpus.ids(words), orders_of(self.corpus, rounds, self.options.seed)
        )

    def curves(self, spaces: Sequence[Any]) -> Array:
        """Words by steps: the distances in one round."""
        similarities = np.array(list(map(cosines, spaces, spaces[1:])), float)
        if self.model.contextual and self.options.distance != "prototype":
            similarities = np.where(
                np.isnan(similarities), np.nan, list(map(row_products, spaces, spaces[1:]))
            )
        return 1 - similarities.T

    def evidence(self, words: Sequence[str]) -> tuple[Array, Array, Array]:
        """By word and bin, the count and any reason why it is too low. Then the words with fair controls."""
        corpus, contextual, found = self.corpus, self.model.contextual, self.counts(words)
        if not corpus:
            return found, np.full(found.shape, "", object), np.zeros(len(words), bool)
        ids = corpus.ids(words)
        by_unit = contextual.sample(corpus, ids)[0] if contextual else corpus.by_unit(ids)
        measured = corpus.by_bin(by_unit)
        is_cut = [not n and not is_one_word(word, corpus.text.language) for word, n in zip(words, ids)]
        faults = {
            "cut apart at its punctuation": np.array(is_cut, bool)[:, None],
            "not in both bins": found == 0,
            "unknown to the model": measured == 0,
        }
        if self.controls:
            faults[f"used under {LEAST_USES} times"] = found < LEAST_USES
            faults[f"measured in under {LEAST_USES} uses"] = measured < LEAST_USES
            documents = corpus.by_bin(np.sign(by_unit))
            faults[f"in under {LEAST_DOCUMENTS} {corpus.unit_name}"] = documents < LEAST_DOCUMENTS
        # Controls that even out a word's counts understate its noise.
        shares = found / corpus.bin_sizes
        is_fair = self.model.keeps_counts | (shares.max(axis=1) <= STEADY * shares.min(axis=1))
        reasons = np.select(list(faults.values()), list(faults), "").astype(object)
        return measured if self.targets else found, reasons, is_fair

    def note(self) -> str:
        note = f"From {self.model.description}"
        if not self.controls:
            return f"{note}. These are plain distances, so noise cannot be told from change."
        note += f", with {plural(self.controls, 'control')}, "
        note += "as given." if self.given_controls else f"shuffling {self.unit_name} between the two bins."
        if self.controls == 1:
            note += " One shows the noise, but it takes two or more to give a verdict."
        elif not self.corpus:
            note += (
                " A shift in frequency would pass for change, so verdicts need the corpus too: add --texts."
            )
        elif self.controls < EXACT_CONTROLS:
            note += " With so few, p is approximate (Student's t) and finds only large effects."
        if self.corpus and not self.model.keeps_counts:
            note += (
                " These controls cannot keep each word's counts, so a word gets no verdict if its frequency "
                f"differs over {STEADY} times between bins."
            )
        return note


def open_method(
    paths: Sequence[Path], reading: CorpusOptions, options: ModelOptions, keep_text: bool, tell: Tell
) -> Method:
    """Tells each plan before it is followed."""

    def opened(paths: Sequence[Path], reading: CorpusOptions, tell: Tell) -> Method:
        parts = list_parts(paths, reading.skip)
        are_vectors = any(holds_vectors(next(iter(part.files))) for part in parts[:3])
        plan = (plan_of_vectors if are_vectors else make_plan)(parts, reading, len(paths) > 1)
        if not 2 <= len(plan.bins) <= MAX_BINS:
            raise LexscoreError(
                f"Found {plural(len(plan.bins), 'time bin')}. Change takes at least two, such as a file or a "
                f"folder for each, and up to the limit of {MAX_BINS:,}."
            )
        tell([*plan.notes, f"Time bins: {', '.join(label for label, _ in plan.bins)}."])
        if are_vectors:
            files = VectorFiles([file.path for file in plan.files], options.aligned, lru_cache(2)(read_space))
            return Method(plan.bins, None, files)
        return Method(plan.bins, read_corpus(plan, reading.language, keep_text, options.controls != 0))

    if sum(map(bool, (reading.bins, reading.years, reading.order))) > 1:
        raise LexscoreError("Give at most one of --bins, --years and --order.")
    method = opened(paths, CorpusOptions(order=reading.order) if options.texts else reading, tell)
    if (options.aligned or options.texts) and not method.vectors:
        raise LexscoreError("--aligned and --texts are for vector files, but these are texts.")
    if options.texts:
        texts = opened(options.texts, reading, tell)
        if texts.vectors or len(texts.bins) != len(method.bins):
            raise LexscoreError("--texts names the corpus behind vector files, in the same time bins.")
        method = method._replace(corpus=texts.corpus)
    as_given = CorpusOptions(order="given", language=reading.language, lines=reading.lines)
    controls = [opened(control, as_given, list) for control in options.control]
    if any((other.kind, len(other.bins)) != (method.kind, len(method.bins)) for other in controls):
        raise LexscoreError(f"A control must be of the same kind: {method.kind}, in {len(method.bins)} bins.")
    return method._replace(given_controls=controls, options=options)
