"""The text of ceilings.toml: reading it, drafting it and tightening it."""
