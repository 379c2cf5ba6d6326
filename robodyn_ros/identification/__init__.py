"""What is learnt from logs: inertias and friction, a residual network, and seeds for IK."""
