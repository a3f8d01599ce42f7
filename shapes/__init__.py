"""SHACL shapes for SKOS, installed as the package kgtax_shapes."""
