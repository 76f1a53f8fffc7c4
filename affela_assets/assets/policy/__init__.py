"""Training the policy of `minimize`, and what each of its parts earns."""
