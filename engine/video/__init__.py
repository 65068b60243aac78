"""The one decoder, and what is made with it: proxy, chunks, thumbnails, motion and highlights."""

MOTION_FPS = 15

VIDEO_SUFFIXES = frozenset(
    [".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".h264", ".h265", ".hevc", ".m2t", ".m2ts", ".m4v", ".mjpeg", ".mkv", ".mod", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".tod", ".ts", ".vob", ".webm", ".wmv", ".y4m"]
)
"""What is taken for a video when a folder is searched. A file named outright is judged by its content."""
