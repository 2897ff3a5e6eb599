"""The manual's references say what the code does."""

import argparse
import re
import tomllib
from types import SimpleNamespace

import pytest
import yaml

from hermes_context_notifier import plugin
from hermes_context_notifier.admin import sessions
from hermes_context_notifier.admin.cli import VERBS, build_parser
from hermes_context_notifier.base import files
from hermes_context_notifier.base.messages import Catalogue
from hermes_context_notifier.base.messages.languages import LANGUAGES
from hermes_context_notifier.chat import commands, grammar, notices
from hermes_context_notifier.chat.commands import Command
from hermes_context_notifier.memory import continuity, continuity_format
from hermes_context_notifier.packets import repository
from hermes_context_notifier.state.settings import Settings
from support import CHECKOUT

DOCS, SOURCE = CHECKOUT / "docs", CHECKOUT / "hermes_context_notifier"


def section(page, word):
    """The part of a page under the second-level heading that has this word."""
    parts = (DOCS / page).read_text().split("\n## ")[1:]
    return "".join(part for part in parts if word in re.findall(r"[\w-]+", part.splitlines()[0]))


def test_every_setting_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `(\w+)` \| (.+?) \|", (DOCS / "settings.md").read_text(), re.M))
    assert list(listed) == list(Settings.model_fields) and listed.pop("notices") == "by platform"
    defaults = {key: None if text == "unset" else yaml.safe_load(text.strip("`")) for key, text in listed.items()}
    assert Settings(**defaults) == Settings()


def test_every_language_is_listed_with_its_own_word():
    listed = dict(re.findall(r"`([a-z-]+)` (\w+)[,.]", section("settings.md", "Languages").split("own word")[1]))
    assert listed == {code: (locale.words or "handoff").split(",")[0] for code, locale in LANGUAGES.items()}


def test_the_chat_commands_in_the_manual_and_in_help_are_those_of_the_grammar():
    def verbs(texts):
        return {grammar.parse(text.replace("<n>", "1")).verb for text in texts}

    documented = verbs(re.findall(r"(?:^\| |, )`(handoff[^`]*)`(?=,| \|)", (DOCS / "notices.md").read_text(), re.M))
    help_text = commands.run(SimpleNamespace(words=Catalogue()), Command("help"))
    assert documented == set(commands.COMMANDS)
    assert [verb for verb in documented if verb not in help_text] == []


@pytest.mark.parametrize("verb", VERBS)
def test_every_flag_is_listed_under_its_verb(verb):
    (verbs,) = [action for action in build_parser("x")._actions if isinstance(action, argparse._SubParsersAction)]
    everywhere = {"-h", "--help", "-p", "--profile", "--json"}
    flags = set(verbs.choices[verb]._option_string_actions) - everywhere
    text = section("command-line.md", verb) + section("packets.md", verb)
    listed = set(re.findall(r"`(--[a-z-]+)", text)) - everywhere
    is_shared = verb in ("doctor", "prepare", "watch")
    assert text and (flags <= listed if is_shared else flags == listed)


def test_each_size_limit_stands_once_and_is_the_codes():
    limits = {
        "`config.yaml`": files.MAX_SETTINGS_BYTES,
        "`.env`": files.MAX_SETTINGS_BYTES,
        "A brief": sessions.MAX_BRIEF_BYTES,
        "A packet": files.MAX_BYTES,
        "--auto-task-state": repository.MAX_FILE_BYTES,
        "chains.json": files.MAX_BYTES,
        "04-index.json": files.MAX_BYTES,
        "A continuity file": continuity_format.MAX_BYTES,
        "session file": continuity.MAX_SESSION_BYTES,
        "ALWAYS-CONTEXT.md": continuity.MAX_ALWAYS_BYTES,
        "cache.json": notices.MAX_CACHE_BYTES,
    }
    manual = "".join(page.read_text() for page in DOCS.glob("*.md"))
    rows = re.findall(r"^\| (.+?) \| (\d+) MiB", manual, re.M)
    for name, limit in limits.items():
        assert [int(size) * 2**20 for named, size in rows if name in named] == [limit], name
    assert f"{files.MAX_NESTING} levels" in manual and f"{files.MAX_YAML_VALUES:,} values" in manual


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in (*DOCS.glob("*.md"), *CHECKOUT.glob("*.md"), CHECKOUT / "benchmarks" / "README.md"):
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text(), re.M)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (page.name, anchor)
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
    private = r"(?<!self)(?<!cls)\._(?!_|replace|asdict)[a-z]|attr\(.*, f?\"_[a-z]"
    for path in SOURCE.rglob("*.py"):
        if path.parent.name != "host":
            text = path.read_text()
            own = re.findall(r"def (_\w+)", text)  # a class may call these on another of its instances
            text = re.sub(r"\.(_\w+)", lambda name, own=own: "" if name[1] in own else name[0], text)
            assert not re.search(f"{hermes}|{private}", text, re.M), path


def test_every_private_name_of_hermes_is_in_the_table_that_check_reports_from():
    private = r"(?<!self)(?<!cls)\._(?!_|replace|asdict)[a-z]|attr\(.*, f?\"_[a-z]|import _[a-z]"
    for path in (SOURCE / "host").glob("*.py"):
        assert not re.search(private, path.read_text()), path


def test_a_class_name_has_one_meaning():
    names = [name for path in SOURCE.rglob("*.py") for name in re.findall(r"^class ([A-Z]\w+)", path.read_text(), re.M)]
    assert sorted({name for name in names if names.count(name) > 1}) == []
