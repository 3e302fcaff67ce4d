"""A config and a tree to budgets: which parts each one has, and why."""
