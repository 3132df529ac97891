"""The platforms' own formats, told apart by their shape."""

import html
import re
from typing import Any

from worker.posts.post import Post, Unreadable, make_post

Document = dict[str, Any]

_V1_KEYS = frozenset({"id_str", "full_text", "extended_tweet", "retweeted_status"})
_V2_KEYS = frozenset(
    {"edit_history_tweet_ids", "note_tweet", "referenced_tweets", "public_metrics", "__twarc"}
)
_NOTICES = frozenset(
    {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}
    | {"withheld", "drop", "undrop", "tweet_edit", "user_delete", "user_undelete", "user_protect"}
    | {"user_unprotect", "user_suspend", "user_unsuspend", "user_profile_modification", "like"}
    | {"favorite", "friends"}
)
_RETWEET = re.compile(r"RT @\w+: ")
_PARAGRAPH = re.compile(r"</(?:p|blockquote|pre|h\d)>\s*", re.IGNORECASE)
_LINE = re.compile(r"<br\s*/?>|</li>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_TAG_AFTER_LINK = re.compile(r"</a>(?=[^\W_])")


def platform_posts(document: Document) -> list[Post] | None:
    """The posts in a platform's payload: none for a notice, and `None` for another shape."""
    if not _V1_KEYS.isdisjoint(document):
        return [_v1(document)]
    if "content" in document and isinstance(document.get("account"), dict):
        return [_mastodon(document)]
    if "text" in document:
        numeric_author = str(document.get("author_id")).isdecimal() and "id" in document
        is_v2 = numeric_author or not _V2_KEYS.isdisjoint(document)
        return [_v2(document, {})] if is_v2 else None
    if "did" in document and "kind" in document:
        return _bluesky(document)
    if "verb" in document:
        return [_activity(document)] if document["verb"] in ("post", "share") else []
    if "@context" in document and "type" in document:
        return _activity_pub(document)
    if isinstance(document.get("tweet"), dict):
        return platform_posts(document["tweet"])
    if "statuses" in document:
        return [_v1(tweet) for tweet in document["statuses"]]
    if "data" in document:
        return _v2_response(document)
    if "errors" in document and "meta" not in document:
        return []
    return [] if _is_notice(document) else None


def _is_notice(document: Document) -> bool:
    if any(isinstance(document[key], dict | list) for key in _NOTICES.intersection(document)):
        return True
    meta = document.get("meta")
    empty_page = isinstance(meta, dict) and meta.get("result_count") == 0
    return empty_page or document.get("action") == "delete" or document.get("event") == "favorite"


def _unescape(text: Any) -> Any:
    """Twitter escapes these three and nothing else."""
    if type(text) is str and "&" in text:
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return text


def _retweet(own: Any, original: Any) -> Any:
    """A retweet's text is cut off. Keep its `RT @name: `, and put the original behind that."""
    if not original:
        return own
    prefix = _RETWEET.match(own or "")
    return (prefix[0] if prefix else "") + original


def _v1_text(tweet: Document) -> Any:
    extended = (tweet.get("extended_tweet") or {}).get("full_text")
    return extended or tweet.get("full_text") or tweet.get("text", tweet.get("full_text"))


def _v1(tweet: Document) -> Post:
    text = _retweet(_v1_text(tweet), _v1_text(tweet.get("retweeted_status") or {}))
    return make_post(
        tweet.get("id_str") or tweet.get("id"), _unescape(text), tweet.get("created_at")
    )


def _v2_text(tweet: Document) -> Any:
    return (tweet.get("note_tweet") or {}).get("text") or tweet.get("text")


def _v2(tweet: Document, included: dict[str, Document]) -> Post:
    text = _v2_text(tweet)
    for reference in tweet.get("referenced_tweets") or ():
        if reference.get("type") == "retweeted":
            # twarc's flattened lines hold the original inside the reference.
            text = _retweet(text, _v2_text(included.get(reference.get("id"), reference)))
    return make_post(tweet.get("id"), _unescape(text), tweet.get("created_at"))


def _v2_response(response: Document) -> list[Post] | None:
    data = response["data"]
    tweets = data if isinstance(data, list) else [data]
    if not all(isinstance(tweet, dict) and "text" in tweet for tweet in tweets):
        return [] if isinstance(data, dict) and _is_notice(data) else None
    included = {tweet["id"]: tweet for tweet in (response.get("includes") or {}).get("tweets", ())}
    return [_v2(tweet, included) for tweet in tweets]


def _activity_text(activity: Document) -> Any:
    return (activity.get("long_object") or {}).get("body") or activity.get("body")


def _activity(activity: Document) -> Post:
    text = _activity_text(activity)
    if activity["verb"] == "share":
        text = _retweet(text, _activity_text(activity.get("object") or {}))
    identity = activity.get("id")
    if isinstance(identity, str) and identity.startswith("tag:search.twitter.com"):
        identity = identity.rpartition(":")[2]
    return make_post(identity, _unescape(text), activity.get("postedTime"))


def _from_html(warning: str | None, content: Any) -> str:
    """A content warning is part of what its author wrote, so it is judged with the rest."""
    if type(content) is not str:
        raise Unreadable("bad_text", "the content is not a string")
    # A word straight after a link would otherwise become part of the link, and go unjudged.
    text = _LINE.sub("\n", _PARAGRAPH.sub("\n\n", _TAG_AFTER_LINK.sub(" ", content)))
    return "\n\n".join(filter(None, [warning, html.unescape(_TAG.sub("", text)).strip()]))


def _mastodon(status: Document) -> Post:
    written = status.get("reblog") or status
    text = _from_html(written.get("spoiler_text"), written.get("content"))
    return make_post(status.get("id"), text, status.get("created_at"))


def _activity_pub(activity: Document) -> list[Post]:
    note = activity["object"] if activity["type"] in ("Create", "Update") else activity
    if "content" not in note or note.get("type") in ("Like", "EmojiReact"):
        return []
    text = _from_html(note.get("summary"), note["content"])
    return [make_post(note.get("id"), text, note.get("published"))]


def _bluesky(event: Document) -> list[Post]:
    commit = event.get("commit") or {}
    if commit.get("collection") != "app.bsky.feed.post" or commit.get("operation") == "delete":
        return []
    uri = f"at://{event['did']}/app.bsky.feed.post/{commit['rkey']}"
    return [make_post(uri, commit["record"].get("text"), commit["record"].get("createdAt"))]
