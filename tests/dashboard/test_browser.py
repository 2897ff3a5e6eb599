"""The tab in headless Chromium. Set SCREENSHOTS to a folder to keep pictures of it."""

import os
from pathlib import Path
from urllib.parse import urlencode

import pytest

from dashboard.browser import DESKTOP, PHONE, chromium
from dashboard.invented import inventing
from dashboard.server import Dashboard
from support import NAME, PluginRig

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
STICKS_OUT = """[...document.querySelectorAll(".hcn, .hcn *:not(svg *, td *)")]
    .filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def alice(dashboard):
    with inventing(dashboard.rig) as inventor:
        return inventor.everyone()


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport=DESKTOP), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "blob:")) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


def names(page):
    return page.locator(".hcn tbody a").all_inner_texts()


def wait_for_first(page, name):
    page.locator(".hcn tbody tr:first-child a", has_text=name).wait_for()


def tab_to(page, target):
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"the keyboard does not reach {target}")


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", animations="disabled")


@pytest.mark.parametrize("theme", ["nous-blue", "default"], ids=["light", "dark"])
@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_both_pages_fit_and_show_everything(dashboard, alice, page, viewport, theme):
    dashboard.client.put(f"{dashboard.url}/api/dashboard/theme", json={"name": theme}).raise_for_status()
    page.set_viewport_size(viewport)
    page.goto(f"{dashboard.url}/context")
    wait_for_first(page, "Bob")
    first = page.locator(".hcn tbody tr").first.inner_text()
    assert [
        part for part in ("#ops", "muted", "slack", "Disk alerts", "96%", "left", "41 min") if part not in first
    ] == []
    assert page.evaluate(STICKS_OUT) == []
    photograph(page, f"list-{theme}-{viewport['width']}")
    page.get_by_role("link", name="Alice").click()
    page.get_by_role("slider").wait_for()
    drawn = [page.locator(f".hcn svg .hcn-{kind}").count() for kind in ("wall", "forecast", "compaction", "handoff")]
    assert drawn == [1, 1, 1, 2] and page.locator(".hcn-chain li").count() == 3
    assert "Tool calls and output" in page.get_by_role("region", name="What fills it").inner_text()
    assert "let's say the 14th" in page.get_by_role("region", name="Decisions").inner_text()
    photograph(page, f"conversation-{theme}-{viewport['width']}")
    page.get_by_role("button", name="Preview").click()
    assert "Never overwrite an existing member" in page.locator(".hcn pre").inner_text()
    assert page.evaluate(STICKS_OUT) == []


def test_all_of_it_by_keyboard(dashboard, alice, page):
    def press(role, name, *keys):
        tab_to(page, page.locator(".hcn").get_by_role(role, name=name))
        for key in keys or ["Enter"]:
            page.keyboard.press(key)

    page.goto(f"{dashboard.url}/context")
    press("combobox", "Platform", "Enter", "End", "Enter")
    wait_for_first(page, "Grace")
    press("combobox", "Platform", "Enter", "Home", "Enter")
    press("button", "Who")
    wait_for_first(page, "Alice")
    press("button", "Who")
    wait_for_first(page, "Terminal")
    press("searchbox", "Search", *"seed")
    wait_for_first(page, "Alice")
    assert names(page) == ["Alice"]
    press("link", "Alice")
    with page.expect_download() as download:
        press("button", "Download transcript")
    assert "Now the importer." in Path(download.value.path()).read_text()
    press("slider", "Tokens", "Home")
    assert "16,000 tokens" in page.get_by_role("slider").get_attribute("aria-valuetext")
    press("button", "Drop D4", "Enter", "Enter")  # which keeps it
    assert len(dashboard.get("conversation", key=alice)["decisions"]) == 4
    press("button", "Drop D4", "Enter", "Tab", "Enter")
    page.get_by_text("D4 is dropped. 3 decisions in force.").wait_for()
    page.go_back()
    wait_for_first(page, "Alice")
    assert page.get_by_role("searchbox", name="Search").input_value() == "seed"


def test_a_turn_appears_by_itself(dashboard, alice, page):
    page.goto(f"{dashboard.url}/context")
    wait_for_first(page, "Bob")
    chat = dashboard.rig.new_dm()
    dashboard.rig.notices(chat, 149_000)
    page.locator(".hcn tbody tr:first-child", has_text="99%").wait_for()
    dashboard.rig.tell(chat, "/new")
    wait_for_first(page, "Bob")


def test_a_long_list_says_so_and_another_profile_has_none_of_it(dashboard, alice, profile, page):
    with inventing(dashboard.rig, profile) as inventor:
        for number in range(40):
            inventor.conversation(f"User {number}", "slack", "", [(f"Chat {number}", [20_000 + number])])
    page.goto(f"{dashboard.url}/context?profile={profile.name}")
    page.get_by_text("Showing 30 of 40.").wait_for()
    page.get_by_role("button", name="Show more").click()
    page.get_by_text("Showing 40 of 40.").wait_for()
    assert "Alice" not in names(page)
    page.get_by_role("combobox").first.click()  # Hermes' own choice of profile
    page.get_by_role("option").first.click()
    wait_for_first(page, "Bob")
    assert "User 39" not in names(page)


def test_markup_and_escapes_stay_text(dashboard, profile, page):
    text = f"\x1b[31m{MARKUP} password=hunter2222 {'long' * 60}"
    with inventing(dashboard.rig, profile) as inventor:
        key = inventor.conversation(text, "slack", text, [(text, [20_000])])
        inventor.decision(key, text, f"{text} too", text)
    page.set_viewport_size(PHONE)
    for fragment, times in (("", 3), (urlencode({"key": key}), 7)):
        page.goto(f"{dashboard.url}/context?profile={profile.name}#{fragment}")
        page.locator(".hcn-decisions" if fragment else ".hcn-table").wait_for()
        shown = page.locator(".hcn").inner_text()
        assert shown.count(MARKUP) == times and "\x1b" not in shown and "hunter" not in shown
        assert page.locator(".hcn img").count() == 0 and page.evaluate(STICKS_OUT) == []


def test_each_trouble_gets_a_page_that_says_what_to_do(page):
    def says(*texts):
        for text in texts:
            page.locator(".hcn-message", has_text=text).wait_for()
        photograph(page, texts[0].replace(" ", "-"))

    with PluginRig(start=False) as rig, Dashboard(rig) as dashboard:
        page.goto(f"{dashboard.url}/context")
        says("No live conversations", "The gateway is not running", "hermes gateway start")
        page.goto(f"{dashboard.url}/context#key=nobody")
        says("no such conversation")
        store = rig.home / "plugin-data" / NAME / "state.sqlite3"
        store.parent.mkdir(parents=True, exist_ok=True)
        store.write_bytes(b"junk" * 500)
        page.get_by_role("link", name="All conversations").click()
        says("damaged", "move the file aside")
        dashboard.stop()
        says("The dashboard does not answer")
