"""Comparing predictions with the labels that documents already have."""
