"""Where the wearer looked."""
