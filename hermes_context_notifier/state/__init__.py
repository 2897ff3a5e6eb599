"""A profile's settings and databases, and the masked history of its conversations."""
