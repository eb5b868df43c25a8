"""One page, which either asks a server for its views or carries their answers within it."""
