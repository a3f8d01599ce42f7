"""The taxonomy: its model, reading SKOS and tables, writing, validation and repair."""
