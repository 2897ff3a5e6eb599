"""The routes behind the Context tab of Hermes' dashboard. The tab itself is in the repository's `dashboard/`."""
