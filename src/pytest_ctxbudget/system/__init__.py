"""Side effects: commands, temporary folders, writes and the network."""
