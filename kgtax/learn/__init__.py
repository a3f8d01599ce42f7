"""Learning from documents, labelled or not, and the model folder that holds the result."""
