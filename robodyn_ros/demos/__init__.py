"""One short file for each task that `robodyn demo` shows."""
