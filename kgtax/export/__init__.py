"""Annotations as RDF, JSON Lines, CSV and a terminal table."""
