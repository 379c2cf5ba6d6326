"""Covers of the links by capsules, and their distances from each other and from obstacles."""
