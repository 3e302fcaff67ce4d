"""Values to text. Nothing here reads a file or measures."""
