"""From a picture to a map of where people are likely to look."""
