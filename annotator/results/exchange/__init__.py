"""Files in and out of a study."""
