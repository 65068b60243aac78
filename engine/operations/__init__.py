"""From a user's files to a result: all that a command and its function in `linger` have in common."""
