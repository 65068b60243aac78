"""Arrays and files in, arrays and files out. Nothing here imports Django."""
