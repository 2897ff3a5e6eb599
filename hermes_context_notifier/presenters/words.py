"""Chooses the words for a reader."""

from ..home import Home
from ..messages import Catalogue
from ..settings.platforms import traits_for


def for_chat(home: Home, platform: str, actor: str = "") -> Catalogue:
    """The words of a chat on `platform`. In a shared one, `actor` is who wrote the command."""
    return Catalogue(quote=traits_for(platform).quote, actor=actor)
