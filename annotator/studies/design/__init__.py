"""What a study asks, and how."""
