"""`tonfall data`: the public data sets, from pinned commits of their GitHub repositories."""

import hashlib
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from models import TonfallError, file_hash
from training import datasets
from training.progress import report


class DataSet(NamedTuple):
    name: str
    sha256: str
    terms: str
    source: str
    """Repository, commit and path."""
    texts: str | None = None
    """Where the texts come from, if `source` is good for its labels only."""


_2018 = "uds-lsv/GermEval-2018-Data/ac488de02eaf166ecb2671cca76584eeae8652cf/"
_TERMS_2018 = "GermEval 2018 (Wiegand, Siegel, Ruppenhofer), CC BY 4.0"
_TERMS_2019 = "GermEval 2019 (Struß et al.), a third party's copy with no licence stated"

SETS = (
    DataSet(
        f"germeval/{datasets.TRAIN_2018}",
        "0f88c63a344e1ab69c5407aa539d1612cd82a96b51ebd6bd613dc70ff9fef03e",
        _TERMS_2018,
        _2018 + datasets.TRAIN_2018,
    ),
    DataSet(
        f"germeval/{datasets.TEST_2018}",
        "45f31510b305d080a933d4087b8d34f7a5e4087141718955b90357ca730074f2",
        _TERMS_2018,
        _2018 + datasets.TEST_2018,
    ),
    DataSet(
        f"germeval/{datasets.TRAIN_2019}",
        "d3a79d5307e444a16972cbe708778873cb021324ff0b2b46164b95d26b92b9b3",
        _TERMS_2019,
        "TEMKENG/textanalyse/567316c8243d368b6a678e31d028762f660a24b2/datasets/germeval/"
        + datasets.TRAIN_2019,
    ),
    DataSet(
        f"germeval/{datasets.TRAIN_IMPLICIT}",
        "39941348ed1f67d5d27c139c9ef3e428c26f44c4289048838e44f76323cc59f2",
        _TERMS_2019,
        "TharinduDR/Germeval-Task-2/3e12e1a3cb4801e8ac0c0121e615e047473e8500/data/german/"
        + datasets.TRAIN_IMPLICIT,
    ),
    DataSet(
        f"germeval/{datasets.TEST}",
        "72525b7bab0019750d0d0a10b26052f45f747bf6336f92df966865b6a2074240",
        _TERMS_2019,
        "LeIx1999/ASUD_Cyberbullying/96e8bb3592408ab043311db91eec9d93b7c3faf5/" + datasets.TEST,
        "TharinduDR/Germeval-Task-2/767a522d415bff4093bb8a2738b3d42eeb02b30b/data/german/"
        "germeval2019_Testdata_Subtask12.txt",
    ),
    DataSet(
        f"germeval/{datasets.TEST_IMPLICIT}",
        "8465bd7241ff494a3191394ad56a6bd98127f1dd1f5e279745a1c4634a9b6c11",
        _TERMS_2019,
        "LeIx1999/ASUD_Cyberbullying/9cd526be70427c0efd2a2c14e106e4ca057d719f/"
        + datasets.TEST_IMPLICIT,
    ),
    DataSet(
        "extra/upinf.tsv",
        "4c6ab5ba4b1ea45874c4714c51eaa96c9eaa6df361b90a762680c4f727519aa4",
        "upInf's labelled tweets, Apache-2.0",
        "upInf/germeval2018/12cbeca2d566911435fd0b2718d98fdf8691b805/labeled_tweets.tsv",
    ),
    DataSet(
        "extra/gahd.csv",
        "a1ba022786b198f0d2145c0ee8cbe4d65a1d3aadb81105ac55684b79d3ed650b",
        "GAHD (Goldzycher et al. 2024), CC BY 4.0",
        "jagol/gahd/ca08f691b3d6c4ee5ea41b8be00431f4ac3bc294/gahd.csv",
    ),
)


def download(sets: Sequence[DataSet], out: Path, mirror: str) -> None:
    """Files that are already right stay. A file appears only once its hash is right."""
    for wanted in sets:
        path = out / wanted.name
        if not path.exists():
            content = _fetch(mirror, wanted.source)
            if wanted.texts:
                content = _with_texts(content, _fetch(mirror, wanted.texts))
            if hashlib.sha256(content).hexdigest() != wanted.sha256:
                raise TonfallError(f"{wanted.name} came with the wrong hash, and was not saved.")
            path.parent.mkdir(parents=True, exist_ok=True)
            (draft := path.with_suffix(".draft")).write_bytes(content)
            draft.replace(path)
        elif file_hash(path) != wanted.sha256:
            raise TonfallError(f"{path} differs from the published file: move it away first.")
        report(f"{path}: {wanted.terms}")


def _fetch(mirror: str, source: str) -> bytes:
    url = f"{mirror.rstrip('/')}/{source}"
    try:
        with urlopen(url, timeout=60) as response:
            return bytes(response.read())
    except (OSError, ValueError, HTTPException) as error:
        raise TonfallError(
            f"Cannot download {url} ({error}): try again, or use --mirror."
        ) from error


def _with_texts(labelled: bytes, texts: bytes) -> bytes:
    pairs = zip(texts.splitlines(), labelled.splitlines(), strict=False)
    return b"".join(b"\t".join([text, *line.split(b"\t")[-2:]]) + b"\n" for text, line in pairs)
