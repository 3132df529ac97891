"""A bundle: a folder of model files, with a manifest that holds their hashes."""

import hashlib
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from models.errors import TonfallError

FORMAT_VERSION = 1
MANIFEST = "bundle.json"
SHIPPED = Path(__file__).parent / "bundles"


@dataclass(frozen=True)
class Bundle:
    """A bundle whose files match its manifest."""

    folder: Path
    manifest: dict[str, Any]

    @property
    def hash(self) -> str:
        return str(self.manifest["hash"])

    @property
    def id(self) -> str:
        return f"{self.manifest['name']}-{self.hash[:8]}"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _content_hash(manifest: dict[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "hash"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def open_bundle(name: str | Path) -> Bundle:
    """Open a shipped bundle by name, or any other by path, and check that it is whole."""
    folder = SHIPPED / name if name in ("fast", "accurate", "vectors") else Path(name)
    if not (folder / MANIFEST).is_file():
        raise TonfallError(
            f"No model bundle at {name}: use fast, accurate, or a folder from `tonfall train`."
        )
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] != FORMAT_VERSION:
            raise TonfallError(
                f"The bundle {name} has format {manifest['format_version']}, and this release "
                f"reads format {FORMAT_VERSION}: upgrade Tonfall."
            )
        if _content_hash(manifest) != manifest["hash"]:
            raise ValueError(f"{MANIFEST} does not match its hash")
        for file, expected in manifest["files"].items():
            if file_hash(folder / file) != expected:
                raise ValueError(f"{file} does not match its hash")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise TonfallError(
            f"The bundle {name} is damaged ({error}): copy or train it again."
        ) from error
    return Bundle(folder, manifest)


def require_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TonfallError(f"{folder} exists, and bundles are never overwritten: pick a new path.")


def write_bundle(folder: Path, fill: Callable[[Path], dict[str, Any]]) -> Bundle:
    """Make a bundle, whole or not at all. `fill` writes the files and returns the settings."""
    require_free(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "bundle"
        draft.mkdir()
        manifest = {"format_version": FORMAT_VERSION, **fill(draft)}
        manifest["files"] = {path.name: file_hash(path) for path in sorted(draft.iterdir())}
        manifest["hash"] = _content_hash(manifest)
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
        draft.replace(folder)
    return open_bundle(folder)
