"""Deepening a vocabulary with a language model (HiLA), and reviewing what it proposes."""
