"""From marks to truth: consensus, reliability and stopping."""
