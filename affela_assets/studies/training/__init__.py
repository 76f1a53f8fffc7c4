"""The home of one command; training itself is in `assets.training`."""
