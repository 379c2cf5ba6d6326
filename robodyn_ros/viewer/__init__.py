"""The robot in a browser, live or from a log."""
