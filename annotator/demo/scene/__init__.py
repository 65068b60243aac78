"""From a script to pictures: the aisle, what stands in it, how the head moves, and the camera."""
