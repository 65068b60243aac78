"""Studies, their members and their videos."""
