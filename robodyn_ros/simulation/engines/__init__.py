"""What computes the physics behind a plant."""

from .engine import Engine, World, engine_for

__all__ = ["Engine", "World", "engine_for"]
