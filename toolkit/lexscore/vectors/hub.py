"""Transformers, loaded in one way for every command: as their makers run them, or not at all.

A model is named as hf:NAME or hf:NAME@REVISION, or is an object of sentence-transformers. No code of a
model's repository is ever run.
"""

from __future__ import annotations

import gc
import json
import zlib
from contextlib import contextmanager
from inspect import ismethod
from itertools import chain
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, Sequence, Tuple

import numpy as np

from lexscore.plumbing import progress, require
from lexscore.stats import distinct
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, clip, plural, refuse, some

PREFIX = "hf:"
AROUND = 130  # Characters that are read on each side of a target word.
MARKS = ("<t>", "</t>")
TOKENS_AT_ONCE = 2048  # On a processor, larger batches are no faster. A GPU takes eight times as many.
_OLDEST_VERSION = 6  # Earlier ones of sentence-transformers run the code that a model's folder names.
_CLASSES = ("SentenceTransformer", "CrossEncoder")
_OWN_CODE = "it needs its repository's own code, which is never run"
_IN_PYTHON = "If you trust it, load it with sentence-transformers in Python and pass the model."

Spans = Tuple[Tuple[int, int], ...]


def hub_name(given: object) -> tuple[str, str | None]:
    """The folder or name after hf:, and the revision. The name is empty for any other model."""
    if not (isinstance(given, str) and given.startswith(PREFIX)):
        return "", None
    name = given[len(PREFIX) :]
    if Path(name).expanduser().is_dir():
        return str(Path(name).expanduser()), None
    name, _, revision = name.partition("@")
    return name, revision or None


def is_transformer(given: object) -> bool:
    """By the names of its classes, since importing the library takes seconds."""
    return bool(hub_name(given)[0]) or any(kind.__name__ in _CLASSES for kind in type(_owner(given)).__mro__)


def library() -> Any:
    collects = gc.isenabled()
    gc.disable()  # Collecting would take a fifth of the import's time, and find nothing.
    try:
        module = require("sentence_transformers", f"A model named by {PREFIX}")
    finally:
        if collects:
            gc.enable()
    if int(module.__version__.partition(".")[0]) < _OLDEST_VERSION:
        raise LexscoreError(
            f"{PREFIX} needs version {_OLDEST_VERSION}: pip install --upgrade sentence-transformers"
        )
    return module


def signature_of(settings: Mapping[str, object]) -> str:
    return "|".join(f"{key}:{value}" for key, value in settings.items())


