"""Markdown text to values. Every scan takes linear time."""
