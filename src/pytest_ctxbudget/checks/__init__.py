"""Values to findings."""
