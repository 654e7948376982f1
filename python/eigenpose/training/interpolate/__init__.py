"""What lies between the photos: where they are, and the estimates through them."""
