"""The control laws, on scalars. Each becomes one kernel, with the sensing and the limits."""
