"""What computes the physics behind a plant."""

from .engine import Engine, Flags, World, engine_for

__all__ = ["Engine", "Flags", "World", "engine_for"]
