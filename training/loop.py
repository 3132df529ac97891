"""The training loop that every network shares: seeded, resumable, with progress."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn

from training.progress import progress, report

SECONDS_BETWEEN_CHECKPOINTS = 60

Schedule = Literal["constant", "linear", "plateau"]


@dataclass(frozen=True)
class Plan:
    """How long and how fast to learn."""

    epochs: int
    learning_rate: float
    schedule: Schedule = "constant"
    patience: int = 4
    """Epochs without a better validation loss after which training ends."""
    sparse_factor: float = 3
    """How much faster an embedding table learns, whose rows each get few steps."""


def by_length(lengths: Sequence[int], size: int, rng: random.Random) -> list[list[int]]:
    """Batches of rows of like length, in random order."""
    rows = sorted(range(len(lengths)), key=lambda row: lengths[row] + 3 * rng.random())
    count = -(-len(rows) // size)
    batches = [rows[len(rows) * i // count : len(rows) * (i + 1) // count] for i in range(count)]
    rng.shuffle(batches)
    return batches


def fit(
    model: nn.Module,
    batches: Callable[[int], Sequence[Any]],
    loss: Callable[[Any], Tensor],
    plan: Plan,
    checkpoint: Path,
    validation: Sequence[Any] = (),
) -> None:
    """Train on `batches(epoch)`, going on from `checkpoint` where it exists.

    With `validation` batches, the model ends at the epoch with the lowest loss on them.
    """
    optimizers = _optimizers(model, plan)
    state: dict[str, Any] = {"epoch": 0, "step": 0, "scale": 1.0, "stale": 0, "lowest": 1e9}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        model.load_state_dict(state["weights"], strict=False)
        for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        torch.set_rng_state(state["random"])

    def save() -> float:
        state.update(weights=_learned(model), random=torch.get_rng_state())
        state["optimizers"] = [optimizer.state_dict() for optimizer in optimizers]
        torch.save(state, draft := checkpoint.with_suffix(".draft"))
        draft.replace(checkpoint)
        return time.monotonic()

    saved_at = time.monotonic()
    while state["epoch"] < plan.epochs and state["stale"] < plan.patience:
        model.train()
        title = f"{checkpoint.stem}, epoch {state['epoch'] + 1} of {plan.epochs}"
        epoch, losses = batches(state["epoch"]), []
        for batch in progress(epoch[state["step"] :], title):
            if plan.schedule == "linear":
                done = (state["epoch"] + (state["step"] + 0.5) / len(epoch)) / plan.epochs
                state["scale"] = min(done / 0.05, (1 - done) / 0.95)
            losses.append(_step(model, optimizers, loss(batch), state["scale"]))
            state["step"] += 1
            if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                saved_at = save()
                report(f"{title}: recent loss {sum(losses[-50:]) / len(losses[-50:]):.3f}")
        summary = f"{title}: loss {sum(losses) / max(len(losses), 1):.3f}"
        if validation:
            model.eval()
            with torch.no_grad():
                held_out = sum(loss(batch).item() for batch in validation) / len(validation)
            summary += f", on validation {held_out:.3f}"
            state["stale"] += 1
            if held_out < state["lowest"]:
                state.update(lowest=held_out, stale=0, best=_learned(model))
            elif plan.schedule == "plateau" and state["stale"] % 2 == 0:
                state["scale"] *= 0.6
        state.update(epoch=state["epoch"] + 1, step=0)
        saved_at = save()
        report(summary)
    model.load_state_dict(state.get("best", {}), strict=False)
    model.eval()


def _optimizers(model: nn.Module, plan: Plan) -> list[torch.optim.Optimizer]:
    rate = plan.learning_rate
    sparse = [m.weight for m in model.modules() if isinstance(m, nn.Embedding) and m.sparse]
    dense = [p for p in model.parameters() if p.requires_grad and not any(p is s for s in sparse)]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.Adam(dense, rate, fused=True)]
    if sparse:
        optimizers.append(torch.optim.SparseAdam(sparse, plan.sparse_factor * rate))
    return optimizers


def _step(
    model: nn.Module, optimizers: list[torch.optim.Optimizer], loss: Tensor, scale: float
) -> float:
    model.zero_grad()
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_(optimizers[0].param_groups[0]["params"], 2.0)
    for optimizer in optimizers:
        optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * scale
        optimizer.step()
    return loss.item()


def _learned(model: nn.Module) -> dict[str, Tensor]:
    frozen = {name for name, p in model.named_parameters() if not p.requires_grad}
    return {name: value.clone() for name, value in model.state_dict().items() if name not in frozen}
