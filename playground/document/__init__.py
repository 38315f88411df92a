"""What the user made: its state, how it changes, undo, and the file format."""
