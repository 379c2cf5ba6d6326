"""Parameters: their declarations, their files, and the arm that they describe."""
