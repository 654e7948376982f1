"""How an object turns, and whether its labels are true."""
