"""Time budgets and transitions of a study: a page that compares conditions, and tidy tables."""
