"""The library beside its peers, all called from Python."""
