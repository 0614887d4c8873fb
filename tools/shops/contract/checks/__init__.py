"""Every module here is found by itself. Its class `Checks` and its stories join the contract."""
