"""Every sentence that a chat can see. The words are in en.toml."""

from .catalogue import Catalogue, Phrase, Quoted

__all__ = ["Catalogue", "Phrase", "Quoted"]
