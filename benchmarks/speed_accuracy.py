"""What each speed costs in accuracy."""

from corpora import MULTI_LABEL, ONE_PATH, Corpus, cache_document_vectors, metrics, parser, print_header, print_row


def main() -> None:
    arguments = parser(__doc__, (*ONE_PATH, "wos-11967", *MULTI_LABEL))
    arguments.add_argument("--speeds", nargs="+", default=("exact", "balanced", "fast"))
    options = arguments.parse_args()
    cache_document_vectors()
    corpora = [Corpus(options.data / name) for name in options.corpora]
    print_header("Mean macro-F1 (one path), or F1@5", *options.corpora)
    for speed in options.speeds:
        print_row(speed, [metrics(c.taxonomy, c.judged, speed=speed)[c.headline] for c in corpora])


if __name__ == "__main__":
    main()
