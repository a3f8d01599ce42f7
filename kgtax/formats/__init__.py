"""File helpers that every reader and writer shares: bytes, tables and RDF."""
