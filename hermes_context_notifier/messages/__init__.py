"""Every sentence that a chat can see. The words are in one TOML file for each language."""

from .catalogue import Catalogue, Phrase, Quoted, named

__all__ = ["Catalogue", "Phrase", "Quoted", "named"]
