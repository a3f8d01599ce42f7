"""The annotation store: an Oxigraph database that a child process owns, so that a query can be stopped."""
