"""Jinja2 templates for prompts and reports, installed as the package kgtax_templates."""
