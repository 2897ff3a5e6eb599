"""The plugin installed as users install it, from outside the checkout, in an environment with Hermes alone."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from dashboard.server import Dashboard
from hermes_context_notifier.base.files import read_yaml
from rig.host import UV
from support import CHECKOUT, NAME, PluginRig, on_newer_host

# The installer's own step that would prompt. It has no terminal here, so it succeeds only if it need not ask.
CONSENT = """
import pathlib, sys
from hermes_cli import plugins_cmd as installer
folder = pathlib.Path(sys.argv[1])
manifest = installer._read_manifest_for_install(folder)
print(installer._install_plugin_python_deps(manifest, folder, installer._console())[0])
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree."""
    folder = tmp_path_factory.mktemp("origin") / NAME
    shutil.copytree(
        CHECKOUT, folder, ignore=shutil.ignore_patterns(".git", ".venv*", ".*_cache", "__pycache__", ".hypothesis")
    )
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Test"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """The wheel, and a folder that it is installed in."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*UV, "build", "-q", "--wheel", "--python", sys.executable, "-o", folder, repository], check=True)
    (built,) = folder.glob("*.whl")
    subprocess.run(
        [*UV, "pip", "install", "-q", "--python", sys.executable, "--no-deps", "--target", folder / "site", built],
        check=True,
    )
    return built, folder / "site"


def assert_main_job(r):
    chat = r.new_dm()
    assert r.notices(chat, 80_000, "The codeword is heliotrope.")[0].startswith("📏 Context: 50% (80K/150K)")
    r.hand_off(chat)
    assert "heliotrope" in r.prompt(chat) and r.blocked == []


@pytest.mark.skipif(on_newer_host(), reason="its installer first downloads a Python of its own, for any plugin")
def test_from_a_git_url_in_one_command_with_the_earlier_notifiers_state(repository):
    with PluginRig([], start=False, env={"HERMES_CONTEXT_NOTIFIER_TELEGRAM_STEP": "10"}) as r:
        done = r.cli("plugins", "install", repository.as_uri(), "--enable", timeout=120)
        assert done.returncode == 0 and "hermes carry check" in done.stdout, done.stdout + done.stderr
        installed, upgraded = r.home / "plugins" / NAME, r.new_dm()
        cache = {
            "sessions": {f"agent:main:telegram:dm:{upgraded.id}": {"session_id": "old", "last_notified_bucket": 50}}
        }
        (installed / "cache.json").write_text(json.dumps(cache))
        r.start()
        assert_main_job(r)
        assert r.notices(upgraded, 104_000, expected=False) == []
        assert r.notices(upgraded, 129_000)[0].startswith("⚠️ Context: 80%")
        assert r.carry("check").stdout.startswith("The plugin is working")
        check = r.carry("check", "--verbose")
        assert check.returncode == 0 and "The running gateway has loaded the plugin." in check.stdout
        assert "step = 10 (HERMES_CONTEXT_NOTIFIER_TELEGRAM_STEP)" in check.stdout
        status = subprocess.run(["git", "status", "--porcelain"], cwd=installed, capture_output=True, text=True)
        assert status.stdout.split() == ["??", "cache.json"]


@pytest.mark.skipif(not on_newer_host(), reason="0.19 has no validator or scanner")
def test_a_newer_host_validates_it_scans_it_as_safe_and_asks_no_consent(repository):
    with PluginRig([], start=False) as r:
        done = r.cli("plugins", "validate", repository, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        scan = "import sys, pathlib, tools.plugin_guard as guard\n"
        scan += "result = guard.scan_plugin(pathlib.Path(sys.argv[1])); print(result.verdict, result)"
        assert r.run(r.python, "-c", scan, repository).stdout.startswith("safe ")
        assert r.run(r.python, "-c", CONSENT, repository).stdout == "True\n"
        assert r.run(r.python, "-c", "import yaml").returncode == 1


@pytest.mark.skipif(not on_newer_host(), reason="0.19 has no catalog")
def test_a_newer_host_reads_the_catalog_entry_once_its_placeholders_are_filled():
    entry = read_yaml(CHECKOUT / "catalog" / f"{NAME}.yaml") | {"repo": "https://example.com/plugin", "sha": "a" * 40}
    program = "import json, sys; from hermes_cli.plugin_catalog import entry_from_mapping\n"
    program += "entry = entry_from_mapping(json.load(sys.stdin), ''); print(entry.name, entry.version, entry.category)"
    with PluginRig([], start=False) as r:
        done = r.run(r.python, "-c", program, input=json.dumps(entry))
    assert (done.stdout, done.stderr) == (f"{NAME} {entry['version']} memory\n", "")


def test_the_catalog_entry_declares_what_the_manifest_does():
    entry, manifest = read_yaml(CHECKOUT / "catalog" / f"{NAME}.yaml"), read_yaml(CHECKOUT / "plugin.yaml")
    for key in ("name", "version", "description", "requires_hermes"):
        assert entry[key] == manifest[key]
    declared = ("provides_tools", "provides_hooks", "provides_middleware", "requires_env")
    assert entry["capabilities"] == {key: manifest.get(key, []) for key in declared}


@pytest.mark.parametrize(
    ("folder", "reason"),
    [
        ("", "HERMES=<folder>"),
        ("absent", "no such folder"),
        ("docs", "no pyproject.toml"),
        (".", "no `hermes` command"),
    ],
)
def test_a_folder_that_is_no_checkout_of_hermes_is_one_error(folder, reason):
    command = [sys.executable, "-P", "tests/rig/host.py"]
    done = subprocess.run(command, cwd=CHECKOUT, env={"RIG_CHECKOUT": folder}, capture_output=True, text=True)
    assert done.returncode == 1 and reason in done.stderr and done.stderr.count("\n") == 1


def test_from_a_wheel_through_the_entry_point(wheel):
    built, site = wheel
    tops = {name.split("/")[0] for name in zipfile.ZipFile(built).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"hermes_context_notifier"}
    with PluginRig([], config={"plugins": {"enabled": [NAME]}}, env={"PYTHONPATH": site}) as r:
        assert_main_job(r)
        assert "verified" in r.run(r.python, site / "bin" / "hermes-handoff", "chains").stdout
        assert "is now in" in r.carry("install-tab").stdout
        with Dashboard(r) as dashboard:
            assert dashboard.get("conversations")["totals"]["handoffs"] == 1
            assert "register(" in dashboard.client.get(f"{dashboard.url}/dashboard-plugins/{NAME}/index.js").text
        r.restart()  # the folder that holds only the tab must not hide the wheel
        assert r.notices(r.new_dm(), 80_000)


def test_packets_work_where_hermes_is_not_installed(wheel, tmp_path):
    subprocess.run([*UV, "venv", "-q", "--no-project", "--python", sys.executable, tmp_path / "env"], check=True)
    subprocess.run([*UV, "pip", "install", "-q", "--python", tmp_path / "env", wheel[0]], check=True)

    def run(*arguments):
        command = [tmp_path / "env" / "bin" / "hermes-handoff", *arguments]
        return subprocess.run(command, cwd=tmp_path, env={"HOME": str(tmp_path)}, capture_output=True, text=True)

    packet = (
        run("create", "--goal", "Ship it, password=hunter2222", "--next", "Test it").stdout.split("json: ")[1].strip()
    )
    prompt = run("resume", packet).stdout
    assert "Test it" in prompt and "[REDACTED]" in prompt and "hunter" not in prompt
    failed = run("weigh")
    assert failed.returncode == 2 and failed.stderr.startswith("error: this needs Hermes")
