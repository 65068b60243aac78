"""ELAN: its documents, templates and text exports."""
