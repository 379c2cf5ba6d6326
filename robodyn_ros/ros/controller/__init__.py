"""The controller node, and the process of its loop."""
