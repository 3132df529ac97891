"""Where torch runs, and how precisely it trains."""

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_products() -> torch.autocast:
    """Multiply in bfloat16 on a CPU that has instructions for it. Too coarse for serving."""
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast("cpu", torch.bfloat16, enabled=bool(native))
