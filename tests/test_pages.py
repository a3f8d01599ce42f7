import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import BUS, FLOOD, Server
from support import CITY, PREFIXES, SMALL, TAXONOMY

import kgtax

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH")

MARKUP = "<img src=x onerror=alert(1)>"
PAGES = [
    "/",
    "/ui/concepts",
    "/ui/concepts?uri=Buses",
    "/ui/proposals",
    "/ui/validation",
    "/ui/density",
    "/ui/sparql",
    "/docs",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    faults, page = [], browser.new_page()
    expect.set_options(timeout=20_000)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def test_annotating_and_deciding_by_keyboard(page, server):
    page.goto(server.url)
    page.get_by_label("Paste a text").fill(
        f"😀 A letter came today, and I have read it twice over breakfast. {BUS} Nobody has told me why."
    )
    page.keyboard.press("Control+Enter")
    expect(page.locator("mark.current")).to_contain_text(BUS)
    expect(page.locator("#tree > ul > li > ul > li > ul > li").first).to_contain_text("Buses")
    page.get_by_label("Accept Buses").press("Enter")
    expect(page.get_by_label("Accept Buses")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_label("Accept Buses")).to_be_focused()
    page.get_by_label("Add a concept").fill("festi")
    page.locator("#found button").first.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Festivals is accepted")
    assert server.stored("pasted")[0]["accepted"] == [CITY + "buses", CITY + "festivals"]

    page.goto(server.url + "/ui/concepts")
    page.get_by_role("searchbox").fill("Feste")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Festivals").click()
    page.get_by_role("link", name="A letter came today").click()
    expect(page.get_by_label("Accept Festivals")).to_have_attribute("aria-pressed", "true")


def test_a_file_is_read(page, server, write):
    page.goto(server.url)
    page.get_by_label("Choose a file").set_input_files(write("news.html", f"<p>{FLOOD}</p>"))
    expect(page.get_by_role("link", name="Flooding")).to_be_visible()
    page.get_by_label("Choose a file").set_input_files(write("broken.pdf", "nothing"))
    expect(page.get_by_role("status")).to_contain_text("broken.pdf")


def test_each_example_query_runs(page, server):
    server.store("console", BUS)
    page.goto(server.url + "/ui/sparql")
    for example in page.locator("[data-query]").all():
        example.click()
        expect(page.get_by_role("status")).to_contain_text("Rows:")
    expect(page.locator("#result")).to_contain_text(CITY + "buses")


@pytest.mark.parametrize("path", PAGES)
def test_a_page_fits_a_phone(page, server, path):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.goto(server.url + path).ok
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_labels_and_documents_stay_text(page, write, tmp_path):
    labels = f'skos:prefLabel "Buses" ; skos:altLabel "{MARKUP}" ; skos:definition "{MARKUP}"'
    vocabulary = PREFIXES + f':a a skos:Concept ; skos:prefLabel "{MARKUP}" . :b skos:broader :a ; {labels} .'
    with Server(write("markup.ttl", vocabulary), "--store", tmp_path / "store") as server:
        server.store(MARKUP, f"{MARKUP} {BUS}")
        for path in PAGES:
            assert page.goto(server.url + path).ok
            assert page.locator("img").count() == 0
        page.goto(server.url)
        page.get_by_label("Paste a text").fill(MARKUP)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#tree")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0


def test_proposals_are_reviewed_and_downloaded(page, cli, llm, tmp_path):
    deeper = tmp_path / "deeper.ttl"
    assert cli("augment", TAXONOMY, "-o", deeper, "--llm-url", llm.url, *SMALL).status == 0
    with Server(deeper) as server:
        page.goto(server.url + "/ui/proposals")
        page.get_by_role("group", name="Night buses").get_by_label("Accept").check()
        page.get_by_role("group", name="Night buses").get_by_label("Label").fill("Owl services")
        page.get_by_role("group", name="Flash floods").get_by_label("Reject").check()
        page.reload()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        download.value.save_as(tmp_path / "reviewed.ttl")
    reviewed = kgtax.read_taxonomy(tmp_path / "reviewed.ttl")
    assert reviewed.knows("Owl services")
    assert "Flash floods" not in [concept.label for concept in reviewed.with_proposed]
