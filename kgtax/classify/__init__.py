"""Vectors to scores (prior, UP and the default scorer), and scores to chosen concepts."""
