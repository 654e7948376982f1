"""From the caller's images to small photos, with the outline of the object in each."""
