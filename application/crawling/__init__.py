"""One run: frontier, visits, reconciliation and commit."""
