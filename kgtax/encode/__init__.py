"""Text to vectors: one Encoder protocol, the CPU and GPU paths, and the cache."""
