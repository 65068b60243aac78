"""All that is derived from videos and marks."""
