"""HTTP: the API, the SPARQL endpoint and the pages."""
