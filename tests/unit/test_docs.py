"""The manual's references say what the code does."""

import argparse
import re
import tomllib

import pytest
import yaml

from hermes_context_notifier import plugin
from hermes_context_notifier.chat import answers, grammar
from hermes_context_notifier.cli import VERBS, build_parser
from hermes_context_notifier.settings import Settings
from support import CHECKOUT

DOCS, SOURCE = CHECKOUT / "docs", CHECKOUT / "hermes_context_notifier"


def test_every_setting_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `(\w+)` \| (.+?) \|", (DOCS / "settings.md").read_text(), re.M))
    assert list(listed) == list(Settings.model_fields) and listed.pop("notices") == "by platform"
    defaults = {key: None if text == "unset" else yaml.safe_load(text.strip("`")) for key, text in listed.items()}
    assert Settings(**defaults) == Settings()


def test_the_chat_commands_in_the_manual_and_in_help_are_those_of_the_grammar():
    def verbs(texts):
        return {grammar.parse(text.replace("<n>", "1")).verb for text in texts}

    documented = verbs(
        re.findall(r"(?:^\| |, )`(handoff[^`]*)`(?=,| \|)", (DOCS / "chat-commands.md").read_text(), re.M)
    )
    assert documented == {*grammar._PLAIN, "handoff", "forget", "remember"}
    assert [verb for verb in documented if verb not in answers.HELP.format(word="handoff")] == []


@pytest.mark.parametrize("verb", VERBS)
def test_every_flag_is_listed_under_its_verb(verb):
    (verbs,) = [action for action in build_parser("x")._actions if isinstance(action, argparse._SubParsersAction)]
    everywhere = {"-h", "--help", "-p", "--profile", "--json"}
    flags = set(verbs.choices[verb]._option_string_actions) - everywhere
    section = (DOCS / "command-line.md").read_text().split(f"\n## {verb}\n")[1].split("\n## ")[0]
    if "packets.md" in section:
        assert flags <= set(re.findall(r"--[a-z-]+", (DOCS / "packets.md").read_text()))
    else:
        assert flags == set(re.findall(r"^\| `(--[a-z-]+)", section, re.M))


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in (*DOCS.glob("*.md"), *CHECKOUT.glob("*.md")):
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
    assert [page.name for page in DOCS.glob("*.md") if page.name not in (CHECKOUT / "README.md").read_text()] == []


def test_the_manifest_matches_the_wiring_and_the_package():
    manifest = yaml.safe_load((CHECKOUT / "plugin.yaml").read_text())
    assert (manifest["provides_hooks"], manifest["provides_tools"]) == (
        list(plugin.HOOKS),
        [plugin.RECALL_SCHEMA["name"]],
    )
    assert manifest["version"] == tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]


def test_hermes_is_imported_and_its_private_names_are_used_in_host_alone():
    hermes = r"^\s*(?:from|import) (?:agent|gateway|hermes_\w+|tools|cli|run_agent)\b"
    private = r"(?<!self)(?<!cls)\._(?!_|replace|asdict)[a-z]|attr\([^)]*\"_"
    for path in SOURCE.rglob("*.py"):
        if path.parent.name != "host":
            assert not re.search(f"{hermes}|{private}", path.read_text(), re.M), path
