"""The audit as text, Markdown and JSON. Its HTML is with the other pages."""
