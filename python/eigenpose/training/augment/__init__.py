"""Copies of the photos, spoiled as a camera would spoil them."""
