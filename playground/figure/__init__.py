"""What to draw, as plain values: panels of marks, color roles, and the edits that handles make."""
