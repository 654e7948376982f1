"""What a model holds: eigenimages, manifolds, circle maps and drawings."""
