"""How researchers come in: the first account, and invitations."""
