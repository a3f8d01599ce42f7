"""Mending the faults of a vocabulary that have one obvious fix."""
