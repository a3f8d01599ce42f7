import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, TAXONOMY, outline

import kgtax
from kgtax.taxonomy.labels import as_words
from kgtax.taxonomy.tables.cells import join_cell, split_cell

ANIMALS = [("Cats", ["Pets"]), ("Dogs, big", ["Pets"]), ("Pets", [])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.csv", 'id,parent,label\n1,,Pets\n2,1,Cats\n3,1,"Dogs, big"\n'),
        (
            "v.csv",
            "\ufeffOur animals\r\n\r\n ID ;Parent ID;NAME\r\n3;1.0;Dogs, big\r\n;;\r\n1;NULL;Pets\r\n2;1;Cats\r\n",
        ),
        ("v.csv", "sep=|\ncode|broader|description\n01||Pets\n02|1|Cats\n03|1|Dogs, big\n"),
        ("v.tsv", "term\tbroader term\nPets\nCats\tpets\nDogs, big\tPets\n"),
        ("v.tsv", "Level 1\tLevel 2\nPets\tCats\nPets\tDogs, big\n"),
        ("v.tsv", "Tier 1\tTier 2\nPets\t\n\tCats\n\tDogs, big\n"),
        ("v.tsv", "Category\tSubcategory\nPets\tCats\n\tDogs, big\n"),
        ("v.tsv", "id\tlevel 1\tname\n7\tPets\tCats\n8\tPets\tDogs, big\n"),
        ("v.tsv", "level 1\tlevel 2\tname\nc1\t\tPets\n\tc2\tCats\n\tc3\tDogs, big\n"),
        ("v.tsv", "level\tlabel\n1\tPets\n2\tCats\n2\tDogs, big\n"),
        ("v.tsv", "code\tlabel\n1\tPets\n1.1\tCats\n1.2\tDogs, big\n"),
        ("v.tsv", "path\nPets > Cats\nPets>Dogs, big\n"),
        ("v.tsv", "id\tcategory\n1\tPets > Cats\n2\tPets > Dogs, big\n"),
        ("v.txt", "# comment\n\nPets > Cats\nPets > Dogs, big\n"),
        ("v.txt", "1 - Pets\n2 - Pets > Cats\n3 - Pets > Dogs, big\n"),
        ("v.txt", "a : Pets\nb   : Pets > Cats\nc : Pets > Dogs, big\n"),
        ("v.txt", "- Pets\n  - Cats\n  - Dogs, big\n"),
        ("v.txt", "Pets\npets. > Cats\nPets > Dogs,\xa0big\n"),
        ("v.tsv", "```tsv\nid\tparent\tlabel\n1.0\t\tPets\n2.0\t1\tCats\n3.0\t1\tDogs, big\nTotal\t2\n```\n"),
        ("v.txt", "Pets\n\tCats\n\tDogs, big\n"),
    ],
)
def test_layouts(write, name, content):
    assert outline(kgtax.read_taxonomy(write(name, content))) == ANIMALS


def test_the_two_examples_agree():
    table, skos = (kgtax.read_taxonomy(path) for path in (ROOT / "examples" / "taxonomy.csv", TAXONOMY))
    assert outline(table) == outline(skos)
    assert sorted(c[1:] for c in table.concepts) == sorted(c[1:] for c in skos.concepts)


def test_languages_synonyms_and_retirement(write):
    path = write(
        "v.csv",
        "id,en,German,alt_label_de,Definition (de),retired\n"
        "1,Dog,Hund,Köter; Hund | Wauwau,Bellt; beißt,no\n2,Dodo,Dodo,,,2020-01-01\n",
    )
    taxonomy = kgtax.read_taxonomy(path, lang="de")
    (dog,) = taxonomy.concepts
    assert dog[1:6] == ("Hund", "1", ("Köter", "Wauwau"), (), ("Bellt; beißt",))
    assert (list(taxonomy.languages), len(taxonomy.deprecated)) == (["de", "en"], 1)


def test_annif_vocabularies(write):
    tsv = write("v.tsv", '<http://example.org/1>\t"Heavy" metal\t78.8\n<http://example.org/2>\tJazz\n')
    csv = write(
        "v.csv", 'uri,notation,label_en\nhttp://example.org/1,78.8,"""Heavy"" metal"\nhttp://example.org/2,,Jazz\n'
    )
    expected = [("http://example.org/1", '"Heavy" metal', "78.8"), ("http://example.org/2", "Jazz", None)]
    assert [[c[:3] for c in kgtax.read_taxonomy(path).concepts] for path in (tsv, csv)] == [expected] * 2


