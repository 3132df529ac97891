"""A file as people save it gives the same posts as a clean one."""

import gzip
import json

import openpyxl
import pytest

from models import TonfallError
from worker.pipeline import posts_in
from worker.posts.files import PostFile
from worker.posts.post import Fields, Post, Unreadable

POSTS = [Post("1", 'Grüße, "ihr"; alle', None), Post("2", "zwei\nZeilen", None)]
OBJECTS = [{"id": post.id, "text": post.text} for post in POSTS]
CLEAN = 'id,text\n1,"Grüße, ""ihr""; alle"\n2,"zwei\nZeilen"\n'
ARCHIVE = [{"tweet": {"id_str": post.id, "full_text": post.text}} for post in POSTS]
FILES = {
    "clean.csv": CLEAN,
    "excel.CSV": "\ufeffExport, Mai;;\r\n;;\r\nID;Text ;\r\n"
    '1;"Grüße, ""ihr""; alle";\r\n;;\r\n2;"zwei\r\nZeilen";\r\n',
    "mac.csv": CLEAN.replace("\n", "\r"),
    "spaced.csv": 'id, text\n1, "Grüße, ""ihr""; alle"\n2, "zwei\nZeilen"',
    "no-ids.csv": 'sep=,\nKommentar\n"Grüße, ""ihr""; alle"\n\n"zwei\nZeilen"',
    "posts.tsv": 'text\tid\nGrüße, "ihr"; alle\t1\n"zwei\nZeilen"\t2\n',
    "posts.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "array.json": json.dumps(OBJECTS),
    "pretty.json": json.dumps(OBJECTS, indent=2),
    "pretty.jsonl": "\n".join(json.dumps(item, indent=2) for item in OBJECTS),
    "strings.json": json.dumps([post.text for post in POSTS]),
    "tweets.js": "window.YTD.tweets.part0 = " + json.dumps(ARCHIVE, indent=2),
}


def read(tmp_path, name, content, **options):
    """Each post, or the line and cause of a bad row."""
    if content is not None:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    found, file = [], PostFile(tmp_path / name, **options)
    for row in file:
        posts = posts_in(row.value, file.fields)
        if isinstance(posts, Unreadable):
            found.append((row.line, posts.cause))
        else:
            found += [post._replace(id=post.id or str(row.number)) for post in posts]
    return found


@pytest.mark.parametrize("name", FILES)
def test_every_format_plain_and_gzipped(tmp_path, name):
    assert read(tmp_path, name, FILES[name]) == POSTS
    assert read(tmp_path, f"{name}.gz", gzip.compress(FILES[name].encode())) == POSTS


def test_a_workbook_with_a_title_and_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Hinweise"])
    sheet = book.create_sheet()
    for row in (["Export"], [], [None, "ID", "Text"], *([None, int(p.id), p.text] for p in POSTS)):
        sheet.append(row)
    sheet.append([None, 1.18e18, "gerundet"])
    book.save(tmp_path / "posts.xlsx")
    assert read(tmp_path, "posts.xlsx", None) == [*POSTS, (6, "bad_id")]


def test_a_bad_row_is_named_by_its_line_and_the_rest_go_on(tmp_path):
    table = 'id,text\n1,"a\nb"\n2,"offen\n3,gut\n4,zu,viele\n5\n6,"auch gut"\n'
    found = [item if len(item) == 2 else item.id for item in read(tmp_path, "a.csv", table)]
    assert found == ["1", (4, "bad_row"), "3", (6, "bad_row"), (7, "bad_row"), "6"]
    lines = read(tmp_path, "a.txt", b'eins\n{"text": \n\xfc\nvier')
    assert lines == [("1", "eins", None), (2, "bad_json"), (3, "not_utf8"), ("4", "vier", None)]


def test_bare_text_in_a_json_file_is_no_post(tmp_path):
    lines = read(tmp_path, "a.jsonl", '// Export\n{"text": "a"}\n"b"')
    assert lines == [(1, "bad_json"), ("2", "a", None), ("3", "b", None)]


def test_raw_tsv_keeps_its_quotes(tmp_path):
    rows = read(tmp_path, "a.tsv", 'id\ttext\n1\t"Zitat" sagt er\n2\t"offen\n3\tgut\n')
    assert [post.text for post in rows] == ['"Zitat" sagt er', '"offen', "gut"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_or_refused(tmp_path, encoding):
    assert read(tmp_path, "a.csv", CLEAN.encode(encoding), encoding=encoding) == POSTS
    with pytest.raises(TonfallError, match=r"not UTF-8.*--encoding"):
        read(tmp_path, "a.csv", None)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,inhalte\n1,a\n", "--text-field"),
        ("a.csv", "text,Text\na,b\n", "could each be meant"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b', "line 3"),
        ("a.xlsx", "kein Excel", "not a readable workbook"),
        ("a.txt.gz", gzip.compress(b"a\n" * 999)[:-9], "ended before"),
        ("absent.txt", None, "No such file"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, message):
    with pytest.raises(TonfallError, match=message):
        read(tmp_path, name, content)


def test_columns_can_be_named(tmp_path):
    assert read(tmp_path, "a.csv", "Nr;text;Was\n7;a;b\n", fields=Fields("was", "nr")) == [
        ("7", "b", None)
    ]
