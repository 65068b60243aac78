"""The pages that span the other parts: overview, timelines and report."""
