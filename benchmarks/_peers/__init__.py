"""What a user could write or pick instead of buoylab. Nothing here calls buoylab's solvers."""
