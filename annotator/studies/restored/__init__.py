"""A restored study waits for an owner, as its backup knows nothing of what was revoked or hidden since."""
