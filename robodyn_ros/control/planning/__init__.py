"""Goals, their checks and their outcomes. It may be slow, since the step never waits for it."""
