"""The plant: stepping with damping, friction, joint stops and contact, and the other engines."""
