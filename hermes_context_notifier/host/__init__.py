"""All that knows Hermes' internals. No private Hermes name appears outside this package."""
