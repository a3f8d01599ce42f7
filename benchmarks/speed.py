"""Each speed as a whole process, beside sentence-transformers and Annif. With --device cuda it measures a GPU."""

import json
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from annif_peer import Annif
from corpora import Corpus, parser, print_header, print_row
from timing import KGTAX, process, seconds_for, write_corpus

from kgtax.encode.loading import load_encoder

# A set-up whose vectors are further than this from fp32 does not keep the accuracy.
_LEAST_COSINE = 0.98
_LAYERS, _WIDTH = 12, 768


def beside_sentence_transformers(corpus: Corpus, options, folder: Path) -> None:
    on_cpu = options.device == "cpu"
    count = options.texts or (1200 if on_cpu else 50_000)
    # A number in front keeps repeats from being recognised.
    texts = [f"{n}. {document.text}" for n, document in enumerate(islice(cycle(corpus.documents), count))]
    path, sample = write_corpus(folder / "all.jsonl", texts), write_corpus(folder / "few.jsonl", texts[: count // 25])
    peer, models = (options.peer, Path(__file__).with_name("sentence_transformers_peer.py")), options.exports or folder
    tuning = subprocess.run([*peer, sample, models, options.device], check=True, stdout=subprocess.PIPE, text=True)
    setups = [json.loads(line) for line in tuning.stdout.splitlines() if line.startswith('["')]
    print_header("sentence-transformers, model loaded", "Batch", "Documents a second", "Cosine to fp32")
    for name, batch, rate, cosine in setups:
        print_row(name, [batch, f"{rate:.1f}", f"{cosine:.4f}"])
    best, batch, *_ = max((each for each in setups if each[3] >= _LEAST_COSINE), key=lambda each: each[2])
    rates = {
        f"sentence-transformers, {best}": count / process(*peer, path, models, options.device, best, batch).seconds
    }
    for speed, some in (("exact", count // 5), ("balanced", count), ("fast", count)):
        command = (*KGTAX, "annotate", corpus.taxonomy_file, "--speed", speed, "--device", options.device)
        process(*command, "--text", "This run fills the caches.")
        rates[speed] = some / process(*command, write_corpus(path, texts[:some])).seconds
    print_header("Whole process", "Documents a second", "To the tuned peer", "To its defaults")
    for name, rate in rates.items():
        print_row(name, [f"{rate:.1f}", f"{rate / next(iter(rates.values())):.1f}×", f"{rate / setups[0][2]:.1f}×"])


def beside_annif(corpus: Corpus, options, folder: Path) -> None:
    annif, texts = Annif(options.annif, corpus.taxonomy, folder), corpus.documents[1000:]
    annif.train(corpus.documents[:259])
    theirs = len(texts) / seconds_for(annif.f1_at_5, texts)
    command = (*KGTAX, "annotate", corpus.taxonomy_file, "--speed", "fast", "--device", options.device)
    process(*command, "--text", "This run fills the caches.")
    own = len(texts) / process(*command, write_corpus(folder / "uat.jsonl", (d.text for d in texts))).seconds
    print_header("Whole process, UAT", "Documents a second", "Ratio")
    print_row("Annif's ensemble", [f"{theirs:.0f}", "1.0×"])
    print_row("fast", [f"{own:.0f}", f"{own / theirs:.1f}×"])


def share_of_peak(corpus: Corpus, device: str) -> None:
    import torch

    def peak(multiply, dtype: torch.dtype) -> float:
        side = 1024 if device == "cpu" else 8192
        matrix = torch.ones(side, side, dtype=dtype, device=device)
        return 2 * side**3 / min(seconds_for(lambda: multiply(matrix, matrix.T)[0, 0].item()) for _ in range(8))

    encoder, texts = load_encoder(device=device), [document.text for document in corpus.documents[:200]]
    encoder.encode(texts[:8], "document")
    work = sum(_LAYERS * n * (24 * _WIDTH**2 + 4 * n * _WIDTH) for n in map(len, encoder.splitter.token_ids(texts)))
    reached = work / seconds_for(encoder.encode, texts, "document")
    half = torch.bfloat16 if device == "cpu" else torch.float16
    kinds = ((torch.mm, torch.float32), (torch.mm, half), (torch._int_mm, torch.int8))
    top, dtype = max((peak(multiply, dtype), str(dtype)) for multiply, dtype in kinds)
    print_header("", "The large encoder, Gop/s", f"Peak ({dtype})", "Share")
    print_row("Matrix products", [f"{reached / 1e9:.0f}", f"{top / 1e9:.0f}", f"{reached / top:.0%}"])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--device", default="cpu")
    arguments.add_argument("--texts", type=int)
    arguments.add_argument("--peer", default=sys.executable, help="a Python with sentence-transformers[onnx,openvino]")
    arguments.add_argument("--exports", type=Path, help="where to keep the peer's models between runs")
    arguments.add_argument("--annif", type=Path, help="the annif command, installed with annif[omikuji]")
    options = arguments.parse_args()
    abstracts = Corpus(options.data / "wos-11967")
    with tempfile.TemporaryDirectory() as folder:
        beside_sentence_transformers(abstracts, options, Path(folder))
        if options.annif:
            beside_annif(Corpus(options.data / "uat"), options, Path(folder))
    share_of_peak(abstracts, options.device)


if __name__ == "__main__":
    main()
