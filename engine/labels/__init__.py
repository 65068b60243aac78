"""From marks to truth: consensus, reliability, agreement and stopping."""