def test_a_repeated_name_is_one_concept_only_in_a_polyhierarchy(write):
    shop = write("shop.txt", "Men > Shoes > Boots\nWomen > Shoes > Boots\n")
    thesaurus = write("thesaurus.txt", "Sky > Stars > Novae\nPhysics > Plasma > Stars > Novae\n")
    assert len(kgtax.read_taxonomy(shop).concepts) == 6
    assert ("Shoes", ["Men", "Women"]) in outline(kgtax.read_taxonomy(shop, repeats="merge"))
    assert ("Stars", ["Plasma", "Sky"]) in outline(kgtax.read_taxonomy(thesaurus))


@given(st.permutations(["1,,A", "2,1,B", "3,1,Other", "4,2,Other"]), st.permutations(["A", "A > B", "C > B", "C > D"]))
def test_minted_iris_do_not_depend_on_row_order_or_file_name(write, rows, paths):
    for header, lines in (("id,parent,label", rows), ("path", paths)):
        shuffled, ordered = (write(n, "\n".join([header, *x])) for n, x in (("a.csv", lines), ("b.csv", sorted(lines))))
        assert set(kgtax.read_taxonomy(shuffled).graph.quads) == set(kgtax.read_taxonomy(ordered).graph.quads)


def test_two_tables_numbered_alike_get_different_iris(write):
    first, second = (write(f"{label}.csv", f"id,label\n1,{label}") for label in ("Cats", "Cars"))
    assert kgtax.read_taxonomy(first).concepts[0].uri != kgtax.read_taxonomy(second).concepts[0].uri
    assert kgtax.read_taxonomy(first, base="http://example.org/").concepts[0].uri == "http://example.org/1"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,parent,label\n1,,A\n2,9,B\n", "line 3: the parent '9' is not the id or label of any row"),
        ("id,parent,label\n1,,A\n1,,B\n", "line 3: the id '1' is 'B' here, but 'A' on line 2"),
        ("id,parent,label\n1,,A\n2,1,B, C\n", "line 3: has 4 cells, but the header has 3"),
        ('id,parent,label\n1,,"A\n2,1,B\n', "line 2: a quotation mark"),
        ("id,parent,label\n1,,A\nExported on Monday\n", "line 3: this row has no label"),
        ("id,parent,label\n1,,A\n2,,A\n3,A,B\n", "line 4: the parent 'A' could be any of 2 concepts"),
        ("id,parent,thing\n1,,A\n", "line 1: none of the columns .* holds labels"),
        ("id,label\n", "has no rows with concepts"),
        ("id,label\n1,Apples\x00\n", "line 2: there is a NUL character"),
        ("1,,A\n2,1,B\n", "line 1: no row names the columns"),
        ("level 1,level 2,level 3\nA,,C\n", "line 2: 'C' has an empty level above it"),
        (b"id,label\n1,Caf\xe9\n", "line 2: this is not UTF-8 text; name its encoding with --encoding"),
    ],
)
def test_an_unclear_table_is_refused_with_its_line(write, content, message):
    with pytest.raises(kgtax.InputError, match=message):
        kgtax.read_taxonomy(write("v.csv", content))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(write, encoding):
    path = write("v.csv", "id;label\n1;Café\n".encode(encoding))
    assert kgtax.read_taxonomy(path, encoding=encoding).concepts[0].label == "Café"


@given(st.lists(st.text("ab |;>\\", min_size=1).map(str.strip).filter(bool)), st.sampled_from(["|", "|;", ">"]))
def test_cells_round_trip(values, separators):
    assert split_cell(join_cell(values, separators), separators) == values


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("SportsTeam", "Sports Team"),
        ("bottle_feeding", "bottle feeding"),
        ("NCAATeamSeason", "NCAA Team Season"),
        ("mRNA", "mRNA"),
        ("iPhone", "iPhone"),
        ("CDs", "CDs"),
        ("McLean county", "McLean county"),
    ],
)
def test_identifiers_are_split_into_words(label, words):
    assert as_words(label) == words
