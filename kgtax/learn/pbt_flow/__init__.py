"""PBT-Flow: text augmenters in sequence, each working on everything so far."""
