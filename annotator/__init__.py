"""The web application: it stores, schedules and serves, and leaves the numerics to `engine`."""
