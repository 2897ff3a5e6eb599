"""Chooses the words for a reader."""

from ..home import Home
from ..messages import Catalogue
from ..settings.platforms import traits_for


def for_chat(home: Home, platform: str, actor: str = "") -> Catalogue:
    """The words of a chat on `platform`. In a shared one, `actor` is who wrote the command."""
    return Catalogue(_language(home, platform), traits_for(platform).quote, actor=actor)


def for_terminal(home: Home) -> Catalogue:
    """The words of `hermes chat`."""
    return Catalogue(_language(home, "cli"), word="/carry")


def _language(home: Home, platform: str) -> str:
    return home.settings(platform).language or "en"
