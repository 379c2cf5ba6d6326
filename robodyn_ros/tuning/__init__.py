"""Measures the rotors, friction, resonances and delay of an arm behind a running controller."""
