"""Parts to figures and metrics."""
