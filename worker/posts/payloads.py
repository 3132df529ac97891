"""A record's bytes to the posts in it."""

import json
import re
from codecs import BOM_UTF8
from typing import Any

import orjson

from worker.posts.platforms import platform_posts
from worker.posts.post import Fields, Post, Unreadable, dig, make_post

LARGEST_RECORD = 16_000_000

# `{lol}` and `[Werbung] ...` are posts. Only what opens like a JSON object has to be one.
opens_as_json = re.compile(rb'\s*(?:\[\s*)?\{\s*(?:"|\}\s*\]?\s*$|$)').match
_SURROGATE = re.compile("[\ud800-\udfff]")
_OWN_KEYS = frozenset({"id", "text", "created_at"})


def read_record(value: bytes | None, fields: Fields) -> list[Post]:
    """The posts in a record; none for a tombstone or a notice. Raises only `Unreadable`."""
    if value is None:
        return []
    if len(value) > LARGEST_RECORD:
        raise Unreadable("too_long", f"the record has over {LARGEST_RECORD:,} bytes")
    value = value.removeprefix(BOM_UTF8)
    if not opens_as_json(value):
        return [make_post(None, _decode(value))]
    try:
        try:
            return _posts(orjson.loads(value), fields)
        except orjson.JSONDecodeError:
            pass
        except Unreadable as error:
            if error.cause != "bad_id":
                raise
        return _posts(parse_json(value), fields)
    except (TypeError, KeyError, AttributeError, ValueError, RecursionError) as error:
        raise Unreadable("malformed", "a field is missing or has the wrong type") from error


def parse_json(value: bytes) -> Any:
    """The slow parser. It takes emoji that were cut in half, and integers of any size."""
    try:
        document = json.loads(_decode(value).removeprefix("\ufeff"), strict=False)
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(document, ensure_ascii=False)))
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at")
        raise Unreadable("bad_json", f"broken JSON: {reason} at character {error.pos}") from error
    except (RecursionError, ValueError) as error:
        raise Unreadable("bad_json", "the JSON is nested too deep, or a number too long") from error


def _decode(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError as error:
        raise Unreadable("not_utf8", f"byte {error.start} is not UTF-8") from error


def _posts(document: Any, fields: Fields) -> list[Post]:
    if type(document) is list:
        return [post for item in document for post in _posts(item, fields)]
    text = dig(document, fields.text) if fields.text else None
    if text is None and not _OWN_KEYS.issuperset(document):
        if "payload" in document and "event" in document:  # Mastodon's streaming API
            is_post = document["event"] in ("update", "status.update")
            inner = document["payload"]
            inner = parse_json(inner.encode()) if is_post and type(inner) is str else inner
            return _posts(inner, fields) if is_post else []
        if (posts := platform_posts(document)) is not None:
            return posts
    if text is None:
        if fields.text or "text" not in document:
            name = fields.text or "text"
            raise Unreadable("no_text", f"no field {name!r}; --text-field names another")
        text = document["text"]
    identity = dig(document, fields.id) if fields.id else document.get("id")
    return [make_post(identity, text, document.get("created_at"))]
