"""Every command and snippet in the manual runs, with the default encoders, and every link leads somewhere."""

import re
import subprocess
from contextlib import ExitStack

import pytest
from manual import PAGES, blocks, commands
from serving import Server
from support import ROOT

ADDRESS = "http://127.0.0.1:8000"
# test_cluster.py runs these.
NEEDS_A_CLUSTER = "cluster.md"


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != NEEDS_A_CLUSTER], ids=lambda page: page.name)
def test_a_page_runs(page, cli, llm, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KGTAX_LLM_URL", llm.url)
    with ExitStack() as stack:
        for words in commands(page):
            if words[:3] == ["python3", "install.py", "&&"]:
                # That is how these tests were installed, and started.
                words = [] if "pytest" in words[3] else ["kgtax", *words[4:]]
            if words[:2] == ["kgtax", "serve"]:
                server = stack.enter_context(Server(*words[2:], encoder=()))
            elif words[:1] == ["curl"]:
                words = [word.replace(ADDRESS, server.url) for word in words]
                assert subprocess.run([*words, "--fail", "--noproxy", "*"], capture_output=True).returncode == 0, words
            elif words:
                outcome = cli(*words[1:])
                assert (words[0], outcome.status) == ("kgtax", 0), (words, outcome.err)
    for snippet in blocks(page, "python"):
        exec(snippet, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
