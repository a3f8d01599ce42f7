import inspect
import shutil
import subprocess
import sys

from serving import Server
from support import DOCUMENTS, ROOT, SMALL, TAXONOMY, finish, start

import kgtax


def test_the_wheel_holds_every_file_and_works_outside_the_checkout(encoder, tmp_path, monkeypatch):
    source, site = tmp_path / "source", tmp_path / "site"
    packages = {"kgtax": "kgtax", "shapes": "kgtax_shapes", "templates": "kgtax_templates"}
    for name in packages:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        site / packages[name] / f.relative_to(source / name) for name in packages for f in (source / name).rglob("*")
    }
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True, capture_output=True)
    assert expected <= set(site.rglob("*"))
    monkeypatch.chdir(site)
    where = [sys.executable, "-c", "import kgtax.formats.rendering as r; print(r.shipped_folder('shapes'))"]
    assert subprocess.check_output(where, text=True).startswith(str(site))
    assert finish(start("validate", TAXONOMY)).status == 0
    assert len(finish(start("annotate", TAXONOMY, DOCUMENTS, *SMALL)).rows) == 12
    with Server(TAXONOMY) as server:
        assert server.get("/").ok and server.get("/static/annotate.js").ok


def test_a_missing_extra_says_how_to_add_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    outcome = cli("annotate", TAXONOMY, DOCUMENTS, "--ray", "auto", *SMALL)
    assert outcome.status == 2 and "pip install '.[ray]'" in outcome.err


def test_every_public_signature_can_be_shown():
    public = [getattr(kgtax, name) for name in kgtax.__all__]
    methods = [m for each in public if inspect.isclass(each) for _, m in inspect.getmembers(each, inspect.isfunction)]
    functions = [*filter(inspect.isfunction, public), *methods]
    assert len([inspect.signature(function) for function in functions]) > len(public)
