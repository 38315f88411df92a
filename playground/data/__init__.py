"""Tables of points and other inputs: what they hold, where they come from, how they are read."""
