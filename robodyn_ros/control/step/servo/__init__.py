"""The servo stage: from streamed targets to a reference that keeps every limit."""
