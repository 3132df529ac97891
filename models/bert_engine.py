"""`accurate`, run by torch, on a GPU where there is one."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import torch

from models.arrays import Floats, Ints, firsts
from models.bert import AdaptedBert
from models.bundle import Bundle
from models.cache import SharedCache
from models.device import best_device
from models.engine import Answers
from models.vectors import load_lexicon
from models.windows import WINDOW

_KEPT_POSTS = 5000
_POSTS_A_PASS = 32
_PIECES_A_BLOCK = 128


def load_bert(bundle: Bundle, base: str | None = None) -> AdaptedBert:
    """The bundle's adapter on its pinned base model, or on the copy of it in the folder `base`."""
    pinned = bundle.manifest["base"]
    model = AdaptedBert(base) if base else AdaptedBert(pinned["name"], pinned["revision"])
    model.load_adapter(bundle.folder)
    return model


class BertEngine:
    """Keeps whole windows' embeddings, so a repeated post costs no pass."""

    batch_size = _POSTS_A_PASS
    glance: int | None = None

    def __init__(self, bundle: Bundle, cache: SharedCache, base: str | None) -> None:
        self._model = load_bert(bundle, base)
        self._model.merge()
        self._model.block = _PIECES_A_BLOCK
        self._model.to(best_device()).eval()
        self._head = [part.detach().cpu().numpy() for part in self._model.head.parameters()]
        self._cache = cache
        self._recent: OrderedDict[str, Floats] = OrderedDict()
        self._words: Sequence[str] = []
        self.lexicon = load_lexicon(bundle.folder)

    def meet(self, words: Sequence[str], first_new: int) -> None:
        self._words = words

    def judge(self, numbers: Ints, starts: Ints, lengths: Ints) -> Answers:
        posts = [
            "".join([self._words[number] + "\n" for number in numbers[start : start + length]])
            for start, length in zip(starts, lengths, strict=True)
        ]
        new = [post for post in dict.fromkeys(posts) if post not in self._recent]
        self._cache.lookups["memory"] += len(posts) - len(new)
        if new:
            self._recent.update(zip(new, self._cache.fetch(new, self._compute), strict=True))
        weight, bias = self._head
        logits = np.zeros((len(posts), 5), np.float32)
        weights = np.full((len(posts), WINDOW), -1, np.float32)
        for row, post in enumerate(posts):
            weights[row], embedding = np.split(self._recent[post], [WINDOW])
            logits[row] = (embedding * weight).sum(1) + bias
        while len(self._recent) > _KEPT_POSTS:
            self._recent.popitem(last=False)
        return Answers(logits[:, 0], weights, lambda _: logits[:, 1:])

    def _compute(self, posts: Sequence[str]) -> Floats:
        """Each post's attention by word, then its embedding."""
        rows = []
        for at in range(0, len(posts), _POSTS_A_PASS):
            words = [post.split("\n")[:-1] for post in posts[at : at + _POSTS_A_PASS]]
            split = [*map(self._model.pieces, words)]
            with torch.inference_mode():
                embeddings, attention, _ = self._model([pieces for pieces, _ in split])
            for (_, counts), embedding, weights in zip(split, embeddings, attention, strict=True):
                by_word = np.add.reduceat(weights[1:-1].cpu().numpy(), firsts(np.array(counts)))
                by_word /= max(by_word.sum(), 1e-30)
                behind = [-1] * (WINDOW - len(counts))
                rows.append(np.concatenate([by_word, behind, embedding.cpu().numpy()]))
        return np.stack(rows).astype(np.float32)
