"""Checking a taxonomy with SHACL. The rules themselves are in shapes/."""
