"""The one decoder, and what is made with it: proxy, chunks, thumbnails, sound, motion and highlights."""

MAX_HOURS = 48
MOTION_FPS = 15
WAVEFORM_MS = 20

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".ogv", ".mxf", ".dv"),
    *(".ts", ".mts", ".m2ts", ".m2t", ".mpg", ".mpeg", ".vob", ".mod", ".tod", ".h264", ".h265", ".hevc"),
}
"""What is taken for a video when a folder is searched. A file named outright is judged by its content."""
