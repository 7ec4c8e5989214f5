"""A real business cut off from everything real, and people to speak to it on each channel."""
