"""Asking a language model: on an OpenAI-compatible server, or in this process."""
