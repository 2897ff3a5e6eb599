"""Points slack_sdk's clients at the rig's Slack. Socket Mode follows, since it asks the API for its URL."""

import importlib.machinery
import sys


def after_import(name, change):
    """Call change(module) once the module `name` has been imported, so a process that never uses it pays nothing."""
    if name in sys.modules:  # by the fork server
        change(sys.modules[name])
        return

    class Finder:
        @staticmethod
        def find_spec(fullname, path=None, target=None):
            spec = importlib.machinery.PathFinder.find_spec(fullname, path) if fullname == name else None
            if spec:
                execute = spec.loader.exec_module

                def exec_module(module):
                    execute(module)
                    change(module)

                spec.loader.exec_module = exec_module
            return spec

    sys.meta_path.insert(0, Finder)


def apply(url):
    def repoint(client):
        # The constructor took the constant as a default argument when it was defined.
        defaults = client.__init__.__defaults__
        client.__init__.__defaults__ = tuple(url if value == client.BASE_URL else value for value in defaults)
        client.BASE_URL = url

    after_import("slack_sdk.web.base_client", lambda module: repoint(module.BaseClient))
    after_import("slack_sdk.web.async_base_client", lambda module: repoint(module.AsyncBaseClient))
