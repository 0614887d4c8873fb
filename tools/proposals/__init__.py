"""The checks and prices that several operations share."""
