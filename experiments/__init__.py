"""Running many arms, and reading their logs."""
