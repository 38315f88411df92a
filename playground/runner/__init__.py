"""Document in, figure out: directly, or in the worker process."""
