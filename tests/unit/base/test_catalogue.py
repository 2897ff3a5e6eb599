import re

from hermes_context_notifier.base.messages import Catalogue, Phrase, Quoted, entries
from support import CHECKOUT

SOURCE = "".join(path.read_text() for path in (CHECKOUT / "hermes_context_notifier").rglob("*.py"))
KEYS = set(entries("en"))
GROUPS = "|".join({key.split(".")[0] for key in KEYS})


def test_every_key_in_the_source_is_in_the_catalogue_and_every_entry_is_used():
    used = set(re.findall(rf"""["']((?:{GROUPS})\.(?!json|py\b|md\b|get\b)[a-z_]+)["']""", SOURCE))
    used |= {f"refusal.{name}" for name in re.findall(r'\.of\(\s*"(\w+)"', SOURCE)}
    assert used <= KEYS
    # The others are looked up by a value, such as a mode or a verdict.
    for name in (key.split(".")[1] for key in KEYS - used):
        assert f'"{name}"' in SOURCE or f"{name.upper()} =" in SOURCE, name


def test_values_stay_values():
    words = Catalogue(quote=lambda text: f"<{text}>")
    assert words("decisions.forgot", number=1, text=Quoted("{word} {0}")) == "Forgot decision 1: <{word} {0}>"
    counted = [Phrase("count.messages", count=count) for count in (1, 1200)]
    assert words("receipt.carried", things=counted) == "Carried: 1 message, 1,200 messages."


def test_only_a_confirmation_names_the_actor_and_only_once():
    words = Catalogue(actor="Bob")
    assert words("choice.overruled", choice=Phrase("choice.quiet")).endswith("platform.\nAsked for by Bob.")
    assert words("choice.overruled", choice=Phrase("choice.quiet")).count("Bob") == 1
    assert "Bob" not in words("recovery.not_moved") + words("decisions.none") + Catalogue()("choice.mute")