class Transformer:
    """A loaded model. Its methods also give the share of each input's pieces that its tokenizer lacks.

    An input with nothing but unknown pieces gets NaN. A layer of None is the model's own output.
    """

    def __init__(self, given: Any, prompt: str | None = None) -> None:
        name, revision = hub_name(given)
        self.title = given if name else type(_owner(given)).__name__
        self.may_be_reranker = False
        with self._running("loaded"):
            self.torch = require("torch", self.title)
            if name:
                self._load(name, revision)
            else:
                self.model = _owner(given).eval()
                self.revision = self._by_weights(self.model.model_card_data.base_model or self.title)
        self.is_classifier = self.model.model_type == "CrossEncoder"
        self.scores_pairs = self.is_classifier and self.model.num_labels == 1
        prompts = self.model.prompts
        self.prompt = prompts.get(self.model.default_prompt_name, "")
        if prompt is not None:
            self.prompt = prompts.get(prompt) or prompt
        self.notes = []
        saved = [key for key, text in prompts.items() if text]
        if saved and prompt is None and not self.prompt:
            self.notes.append(
                f"{self.title} ran without a prompt. For one that it has saved, "
                f"give --prompt one of: {some(saved)}."
            )
        # Static embeddings have a bare tokenizer, which names no unknown piece.
        self.tokenizer: Any = getattr(self.model, "tokenizer", ())
        self.unknown = getattr(self.tokenizer, "unk_token_id", None)
        self.has_pieces = hasattr(self.tokenizer, "unk_token_id")
        self.marks_target = self.has_pieces and not (
            {None, self.unknown} & set(self.tokenizer.convert_tokens_to_ids(list(MARKS)))
        )

    def layer_number(self, layer: int | None, of_texts: bool = False) -> int | None:
        """From 0, which is the embeddings. A negative one counts from the end."""
        if layer is None:
            if of_texts and self.may_be_reranker:
                remedy = "For its vectors, add --layer -1. Pass a reranker from Python, as a CrossEncoder."
                refuse(self.title, "its files do not tell a language model from a reranker", remedy)
            return None
        count = len(self._probe())
        if of_texts and not (self.is_classifier or hasattr(self.model[1], "pooling_mode")):
            refuse(self.title, "it does not pool one layer's vectors, so no layer can be chosen")
        if not -count <= layer < count:
            refuse(self.title, f"it has no layer {layer}", f"Its layers are 0 to {count - 1}.")
        return layer % count

    def similarity(self, of_uses: bool) -> str:
        """The one that a model saves is for its sentence embeddings."""
        return "cosine" if of_uses and not self.marks_target else self.model.similarity_fn_name

    def settings(self, layer: int | None, of_uses: bool) -> dict[str, str]:
        """All that decides its vectors, for uses or for whole texts."""
        settings = {"model": self.revision}
        if self.prompt:
            settings["prompt"] = json.dumps(self.prompt, ensure_ascii=False)
        if self.scores_pairs:
            settings["pooling"] = "cross-encoder"
        else:
            modes = [part.pooling_mode for part in self.model.modules() if hasattr(part, "pooling_mode")]
            settings["layer"] = "last" if layer is None else str(layer)
            settings["pooling"] = "+".join(np.hstack(modes or ["built-in"]))
        if of_uses and (self.marks_target or self.scores_pairs):
            settings["target"] = "marked" if self.marks_target else "ignored"
        elif of_uses:
            settings["pooling"] = "mean-of-target"
        return settings

    def encode_texts(self, texts: Sequence[str], layers: Sequence[int | None]) -> tuple[Array, Array]:
        """Its sentence embeddings, as layers by texts by dimensions."""
        if self.is_classifier:
            refuse(
                self.title, f"it gives {plural(self.model.num_labels, 'number')} for a pair, and no vector"
            )

        def encode(rows: list[int]) -> Array:
            batch = [texts[row] for row in rows]
            if set(layers) == {None}:
                return self.model.encode(batch, **self._batch_options(rows))[None]
            features = self.model.preprocess(batch, prompt=self.prompt)
            tensors = {k: v.to(self.model.device) for k, v in features.items() if self.torch.is_tensor(v)}
            return self._pooled({**features, **tensors}, self._states(tensors, layers))

        with self._running("run"):
            texts, row_of = distinct(texts)
            lengths, lost = self._pieces(texts)
            return self._in_batches(encode, lengths, lost, len(layers))[:, row_of], lost[row_of]

    def encode_uses(self, uses: Sequence[Any], layers: Sequence[int | None]) -> tuple[Array, Array]:
        """The mean of each target's pieces; or, as in XL-LEXEME, the embedding of the marked sentence."""
        self.require_uses()
        windows, row_of = distinct(list(map(self._window, uses)))

        def encode(rows: list[int]) -> Array:
            padded = np.zeros((3, len(rows), len(pieces[rows[-1]][0])), np.int64)
            padded[0] = self.tokenizer.pad_token_id or 0
            for place, (ids, is_target) in enumerate(pieces[row] for row in rows):
                padded[:, place, : len(ids)] = ids, np.ones_like(ids), is_target
            ids, present, targets = self.torch.from_numpy(padded).to(self.model.device)
            features = {"input_ids": ids, "attention_mask": present}
            states = self._states(features, layers)
            if self.marks_target:
                # Its pooling may leave out the prompt, whose length this tells.
                return self._pooled({**self.model.preprocess([""], prompt=self.prompt), **features}, states)
            weights = (targets / targets.sum(dim=1, keepdim=True))[:, None]
            return np.array([(weights @ state.float())[:, 0].cpu().numpy() for state in states])

        with self._running("run"):
            texts, spans = zip(*windows)
            unneeded = {"return_attention_mask": False, "return_token_type_ids": False}
            found = self.tokenizer(list(texts), return_offsets_mapping=True, **unneeded)
            pieces = list(map(self._around_target, found["input_ids"], found["offset_mapping"], spans))
            lost = np.array([self._share_lost(ids[is_target].tolist()) for ids, is_target in pieces])
            vectors = self._in_batches(encode, [len(ids) for ids, _ in pieces], lost, len(layers))
        return vectors[:, row_of], lost[row_of]

    def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> tuple[Array, Array]:
        """A cross-encoder's scores."""

        def predict(rows: list[int]) -> Array:
            scores = self.model.predict([pairs[row] for row in rows], **self._batch_options(rows))
            return scores.reshape(1, -1, 1)

        with self._running("run"):
            pairs, row_of = distinct(pairs)
            lengths, lost = np.array([self._pieces(texts) for texts in zip(*pairs)]).swapaxes(0, 1)
            worse = lost.max(axis=0)
            return self._in_batches(predict, lengths.sum(axis=0), worse, 1)[0, row_of, 0], worse[row_of]

    def marked(self, use: Any) -> tuple[str, Spans]:
        """The use's text and spans, with the target marked if the model was trained on such marks."""
        text, spans = use.text, getattr(use, "spans", ((use.start, use.end),))
        if not self.marks_target:
            return text, spans
        places: Spans = ()
        for start, end in reversed(spans):
            text = text[:start] + text[start:end].join(MARKS) + text[end:]
            places = _shifted(((start, end), *_shifted(places, len(MARKS[1]))), len(MARKS[0]))
        return text, places

    def require_uses(self) -> None:
        last = self._probe()[-1]
        if not self.tokenizer.is_fast:
            refuse(self.title, "its tokenizer cannot tell which pieces belong to a word")
        note = f"{self.title} is a decoder: its vector for a word has seen nothing to the word's right."
        if self.torch.allclose(last[0, 0], last[1, 0]) and not self.marks_target and note not in self.notes:
            self.notes.append(note)

    @contextmanager
    def _running(self, verb: str) -> Iterator[None]:
        """Without the libraries' bars and reports, which `_load` has its own checks for."""
        library()
        logging = require("transformers", self.title).logging
        level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield
        except LexscoreError:
            raise
        except Exception as error:  # The libraries raise whatever they meet in a model.
            if "trust_remote_code" in str(error):
                refuse(self.title, _OWN_CODE, _IN_PYTHON)
            reason = clip(" ".join(str(error).split()), 300).rstrip(".")
            refuse(self.title, f"this model cannot be {verb}: {type(error).__name__}: {reason}")
        finally:
            logging.set_verbosity(level)
            if had_bars:
                logging.enable_progress_bar()

    def _load(self, name: str, revision: str | None) -> None:
        st, is_folder = library(), Path(name).is_dir()
        if not is_folder and name[0] in "./~":
            refuse(self.title, "no such folder")
        if not (is_folder or "/" in name or name.lower() in st.util.ORIGINAL_TRANSFORMER_MODELS):
            name = f"{st.SentenceTransformer.default_huggingface_organization}/{name}"

        def saved(file: str) -> Any:
            path = st.util.load_file_path(name, file, revision=revision)
            return json.loads(Path(path).read_bytes()) if path else {}

        modules = saved("modules.json")
        kind = saved("config_sentence_transformers.json").get("model_type", _CLASSES[0] if modules else None)
        if kind is None:
            heads = " ".join(saved("config.json").get("architectures") or [])
            kind = "CrossEncoder" if "ForSequenceClassification" in heads else "SentenceTransformer"
            self.may_be_reranker = "ForCausalLM" in heads
        if kind not in _CLASSES:
            remedy = "In Python, wrap its scores in lexscore.PairScorer."
            refuse(self.title, f"it is a {kind}, which gives neither one dense vector nor a score", remedy)
        self.model = getattr(st, kind)(name, revision=revision, trust_remote_code=False).eval()
        for part in self.model.modules():
            if isinstance(part, st.base.modules.Transformer):
                self._check_files(part.model, part.tokenizer)
        if is_folder:
            self.revision = self._by_weights(Path(name).resolve().name)
        else:
            file = "modules.json" if modules else "config.json"
            cached = require("huggingface_hub", PREFIX).try_to_load_from_cache(name, file, revision=revision)
            self.revision = f"{name}@{Path(cached).parent.name[:12]}"

    def _check_files(self, network: Any, tokenizer: Any) -> None:
        """For what is missing, transformers would take a stock class, no vocabulary, or random weights."""
        if getattr(network.config, "auto_map", None) or tokenizer.init_kwargs.get("auto_map"):
            refuse(self.title, _OWN_CODE, _IN_PYTHON)
        if len(tokenizer) - len(tokenizer.get_added_vocab()) < 2:
            refuse(self.title, "its tokenizer has no vocabulary", "Save the tokenizer beside the weights.")
        if tokenizer.pad_token is None:  # Decoders have none. Any will do, since padding is masked.
            tokenizer.pad_token = tokenizer.eos_token
        # transformers sets this flag on each weight that it finds. As NaN, the others show if they are used.
        missing = {k: w for k, w in network.named_parameters() if not getattr(w, "_is_hf_initialized", False)}
        for weight in missing.values():
            weight.data.fill_(np.nan)
        if missing:
            is_cross = self.model.model_type == "CrossEncoder"
            output = self.model.predict([("a", "a")]) if is_cross else self.model.encode(["a"])
            if np.isnan(output).any():
                lacks = f"its checkpoint lacks weights that it needs: {some(list(missing), 2)}"
                refuse(self.title, lacks, "Save it from the trained model. Loading this would make them up.")

    def _by_weights(self, name: str) -> str:
        """For a model that has no revision, or may have been trained since."""
        limits = self.model.max_seq_length, getattr(self.model, "truncate_dim", None)
        digest = zlib.crc32(repr(limits).encode())
        for tensor in self.model.parameters():
            digest = zlib.crc32(tensor.detach().flatten().cpu().view(self.torch.uint8).numpy(), digest)
        return f"{name}@weights-{digest:08x}"

    def _probe(self) -> Sequence[Any]:
        """Each layer's states for two inputs that differ only after their first piece."""
        if self.scores_pairs:
            refuse(self.title, "a cross-encoder scores pairs, and has no layer of vectors to measure")
        if not (self.is_classifier or getattr(self.model[0], "module_output_name", "") == "token_embeddings"):
            refuse(self.title, "it has no layers with a vector for each piece of a text")
        with self._running("run"), self.torch.inference_mode():
            ids = self.torch.tensor([[5, 6], [5, 7]], device=self.model.device)
            return self._network()(input_ids=ids, output_hidden_states=True).hidden_states

    def _network(self) -> Any:
        network = self.model.transformers_model.base_model
        return network.get_encoder() if network.config.is_encoder_decoder else network

    def _states(self, tensors: Mapping[str, Any], layers: Sequence[int | None]) -> list[Any]:
        output = self._network()(**tensors, output_hidden_states=set(layers) != {None})
        return [output.last_hidden_state if n is None else output.hidden_states[n] for n in layers]

    def _pooled(self, features: Mapping[str, Any], states: Sequence[Any]) -> Array:
        """The model's own pooling and further modules, on each layer's states."""
        embeddings = []
        for state in states:
            passed = {**features, "token_embeddings": state}
            for module in list(self.model)[1:]:
                passed = module(passed)
            embeddings.append(
                passed["sentence_embedding"][:, : self.model.truncate_dim].float().cpu().numpy()
            )
        return np.array(embeddings)

    def _window(self, use: Any) -> tuple[str, Spans]:
        """What the model reads of a use, and the target's places in that."""
        text, spans = self.marked(use)
        if not self.marks_target:
            cut = max(spans[0][0] - AROUND, 0)
            text, spans = text[cut : spans[-1][1] + AROUND], _shifted(spans, -cut)
        return (self.prompt + text).encode(errors="replace").decode(), _shifted(spans, len(self.prompt))

    def _around_target(self, ids: list[int], offsets: Spans, spans: Spans) -> tuple[Array, Array]:
        """The pieces, and a mask of the target's. A text that is too long is cut on both sides of it."""
        pieces = np.array(ids, int)
        starts, ends = np.fromiter(chain.from_iterable(offsets), int).reshape(-1, 2).T
        is_target = np.any(
            [np.maximum(starts, start) < np.minimum(ends, end) for start, end in spans], axis=0
        )
        limit = self.tokenizer.model_max_length
        if len(ids) > limit and not self.marks_target:  # A sentence encoder's limit is for pooling.
            limit = max(limit, getattr(self._network().config, "max_position_embeddings", 0) - 2)
        if len(ids) <= limit or not is_target.any():
            return pieces, is_target
        first, last = np.flatnonzero(is_target)[[0, -1]]
        kept = ends <= len(self.prompt)  # Special pieces have no characters.
        room = (limit - kept.sum() - (last + 1 - first)) // 2
        kept[max(first - room, 0) : last + room + 1] = True
        return pieces[kept], is_target[kept]

    def _pieces(self, texts: Sequence[str]) -> tuple[list[int], Array]:
        """Each text's length, and its share of unknown pieces."""
        if not self.has_pieces:
            return list(map(len, texts)), np.zeros(len(texts))
        pieces = self.tokenizer(list(texts), add_special_tokens=False)["input_ids"]
        return [len(ids) + 2 for ids in pieces], np.array(list(map(self._share_lost, pieces)))

    def _share_lost(self, ids: list[int]) -> float:
        if self.unknown not in ids:
            return 0 if ids else 1
        # SentencePiece puts a bare word boundary before an unknown piece.
        return ids.count(self.unknown) / sum(bool(self.tokenizer.decode([piece]).strip()) for piece in ids)

    def _batch_options(self, rows: list[int]) -> dict[str, Any]:
        return {"prompt": self.prompt, "batch_size": len(rows), "show_progress_bar": False}

    def _in_batches(self, run: Callable[[list[int]], Array], lengths: Any, lost: Array, depth: int) -> Array:
        """Inputs of like length go together, so that hardly any padding is computed."""
        sizes = np.array(lengths, int)
        order = np.argsort(sizes, kind="stable")
        order = order[lost[order] < 1]
        budget = TOKENS_AT_ONCE * (1 if self.model.device.type == "cpu" else 8)
        # Padding on the left would move a text's positions, and make its vector depend on its batch.
        # So would any padding, in a network that takes no mask.
        is_masked = "attention_mask" in getattr(self.tokenizer, "model_input_names", ["attention_mask"])
        slack = 1.1 if is_masked and getattr(self.tokenizer, "padding_side", "") != "left" else 1
        results = None
        with progress("Encoding", "text", total=len(order)) as bar, self.torch.inference_mode():
            while len(order):
                shortest = max(sizes[order[0]], 1)
                batch = order[: max(budget // shortest, 1)]
                batch = batch[sizes[batch] <= slack * shortest]
                found = run(batch.tolist())
                if not np.isfinite(found).all():
                    refuse(self.title, "it gives numbers that are not finite", "Its weights may be damaged.")
                if results is None:
                    results = np.full((depth, len(sizes), found.shape[2]), np.nan, np.float32)
                results[:, batch], order = found, order[len(batch) :]
                bar.update(len(batch))
        return np.full((depth, len(sizes), 1), np.nan, np.float32) if results is None else results


class TargetEncoder:
    """A transformer as a function from uses to a matrix. A use has `text`, `start` and `end`."""

    def __init__(self, given: Any, layer: int | None = None) -> None:
        self.transformer = Transformer(given)
        self.transformer.require_uses()
        self.layer = self.transformer.layer_number(layer)
        self.signature = signature_of(self.transformer.settings(self.layer, of_uses=True))
        self.notes = self.transformer.notes

    def __call__(self, uses: Sequence[Any]) -> Array:
        """A row is NaN if the tokenizer knows no piece of that use's target."""
        return self.transformer.encode_uses(uses, [self.layer])[0][0]


def _shifted(spans: Spans, by: int) -> Spans:
    return tuple((start + by, end + by) for start, end in spans)


def _owner(given: Any) -> Any:
    """A model's method `encode` or `predict` stands for the model."""
    return given.__self__ if ismethod(given) and given.__name__ in ("encode", "predict") else given
