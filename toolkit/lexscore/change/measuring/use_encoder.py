"""A transformer's vector for a use: the mean of the target word's pieces in the last layer."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from lexscore.corpora.uses import Use
from lexscore.plumbing.extras import require
from lexscore.plumbing.progress import progress
from lexscore.vectors.hub import PREFIX, HubModel, batches_of_like_length, loading
from lexscore_scorer.items import Array
from lexscore_scorer.problems import refuse

AROUND = 130  # Characters on each side of the word.


class UseEncoder:
    def __init__(self, model: HubModel) -> None:
        name = f"{PREFIX}{model.name}"
        with loading(model) as transformers:
            self.torch = require("torch", name)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(model.name, **model.options)
            network = transformers.AutoModel.from_pretrained(model.name, **model.options)
        if not self.tokenizer.is_fast:
            refuse(name, "its tokenizer cannot tell which pieces belong to a word")
        self.signature = model.signature(network)
        self.device = "cuda" if self.torch.cuda.is_available() else "cpu"
        self.network = (
            (network.get_encoder() if network.config.is_encoder_decoder else network).to(self.device).eval()
        )

    def __call__(self, uses: Sequence[Use]) -> Array:
        windows = list(map(window, uses))
        pieces = self.tokenizer([use.text for use in windows], return_offsets_mapping=True, truncation=True)
        ids, offsets = pieces["input_ids"], pieces["offset_mapping"]
        vectors = np.zeros((len(uses), self.network.config.hidden_size), np.float32)
        with progress("Encoding", "use", total=len(uses)) as bar, self.torch.inference_mode():
            for batch in batches_of_like_length(list(map(len, ids)), self.device == "cuda"):
                targets = [
                    [start < windows[n].end and end > windows[n].start for start, end in offsets[n]]
                    for n in batch
                ]
                vectors[batch] = self._encode([ids[n] for n in batch], targets)
                bar.update(len(batch))
        return vectors

    def _encode(self, ids: Sequence[list[int]], targets: Sequence[list[bool]]) -> Array:
        padded, present, is_target = np.zeros((3, len(ids), max(map(len, ids))), np.int64)
        padded[:] = self.tokenizer.pad_token_id or 0
        for row, (own, target) in enumerate(zip(ids, targets)):
            padded[row, : len(own)], present[row, : len(own)], is_target[row, : len(own)] = own, 1, target
        tensors = [self.torch.from_numpy(array).to(self.device) for array in (padded, present, is_target)]
        states = self.network(input_ids=tensors[0], attention_mask=tensors[1]).last_hidden_state.float()
        sums = (states * tensors[2][:, :, None]).sum(dim=1).cpu().numpy()
        return sums / np.maximum(is_target.sum(axis=1, keepdims=True), 1)


def window(use: Use) -> Use:
    cut = max(use.start - AROUND, 0)
    return use._replace(text=use.text[cut : use.end + AROUND], start=use.start - cut, end=use.end - cut)
