"""The `accurate` network: a frozen BERT, a small adapter, and attention over its word pieces."""

import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import emoji
import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.functional import scaled_dot_product_attention as attend

from models.errors import TonfallError

ADAPTER = "adapter.safetensors"
_RANK = 16
_LAYERS, _FROZEN_LAYERS = 9, 4
"""The top three of the twelve layers are left out, which saves a quarter of the cost."""
_ADAPTED = ("query", "value", "dense")


class _Adapted(nn.Module):
    """A frozen linear layer plus a learned low-rank change (LoRA)."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, _RANK, bias=False)
        self.up = nn.Linear(_RANK, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.base(x) + self.up(2 * self.down(x))
        return result

    def merged(self) -> nn.Linear:
        self.base.weight.data += 2 * self.up.weight.data @ self.down.weight.data
        return self.base


class AdaptedBert(nn.Module):
    """Word pieces to a post's embedding and attention; `head` turns that into five logits."""

    block: int | None = None

    def __init__(self, base: str, revision: str = "main") -> None:
        super().__init__()
        self.tokenizer, self.bert = _load_base(base, revision)
        self.bert.requires_grad_(False)
        for layer in self.bert.encoder.layer[_FROZEN_LAYERS:]:
            for name, module in list(layer.named_modules()):
                if name.endswith(_ADAPTED):
                    layer.set_submodule(name, _Adapted(module))
        width = self.bert.config.hidden_size
        self.attention = nn.Sequential(nn.Linear(width, 128), nn.GELU(), nn.Linear(128, 1))
        self.head = nn.Linear(2 * width, 5)
        self._word_pieces = lru_cache(100_000)(self._split_word)

    def _split_word(self, word: str) -> list[int]:
        # The base model has no emoji, but it knows their German names.
        named = emoji.demojize(word, ("", ""), language="de")
        pieces = self.tokenizer.encode(named.replace("_", " "), add_special_tokens=False)
        return list(pieces[:7]) or [self.tokenizer.unk_token_id]

    def pieces(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """A post's word pieces, and how many each word has."""
        split = [self._word_pieces(word) for word in words]
        inner = [piece for word in split for piece in word]
        marks = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        return [marks[0], *inner, marks[1]], [len(word) for word in split]

    def forward(self, posts: Sequence[list[int]]) -> tuple[Tensor, list[Tensor], Tensor]:
        """For each post: its embedding, its pieces' attention, and attention's own offense logit.

        The posts lie end to end, so none is padded.
        """
        device, lengths = self.head.weight.device, [len(post) for post in posts]
        pieces = torch.tensor([[piece for post in posts for piece in post]], device=device)
        places = torch.cat([torch.arange(length, device=device) for length in lengths])[None]
        states = self.bert.embeddings(pieces, torch.zeros_like(pieces), places)[0]
        for depth, layer in enumerate(self.bert.encoder.layer):
            # In the top layers every piece knows the verdict. A low layer still says which gave it.
            if depth == _FROZEN_LAYERS:
                scores = torch.split(self._by_piece(self.attention, states)[:, 0], lengths)
            states = self._through(layer, states, lengths)
        weights = [post.softmax(0) for post in scores]
        embeddings = [
            torch.cat([post.mean(0), (weight[:, None] * post).sum(0)])
            for weight, post in zip(weights, states.split(lengths), strict=True)
        ]
        alone = [(weight * post).sum() for weight, post in zip(weights, scores, strict=True)]
        return torch.stack(embeddings), weights, torch.stack(alone)

    def _through(self, layer: Any, states: Tensor, lengths: list[int]) -> Tensor:
        """One layer of BERT, in which a piece attends to its own post alone."""
        own = layer.attention.self

        def heads(projection: nn.Module) -> list[Tensor]:
            rows = self._by_piece(projection, states).view(len(states), own.num_attention_heads, -1)
            return [post.transpose(0, 1)[None] for post in torch.split(rows, lengths)]

        def rest(context: Tensor, before: Tensor) -> Any:
            return layer.feed_forward_chunk(layer.attention.output(context, before))

        contexts = map(attend, heads(own.query), heads(own.key), heads(own.value), strict=True)
        context = torch.cat([post[0].transpose(0, 1) for post in contexts]).flatten(1)
        return self._by_piece(rest, context, states)

    def _by_piece(self, step: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        """Run a step that treats each piece alone.

        Matrix products round by their size. With a `block`, they all have one size, so that a
        post's result does not depend on its batch.
        """
        if self.block is None:
            return step(*inputs)
        count = len(inputs[0])
        filled = [pad(rows, (0, 0, 0, -count % self.block)) for rows in inputs]
        blocks = [torch.split(rows, self.block) for rows in filled]
        return torch.cat([*map(step, *blocks, strict=True)])[:count]

    def save_adapter(self, folder: Path) -> None:
        learned = {name: p.data.half() for name, p in self.named_parameters() if p.requires_grad}
        save_file(learned, folder / ADAPTER)

    def load_adapter(self, folder: Path) -> None:
        try:
            unfit = self.load_state_dict(load_file(folder / ADAPTER), strict=False).unexpected_keys
        except RuntimeError:
            unfit = ["sizes differ"]
        if unfit:
            raise TonfallError(f"The adapter in {folder} does not fit this base model.")

    def merge(self) -> None:
        """Fold the adapter into the base weights, so that it costs nothing when serving."""
        for name, module in list(self.named_modules()):
            if isinstance(module, _Adapted):
                self.set_submodule(name, module.merged())


def _load_base(base: str, revision: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        with warnings.catch_warnings(action="ignore"):
            tokenizer = transformers.BertTokenizer.from_pretrained(base, revision=revision)
            bert = transformers.BertModel.from_pretrained(
                base, revision=revision, add_pooling_layer=False, num_hidden_layers=_LAYERS,
                hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0,
            )  # fmt: skip
    except (OSError, ValueError) as error:
        raise TonfallError(
            f"Cannot load {base}: connect to the model hub, or set TONFALL_BASE_MODEL to a folder "
            f"that holds it ({str(error).splitlines()[0]})"
        ) from error
    return tokenizer, bert
