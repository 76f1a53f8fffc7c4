"""Whether selection carries over to unlike problems: maps, and what is shown of it."""
