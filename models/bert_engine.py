"""`accurate`, run by torch, on a GPU where there is one."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import torch

from models.bert import AdaptedBert
from models.bundle import Bundle
from models.cache import SharedCache
from models.device import best_device
from models.vectors import Floats, Ints, load_lexicon

_KEPT_POSTS = 5000


def load_bert(bundle: Bundle, base: str | None = None) -> AdaptedBert:
    """The bundle's adapter on its pinned base model, or on the copy of it in the folder `base`."""
    pinned = bundle.manifest["base"]
    model = AdaptedBert(base) if base else AdaptedBert(pinned["name"], pinned["revision"])
    model.load_adapter(bundle.folder)
    return model


class BertEngine:
    """Keeps whole windows' embeddings, so a repeated post costs no pass."""

    batch_size = 16
    glance: int | None = None

    def __init__(self, bundle: Bundle, cache: SharedCache, base: str | None) -> None:
        self._model = load_bert(bundle, base)
        self._model.merge()
        self._model.to(best_device()).eval()
        self._head = [part.detach().cpu().numpy() for part in self._model.head.parameters()]
        self._cache = cache
        self._recent: OrderedDict[str, Floats] = OrderedDict()
        self._words: Sequence[str] = []
        self.lexicon = load_lexicon(bundle.folder)

    def meet(self, words: Sequence[str], first_new: int) -> None:
        self._words = words

    def offense(self, numbers: Ints) -> tuple[Floats, Floats, Floats]:
        posts = ["\n".join([self._words[number] for number in row]) for row in numbers.tolist()]
        new = [post for post in dict.fromkeys(posts) if post not in self._recent]
        self._cache.lookups["memory"] += len(posts) - len(new)
        if new:
            self._recent.update(zip(new, self._cache.fetch(new, self._compute), strict=True))
        weights, embeddings = np.split(
            np.stack([self._recent[post] for post in posts]), [numbers.shape[1]], axis=1
        )
        while len(self._recent) > _KEPT_POSTS:
            self._recent.popitem(last=False)
        return self._logits(embeddings, slice(0, 1))[:, 0], weights, embeddings

    def details(self, carried: Floats) -> Floats:
        return self._logits(carried, slice(1, 5))

    def _logits(self, embeddings: Floats, which: slice) -> Floats:
        weight, bias = (part[which] for part in self._head)
        return np.asarray((embeddings[:, None] * weight).sum(-1) + bias, np.float32)

    def _compute(self, posts: Sequence[str]) -> Floats:
        """Each post's attention by word, then its embedding."""
        rows = []
        # One post a pass: torch's matrix products round differently in batches of other sizes.
        for post in posts:
            pieces, counts = self._model.pieces(post.split("\n"))
            with torch.inference_mode():
                row = torch.tensor([pieces], device=best_device())
                embedding, weights, _ = (
                    part[0].cpu().numpy() for part in self._model(row, row >= 0)
                )
            by_word = np.add.reduceat(weights[1:-1], np.cumsum(counts) - counts)
            rows.append(np.concatenate([by_word / max(by_word.sum(), 1e-30), embedding]))
        return np.stack(rows).astype(np.float32)
