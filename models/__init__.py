"""Text to verdict. Nothing here knows of Kafka or Redis."""

from models.bundle import file_hash, open_bundle
from models.cache import EmbeddingStore
from models.classifier import Classifier
from models.errors import TonfallError
from models.verdict import CATEGORIES, Category, Highlight, Verdict

__all__ = [
    "CATEGORIES",
    "Category",
    "Classifier",
    "EmbeddingStore",
    "Highlight",
    "TonfallError",
    "Verdict",
    "file_hash",
    "open_bundle",
]
