"""Label a little, and check the rest: what to look at next, how good the rest is, and the two joined."""
