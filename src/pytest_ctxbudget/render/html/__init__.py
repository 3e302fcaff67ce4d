"""One self-contained page for each of the report, the audit and history."""
