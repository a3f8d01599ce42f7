import csv
import gzip
import io
import zipfile

import pytest
from support import PREFIXES, SHARED, SMALL, TAXONOMY, needs_public_data, outline

import kgtax

PETS = [("Dogs", ["Pets"]), ("Pets", [])]
TYPED = ':pets a skos:Concept; skos:prefLabel "Pets"@en. :dogs a skos:Concept; skos:prefLabel "Dogs"@en. '
XML = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">
<s:Concept rdf:about="http://example.org/a">
<s:prefLabel>{}</s:prefLabel></s:Concept>
</rdf:RDF>"""


@pytest.fixture
def read(write):
    return lambda turtle, **options: kgtax.read_taxonomy(write("v.ttl", PREFIXES + turtle), **options)


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize(
    "turtle",
    [
        TYPED + ":dogs skos:broader :pets.",
        TYPED + ":pets skos:narrower :dogs.",
        TYPED + ":dogs skos:broaderTransitive :pets.",
        TYPED + ":kind rdfs:subPropertyOf :is. :is rdfs:subPropertyOf skos:broader. :dogs :kind :pets.",
        TYPED + ":dogs <http://purl.org/iso25964/skos-thes#broaderGeneric> :pets.",
        TYPED + ":dogs skos:broader :pets, :undescribed, :dogs; skos:topConceptOf :scheme.",
        TYPED + ":dogs skos:broader :pets. :pets skos:broader :dogs; skos:topConceptOf :scheme.",
        TYPED + ':dogs skos:broader :pets. :group a skos:Collection; skos:prefLabel "G"; skos:member :dogs.',
        TYPED + ":dogs skos:broader :old. :old a skos:Concept; owl:deprecated true; skos:broader :pets.",
        ':T rdfs:subClassOf skos:Concept. :p a :T; rdfs:label "Pets". :d a :T; rdfs:label "Dogs"; skos:broader :p.',
        ':pets skos:prefLabel "Pets". :dogs skos:prefLabel "Dogs"; skos:broader :pets.',
        ':p xl:prefLabel [xl:literalForm "Pets"]. :d xl:prefLabel [xl:literalForm "Dogs"]; skos:broader :p.',
        '[] a skos:Concept; skos:prefLabel "Dogs"; skos:broader [a skos:Concept; skos:prefLabel " Pets"].',
        ":Pets a skos:Concept. :Dogs a skos:Concept; skos:broader :Pets.",
    ],
)
def test_skos_as_it_is_really_published(read, turtle):
    assert outline(read(turtle)) == PETS


@pytest.mark.parametrize(
    ("mark", "retired"),
    [
        ("owl:deprecated true", True),
        ('owl:deprecated "true"', True),
        ("owl:deprecated false", False),
        (':retired "2021-09-30"', True),
        (":status <http://example.org/status/DEPRECATED>", True),
        (':term_status "stable"', False),
        ("dct:isReplacedBy :pets", True),
        ("a :DeprecatedConcept", True),
    ],
)
def test_marks_of_retirement(read, mark, retired):
    assert [concept.label for concept in read(f"{TYPED} :dogs {mark}.").deprecated] == ["Dogs"] * retired


def test_choice_of_language(read):
    turtle = ':a a skos:Concept; skos:prefLabel "Colour"@en-GB, "Color"@en-US, "Farbe"@de; skos:altLabel "Ton"@de.'
    assert (read(turtle).lang, read(turtle).concepts[0].label) == ("en", "Colour")
    assert read(turtle, lang="en-us").concepts[0][1:4] == ("Color", None, ("Colour",))
    assert read(turtle, doc_lang="de").concepts[0][1:4] == ("Farbe", None, ("Ton",))
    assert read(turtle + ':b a skos:Concept; skos:prefLabel "Form"@de.').lang == "de"
    with pytest.raises(kgtax.InputError, match="no labels in 'fr'; choose --lang from de, en"):
        read(turtle, lang="fr")


def test_one_scheme_of_several(read):
    turtle = TYPED + ':pets skos:topConceptOf :a; skos:narrower :dogs. :a dct:title "Animals". '
    turtle += ':x a skos:Concept; skos:prefLabel "X"@en; skos:inScheme :b.'
    assert outline(read(turtle, scheme="animals")) == outline(read(turtle, scheme="http://example.org/a")) == PETS
    with pytest.raises(kgtax.InputError, match=r"example\.org/b"):
        read(turtle, scheme="plants")


def test_relative_iris_never_show_a_local_path(read):
    turtle = '<a> a skos:Concept; skos:prefLabel "A".'
    assert read(turtle).concepts[0].uri == "urn:kgtax:local/a"
    assert read(turtle, base="https://example.org/v/").concepts[0].uri == "https://example.org/v/a"


def test_an_iri_with_a_space_is_mended(read):
    assert read('<http://example.org/a b> skos:prefLabel "A".').concepts[0].uri == "http://example.org/a%20b"


def test_packed_and_marked_files(write):
    content = b"\xef\xbb\xbf" + TAXONOMY.read_bytes()
    archive = zipped(**{"__MACOSX/._v.ttl": "junk", "notes.txt": "a\tb\tc", "v.ttl": content})
    for name, packed in {
        "V.TTL": content,
        "v.rdf": content,
        "v.ttl.gz": gzip.compress(content),
        "v.zip": archive,
    }.items():
        assert kgtax.read_taxonomy(write(name, packed)).concepts == kgtax.read_taxonomy(TAXONOMY).concepts


def test_xml_in_its_declared_encoding_with_entities(write):
    head = '<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE r [<!ENTITY c "Caf">]>'
    assert (
        kgtax.read_taxonomy(write("v.rdf", (head + XML.format("&c;é")).encode("latin-1"))).concepts[0].label == "Café"
    )


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
DEEP = "".join(f":c{n + 1} skos:broader :c{n}. :c{n} a skos:Concept. " for n in range(250))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.ttl", "<a:a> <a:p> 1 .\n\n<a:a> <a:p> .", "v.ttl, line 3: not valid Turtle"),
        ("v.ttl", b'\n<a:a> <a:p> "caf\xe9" .', "line 2: this is not UTF-8 text; name its encoding with --encoding"),
        ("v.rdf", XML.format("A")[:-10], "line 4: not well-formed XML"),
        ("v.rdf", XML.replace("<s:prefLabel>", '<s:prefLabel rdf:ID="1 2">'), "line 3: not valid RDF/XML"),
        ("v.rdf", f"<!DOCTYPE r [{LAUGHS}]>" + XML.format("&e12;"), "KGTAX_MAX_XML_ENTITY_LENGTH"),
        ("v.rdf", f"<!DOCTYPE r [<!-- {LAUGHS} -->]>" + XML.format("A"), "inside a comment"),
        ("v.rdf", '<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]>' + XML.format("&e;"), "refers to another file"),
        ("v.jsonld", '{"@context": "https://example.org/c.jsonld"}', "never fetches one; download the context"),
        ("v.ttl", PREFIXES + DEEP, "past the limit of 200 levels"),
        ("v.ttl.gz", gzip.compress(b" " * 2**26), "compression ratio"),
        ("v.zip", zipped(**{"v.ttl": b" " * 2**26}), "compression ratio"),
        ("v.ttl.gz", gzip.compress(b"# comment" * 99)[:-9], "cannot be unpacked"),
        ("v.zip", "text", "damaged"),
        ("v.xlsx", zipped(a="b"), "cannot be read as a workbook"),
        ("v.ttl", "", "holds no statements"),
        ("v.doc", "text", "--taxonomy-format"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_files_get_one_clear_message(cli, write, name, content, message):
    outcome = cli("inspect", write(name, content))
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err


def test_limits_can_be_set(monkeypatch):
    monkeypatch.setenv("KGTAX_MAX_FILE_BYTES", "100")
    with pytest.raises(kgtax.InputError, match="past the limit of 100 bytes"):
        kgtax.read_taxonomy(TAXONOMY)


def test_inspect(cli):
    summary = cli("inspect", TAXONOMY, "--format", "json").json
    assert [summary[key] for key in ("concepts", "deprecated", "levels", "languages")] == [
        31,
        1,
        [6, 22, 2],
        ["de", "en"],
    ]
    assert (
        "Public transport\n├─ Buses\n└─ Trains and trams" in cli("inspect", TAXONOMY, "--under", "public transit").out
    )


def published():
    index = SHARED / "vocabs" / "INDEX.tsv"
    rows = csv.DictReader(index.read_text().splitlines(), delimiter="\t") if index.exists() else ()
    return [(row["file"], int(row["concepts"])) for row in rows if row["concepts"] != "n/a"]


@needs_public_data
@pytest.mark.parametrize(("name", "count"), published())
def test_published_vocabularies(cli, name, count):
    options = ["--encoding", "latin-1"] if name == "tables/nace-bel-2008.csv" else []
    # This table has a row for each path, not for each concept.
    count = 2275 if name == "tables/uat-levels.csv" else count
    path = SHARED / "vocabs" / name
    assert cli("inspect", path, "--format", "json", *options).json["concepts"] >= count
    # Embedding the larger ones takes too long for a test.
    if count < 3000:
        (row,) = cli("annotate", path, "--text", "Water", "--method", "up", *SMALL, *options).rows
        assert len(row["concepts"]) == 5


@needs_public_data
def test_the_broken_published_vocabulary_gets_its_line(cli):
    assert "line 2064" in cli("inspect", SHARED / "vocabs" / "iaml-medium-of-performance.ttl").err
