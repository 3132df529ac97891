"""The manifest, which marks an audit as finished and lets anyone check it."""

import json
from pathlib import Path
from typing import Any

from models import TonfallError, file_hash

FORMAT_VERSION = 1
MANIFEST, EVENTS, REJECTED = "manifest.json", "events.jsonl", "rejected.jsonl"
SHEET, REPORT = "events.csv", "report.html"


def write_atomically(path: Path, content: Any) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(content, indent=2 if path.name == MANIFEST else None) + "\n")
    draft.replace(path)


def _lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


def verify_audit(folder: Path) -> int:
    """The number of events, if the folder holds what its manifest says."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] != FORMAT_VERSION:
            raise TonfallError(
                f"{folder} has format {manifest['format_version']}: upgrade Tonfall."
            )
        outputs, counts = manifest["outputs"], manifest["counts"]
        for name in sorted({EVENTS, REJECTED, REPORT, *outputs}):
            if not (folder / name).is_file():
                raise TonfallError(f"{folder / name} is missing.")
            if file_hash(folder / name) != outputs[name]:
                raise TonfallError(f"{folder / name} has changed since the audit.")
        if (
            counts["records"] != counts["answered"] + counts["skipped"] + counts["rejected"]
            or counts["events"] != counts["offense"] + counts["other"] + counts["empty"]
            or (counts["events"], counts["rejected"])
            != (_lines(folder / EVENTS), _lines(folder / REJECTED))
        ):
            raise TonfallError(f"The counts in {folder / MANIFEST} do not match its files.")
    except FileNotFoundError as error:
        raise TonfallError(f"{folder} has no {MANIFEST}: it is not a finished audit.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise TonfallError(f"{folder / MANIFEST} is damaged ({error}).") from error
    return int(counts["events"])
