"""Taxonomies kept as tables: reading them into SKOS, and writing SKOS as one."""
