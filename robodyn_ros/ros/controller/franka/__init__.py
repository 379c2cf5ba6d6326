"""The loop inside libfranka's, for the parameter host: franka."""
