import gzip
import io
import json
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import PREFIXES

import kgtax
from kgtax import Document
from kgtax.formats.table_writing import write_table

TWO = [Document("a", "Title\nFirst, text", ("http://x/1", "http://x/2")), Document("b", "Second")]
RECORDS = [
    {"id": "a", "text": "Title\nFirst, text", "labels": ["http://x/1", "http://x/2"]},
    {"id": "b", "text": "Second"},
]
LINES = "\n".join(map(json.dumps, RECORDS))


def read(*paths, **options):
    return list(kgtax.read_documents(paths, **options))


def workbook(rows):
    content = io.BytesIO()
    write_table(rows, "xlsx", content)
    return content.getvalue()


def pdf(drawing):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


def docx(*paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return content.getvalue()


ANNIF_RECORD = {
    "document_id": "a",
    "metadata": {"title": "Title"},
    "text": "First, text",
    "subjects": [{"uri": "http://x/1"}, {"uri": "http://x/2", "label": "Two"}],
}
FILES = {
    "d.jsonl": "\ufeff" + LINES.replace("}\n", "}\r\n\r\n"),
    "d.JSONL.gz": gzip.compress(LINES.encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"count": 2, "documents": RECORDS, "next": {"page": 2}}),
    "array.jsonl": json.dumps(RECORDS),
    "lines.json": LINES,
    "annif.jsonl": json.dumps(ANNIF_RECORD) + '\n{"ID": "b", "Text": "Second"}',
    "d.csv": 'id,text,labels\na,"Title\nFirst, text",http://x/1|http://x/2\nb,Second,\n',
    "saved.csv": "Export\n\nAbstract;Title;Document ID;subject_uris\nFirst, text;Title;a;<http://x/1> <http://x/2>\n;;;\nSecond;;b\n",
    "d.xlsx": workbook([["id", "text", "labels"], ["a", TWO[0].text, "http://x/1; http://x/2"], ["b", "Second"]]),
}


@pytest.mark.parametrize("name", FILES)
def test_files_of_records(write, name):
    assert read(write(name, FILES[name])) == TWO


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.txt", "Tides\r\nThe sea rises."),
        ("d.md", "---\ntitle: Tides\ndraft: no\n---\nThe [sea](http://example.org) **rises**."),
        ("d.html", "<style>p {}</style><script>x()</script><h1>Tides</h1><p>The <i>sea</i> rises.</p>"),
        ("d.pdf", pdf("BT /F 12 Tf 9 50 Td (Tides) Tj 0 -20 Td (The sea rises.) Tj ET")),
        ("d.docx", docx("Tides", "The sea rises.")),
    ],
    ids=lambda value: value[:6],
)
def test_files_that_are_one_document(write, name, content):
    (document,) = read(write(name, content))
    assert (document.id, document.text.replace("\n\n", "\n")) == (name, "Tides\nThe sea rises.")


def test_named_columns(write):
    path = write("d.csv", "ref,Review Text,text\n7,Good,ignored\n")
    assert read(path, text_column="review text", id_column="ref") == [Document("7", "Good")]


def test_annif_short_texts(write):
    path = write("d.tsv", 'Export\n\n"Quoted" title\t<http://x/1> <http://x/2>\nPlain, with a comma\t\n')
    assert read(path) == [Document("1", '"Quoted" title', TWO[0].labels), Document("2", "Plain, with a comma")]


def test_a_folder_with_annif_subject_files_and_clutter(write, tmp_path, caplog):
    for name, content in {
        "b/x.txt": "X",
        "b/x.tsv": "<http://x/1>\tOne\n",
        "a.txt": "A",
        ".hidden.txt": "",
        "c.png": "",
    }.items():
        write(name, content)
    assert read(tmp_path) == [Document("a.txt", "A"), Document("b/x.txt", "X", ("http://x/1",))]
    assert ".png (1)" in caplog.text


def test_rdf_resources_keep_their_iris(write):
    turtle = ':d dct:abstract "Body"; dct:title "Title"; dct:subject :c. :me <http://schema.org/name> "A name".'
    (document,) = read(write("d.ttl", PREFIXES + turtle))
    assert (document.iri("http://other/"), document.text) == ("http://example.org/d", "Title\nBody")
    assert document.labels == ("http://example.org/c",)


def test_document_iris():
    assert Document("a b", "x").iri("http://example.org/") == "http://example.org/a%20b"
    assert Document("1", "x").iri() == Document("1", "x").iri() != Document("1", "y").iri()
    assert Document("chapter:3", "x").iri().startswith("urn:kgtax:document:")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.jsonl", '{"text": "a"}\n\n{"text": ', "d.jsonl, line 3: not valid JSON"),
        ("d.jsonl", '{"id": 1, "words": "a"}', "line 1: no field or column is named text.*it has 'id', 'words'"),
        ("d.jsonl", '{"text": {"en": "a"}}', "line 1: 'text' must be text"),
        ("d.jsonl", b'{"text": "a"}\n{"text": "\xe9"}', "line 2: this is not UTF-8"),
        ("d.json", '[\n{"text": "a"},\n{"text" "b"}\n]', "d.json, line 3: not valid JSON"),
        ("d.csv", "ref,words\n1,a\n", "line 1: no field or column is named text"),
        ("d.csv", "id,text\n1,a, b\n", "line 2: has 3 cells"),
        ("d.pdf", pdf("0 0 9 9 re f"), "no text layer"),
        ("d.pdf", "text", "cannot be read as a PDF"),
        ("d.txt", "text".encode("utf-16-le"), "not UTF-8"),
        ("d.ttl", "<a:a> <a:b> 1.", "no resource has a title"),
        ("d.png", "", "--doc-format"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_documents(write, name, content, message):
    with pytest.raises(kgtax.InputError, match=message):
        read(write(name, content))


def test_a_bad_line_spoils_only_itself(write, monkeypatch):
    monkeypatch.setenv("KGTAX_MAX_DOCUMENT_BYTES", "50")
    path, errors = write("d.jsonl", b'"a"\n"' + b"x" * 200 + b'"\n"\xff"\n[1]\n"\\ud800"\n'), []
    assert read(path, on_error=errors.append) == [Document("1", "a"), Document("5", "\ufffd")]
    assert [error.line for error in errors] == [2, 3, 4]


@pytest.mark.parametrize("kind", ["jsonl", "json", "csv"])
def test_memory_stays_flat(write, kind):
    row = "word " * 200
    content = "text\n" + f"{row}\n" * 10_000 if kind == "csv" else f'{{"text": "{row}"}}\n' * 10_000
    path = write(f"d.{kind}", content)
    tracemalloc.start()
    count = sum(1 for _ in kgtax.read_documents(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 10_000 and peak < len(content) / 4


@given(st.lists(st.text("ab,;|\t\"\n =-'").map(str.strip), min_size=1, max_size=5), st.sampled_from(["csv", "tsv"]))
def test_any_text_survives_a_table(write, texts, kind):
    content = io.BytesIO()
    write_table([["id", "text"], *([str(n), text] for n, text in enumerate(texts))], kind, content)
    assert [document.text for document in read(write(f"d.{kind}", content.getvalue()))] == texts
