"""Files and revisions. Only this layer knows whether a file is on disk or in git."""
