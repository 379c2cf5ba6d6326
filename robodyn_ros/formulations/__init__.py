"""The classical formulations, each over the same model and scalars as RNEA and ABA.

They are written on NumPy arrays of scalars, so that a line reads as the paper's equation does.
"""
