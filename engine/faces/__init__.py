"""Finding faces in a video, following them, and covering them."""
