"""Reading corpora as a stream of documents."""
