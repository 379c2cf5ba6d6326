"""Keeps streams and soft laws clear of the arm itself and of known obstacles."""
