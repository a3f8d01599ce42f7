"""The processes that share a GPU, here on whatever device there is."""

import subprocess
import sys
import time

import psutil
import pytest
from support import DOCUMENTS, SMALL_ENCODER, TAXONOMY

import kgtax
from kgtax import workers

TEXTS = [f"{n}. {d.text}" if n % 7 else " " for n in range(30) for d in kgtax.read_documents(DOCUMENTS)]
ALWAYS_SHARE = {"_may_share": lambda _: True, "_room_for_workers": lambda _: 2, "_WORTH_SHARING": 1}
# It has no guard on __main__, as many scripts don't.
ENDLESS = f"""
import itertools, kgtax
from kgtax import workers
workers._may_share, workers._room_for_workers, workers._WORTH_SHARING = lambda _: True, lambda _: 2, 1
texts = (f"Bus {{n}} is late. " * 400 for n in itertools.count())
for result in kgtax.Annotator({str(TAXONOMY)!r}, encoder={SMALL_ENCODER!r}).annotate(texts):
    print(result.id, flush=True)
"""


@pytest.fixture
def sharing(monkeypatch):
    monkeypatch.setattr("kgtax.classify.streaming._MOST_DOCUMENTS", 16)
    for name, value in ALWAYS_SHARE.items():
        monkeypatch.setattr(workers, name, value)


def own_workers(process):
    return [child for child in process.children() if "popen_loky" in " ".join(child.cmdline())]


def test_workers_give_the_results_of_one_process(encoder, request):
    expected = kgtax.annotate(TAXONOMY, TEXTS[:100], encoder=SMALL_ENCODER, explain=True, k=1)
    request.getfixturevalue("sharing")
    annotator = kgtax.Annotator(TAXONOMY, encoder=SMALL_ENCODER)
    for found, alone in zip(annotator.annotate(TEXTS[:100], explain=True, k=1), expected, strict=True):
        assert (found.id, [s.uri for s in found.path]) == (alone.id, [s.uri for s in alone.path])
        assert [s.evidence for s in found.concepts] == [s.evidence for s in alone.concepts]
        assert [s.score for s in found.concepts] == pytest.approx([s.score for s in alone.concepts], abs=0.01)
    assert "loaded" not in vars(annotator.classifiers[0].choice)
    assert not own_workers(psutil.Process())


def test_a_killed_worker_is_reported(encoder, sharing):
    results = kgtax.Annotator(TAXONOMY, encoder=SMALL_ENCODER).annotate(TEXTS)
    next(results)
    own_workers(psutil.Process())[0].kill()
    with pytest.raises(kgtax.KgtaxError, match="a worker was killed"):
        list(results)


def test_workers_end_with_a_killed_parent(encoder, write):
    with psutil.Popen([sys.executable, write("endless.py", ENDLESS)], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline()
        children = own_workers(parent)
        parent.kill()
    assert len(children) == 2
    deadline = time.monotonic() + 30
    while any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children):
        assert time.monotonic() < deadline
        time.sleep(0.1)
