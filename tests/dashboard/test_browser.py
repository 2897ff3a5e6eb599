"""The tab in headless Chromium. Set SCREENSHOTS to a folder to keep pictures of it."""

import os
import re
import signal
from pathlib import Path
from urllib.parse import urlencode

import pytest

from dashboard.browser import DESKTOP, PHONE, chromium
from dashboard.invented import inventing
from dashboard.server import Dashboard
from dashboard.test_routes import key_of
from support import NAME, PluginRig, words

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
STICKS_OUT = """[...document.querySelectorAll(".hcn, .hcn *:not(svg *, td *)")]
    .filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.outerHTML.slice(0, 80))"""

# Words that are cut off, or split over two lines.
BROKEN = """() => {
    const texts = document.createTreeWalker(document.querySelector(".hcn"), NodeFilter.SHOW_TEXT), broken = [];
    while (texts.nextNode()) {
        const node = texts.currentNode, cell = node.parentElement.closest("td, th");
        if (cell && cell.scrollWidth > cell.clientWidth + 1) broken.push(node.data);
        for (const word of node.data.matchAll(/\\p{L}{2,20}/gu)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""
SCROLLED = "document.querySelector('.hcn').closest('main').scrollTop"


@pytest.fixture(scope="module", params=[False, True], ids=["open", "login"])
def dashboard(request):
    with PluginRig() as rig, Dashboard(rig, login=request.param) as running:
        yield running
        assert rig.blocked == []


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def alice(dashboard):
    with inventing(dashboard.rig) as inventor:
        return inventor.everyone()


@pytest.fixture
def page(browser, dashboard):
    page, faults = browser.new_page(viewport=DESKTOP, has_touch=True), []
    page.context.add_cookies(
        [{"name": each.name, "value": each.value, "url": dashboard.url} for each in dashboard.client.cookies.jar]
    )
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on(
        "request",
        lambda sent: sent.url.startswith(("http://127.0.0.1:", dashboard.url, "blob:")) or faults.append(sent.url),
    )
    yield page
    page.close()
    assert faults == []


def names(page):
    return page.locator(".hcn tbody a").all_inner_texts()


def wait_for_first(page, name):
    page.locator(".hcn tbody tr:first-child a", has_text=name).wait_for()


def shows(page, text):
    page.locator(".hcn").get_by_text(text).first.wait_for()


def visit(page, dashboard, **query):
    page.goto(f"{dashboard.url}/context?{urlencode(query)}")


def tap_mark(page, kind):
    """Returns what the plot then says."""
    page.locator(f".hcn svg .hcn-{kind}").last.wait_for(state="attached")
    page.get_by_role("slider").scroll_into_view_if_needed()
    box = page.locator(f".hcn svg .hcn-{kind}").last.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2 + 2, box["y"] + min(box["height"] / 2, 6))
    return page.get_by_role("slider").get_attribute("aria-valuetext")


def tab_to(page, target):
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"the keyboard does not reach {target}")


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", animations="disabled")


@pytest.mark.parametrize(("viewport", "theme"), [(PHONE, "nous-blue"), (DESKTOP, "default")], ids=["phone", "desktop"])
def test_both_pages_fit_and_show_everything(dashboard, alice, page, viewport, theme):
    dashboard.client.put(f"{dashboard.url}/api/dashboard/theme", json={"name": theme}).raise_for_status()
    page.set_viewport_size(viewport)
    page.goto(f"{dashboard.url}/context")
    wait_for_first(page, "Bob")
    first = page.locator(".hcn tbody tr").first.inner_text()
    assert [
        part for part in ("#ops", "muted", "slack", "Disk alerts", "96%", "left", "41 min") if part not in first
    ] == []
    assert page.evaluate(STICKS_OUT) == [] == page.evaluate(BROKEN)
    photograph(page, f"list-{theme}-{viewport['width']}")
    page.get_by_role("link", name="Alice").click()
    page.get_by_role("slider").wait_for()
    drawn = [page.locator(f".hcn svg .hcn-{kind}").count() for kind in ("wall", "forecast", "compaction", "handoff")]
    assert drawn == [1, 1, 1, 2] and page.locator(".hcn-chain li").count() == 3
    assert "Tool calls and output" in page.get_by_role("region", name="What fills it").inner_text()
    assert "let's say the 14th" in page.get_by_role("region", name="Decisions").inner_text()
    assert re.search(
        r"In all\s+[\d.]+M \(\$[\d.]+\)\s+~258K\s+\d+K \(\$0\.\d+\)",
        page.get_by_role("region", name="Tokens spent").inner_text(),
    )
    assert "reads 412 rows" in page.get_by_role("region", name="Digests").inner_text()
    assert page.evaluate(BROKEN) == []
    page.set_viewport_size(viewport | {"height": 3200 if viewport == PHONE else 1900})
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
    text = Path(download.value.path()).read_text()
    assert text.startswith("Seed catalogue (part 3)\nAlice, on telegram\n") and "Now the importer." in text
    assert download.value.suggested_filename == "Alice - Seed catalogue (part 3).txt"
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
        inventor.digest(key, text)
    page.set_viewport_size(PHONE)
    for opened, times in (("", 3), (key, 8)):
        visit(page, dashboard, profile=profile.name, key=opened)
        page.locator(".hcn-decisions" if opened else ".hcn-table").wait_for()
        shown = page.locator(".hcn").inner_text()
        assert shown.count(MARKUP) == times and "\x1b" not in shown and "hunter" not in shown
        assert page.locator(".hcn img").count() == 0 and page.evaluate(STICKS_OUT) == []


def test_the_list_is_found_as_it_was_left(dashboard, profile, page):
    def is_as_left():
        shows(page, "Showing 40 of 40.")
        assert page.get_by_role("searchbox").input_value() == "chat" and names(page)[0] == "User 49"
        assert page.evaluate(SCROLLED) == scrolled and page.evaluate("document.activeElement.text") == "User 11"
        assert all(part in page.url for part in ("search=chat", "platform=slack", "sort=user", "reverse=true"))

    with inventing(dashboard.rig, profile) as inventor:
        for number in range(10, 52):
            platform = "slack" if number < 50 else "irc"
            inventor.conversation(f"User {number}", platform, "", [(f"Chat {number}", [90_000 - number])])
    visit(page, dashboard, profile=profile.name, sort="nonsense", limit="x")
    page.get_by_role("searchbox").press_sequentially("chat")
    page.locator(".hcn").get_by_role("combobox").tap()
    page.get_by_role("option", name="slack").tap()
    assert page.get_by_role("listbox").count() == 0
    page.get_by_role("button", name="Who").dblclick()
    shows(page, "Showing 30 of 40.")
    page.get_by_role("button", name="Show more").click()
    shows(page, "Showing 40 of 40.")
    page.get_by_role("link", name="User 11").scroll_into_view_if_needed()
    scrolled = page.evaluate(SCROLLED)
    assert scrolled > 500
    for back in (page.go_back, page.get_by_role("link", name="All conversations").click):
        page.get_by_role("link", name="User 11").click()
        page.get_by_role("slider").wait_for()
        back()
        is_as_left()
    page.reload()
    is_as_left()
    page.get_by_role("link", name="Logs").click()
    page.locator(".hcn").wait_for(state="detached")
    page.get_by_role("link", name="Context").click()
    is_as_left()


def test_what_is_shown_is_searched_and_sorted(dashboard, profile, page):
    with inventing(dashboard.rig, profile) as inventor:
        key = inventor.conversation("Émile", "slack", "", [("AI news", [20_000, 141_000])])
        inventor.conversation("Zoe", "slack", "", [(None, [60_000, 70_000, 80_000, 90_000])])
        inventor.conversation("", "slack", "General", [("Lunch", [30_000])])
        inventor.conversation("", "cli", "", [("Tests", [40_000])])
    for query, expected in [
        ({"sort": "user"}, "Émile General Terminal Zoe"),
        ({"sort": "forecast"}, "Émile Zoe Terminal General"),
        *(({"search": text}, "Émile") for text in ("AI", "emile", key)),
        ({"search": "Untitled"}, "Zoe"),
        *(({"search": text}, "") for text in ("main", "2026")),
    ]:
        visit(page, dashboard, profile=profile.name, **query)
        shows(page, "Showing" if expected else "No live conversation matches")
        assert names(page) == expected.split(), query
        assert ("near the wall" in "".join(page.locator(".hcn td").all_inner_texts())) == ("Émile" in expected)


def test_a_conversations_address_outlasts_a_change_of_the_active_profile(dashboard, alice, profile, page):
    visit(page, dashboard)
    page.get_by_role("link", name="Alice").click()
    page.wait_for_url(re.compile("profile=default"))
    dashboard.rig.cli("profile", "use", profile.name).check_returncode()
    try:
        page.reload(wait_until="networkidle")
        shows(page, "Seed catalogue (part 3)")
        page.get_by_role("combobox").first.click()  # Hermes' own choice of profile
        page.get_by_role("option", name=profile.name).click()
        shows(page, "No live conversations")
    finally:
        (dashboard.rig.home / "active_profile").unlink()


def test_a_real_conversation_has_every_event_in_its_plot_and_nothing_stale_beside_it(dashboard, page):
    r = dashboard.rig
    chat = r.new_dm()
    r.say(chat, "My locker code is heliotrope, and password=hunter2222")
    r.compact(chat, "page")
    page.set_viewport_size(PHONE)
    visit(page, dashboard, key=key_of(chat))
    assert "Compaction at 160,000 tokens" in tap_mark(page, "compaction")
    line, wall = (page.locator(f".hcn-{part}").bounding_box() for part in ("line", "wall"))
    assert line["y"] < wall["y"]
    r.hand_off(chat)
    assert "Handoff at 40,000 tokens" in tap_mark(page, "handoff")
    page.get_by_role("button", name="Preview").click()
    assert "heliotrope" in page.locator(".hcn pre").inner_text()
    r.say(chat, "And the roses?", prompt_tokens=20_000)
    page.locator(".hcn pre", has_text="And the roses?").wait_for()
    r.tell(chat, "/new")
    assert "New session at 20,000 tokens" in tap_mark(page, "new")
    shows(page, re.compile("^Nothing.* said"))
    assert page.locator(".hcn [role=alert]").count() == 0


def test_the_figures_follow_a_manual_compaction_and_recall_is_shown_until_it_is_deleted(dashboard, page):
    r = dashboard.rig
    chat = r.new_dm()
    for number in range(14):
        text = "My locker code is heliotrope, and password=hunter2222" if number == 3 else f"filler {number}"
        r.say(chat, text, words(900, f"c{number}"), prompt_tokens=132_000 if number == 13 else 30_000, quiet=0.1)
    before = dashboard.get("conversations")
    r.say(chat, "/compress", [], until="ompressed")
    after = dashboard.get("conversations")
    assert after["near_wall"] == before["near_wall"] - 1
    assert after["totals"]["compactions"] == before["totals"]["compactions"] + 1
    visit(page, dashboard, key=key_of(chat))
    marked = tap_mark(page, "compaction")
    assert "Compaction at 132,000 tokens" in marked
    r.say(chat, "What is my locker code?", prompt_tokens=30_000)
    recalled = page.get_by_role("region", name="What recall last added")
    recalled.get_by_text("heliotrope").wait_for()
    recalled.scroll_into_view_if_needed()
    photograph(page, "recalled")
    assert "hunter" not in page.locator(".hcn").inner_text() and tap_mark(page, "compaction") == marked
    assert dashboard.get("conversations")["totals"]["compactions"] == after["totals"]["compactions"]
    r.cli("sessions", "delete", r.session_of(chat), "--yes").check_returncode()
    recalled.get_by_text("heliotrope").wait_for(state="detached")


def test_errors_clear_when_the_network_is_back_and_a_paused_server_shows(dashboard, alice, page):
    visit(page, dashboard, profile="default", key=alice)
    page.get_by_role("slider").wait_for()
    page.context.set_offline(True)
    for name in ("Download transcript", "Preview", "Drop D1", "Erase D1"):
        page.get_by_role("button", name=name).click()
    alerts = page.locator(".hcn [role=alert]")
    alerts.nth(3).wait_for()
    page.context.set_offline(False)
    alerts.first.wait_for(state="detached")
    page.locator(".hcn pre").wait_for()
    os.kill(dashboard.process.pid, signal.SIGSTOP)
    try:
        shows(page, "Waiting for the dashboard")
    finally:
        os.kill(dashboard.process.pid, signal.SIGCONT)
    page.locator(".hcn-waiting").wait_for(state="detached")


def test_an_address_leads_through_the_login_to_its_view(dashboard, alice, page):
    page.context.clear_cookies()
    visit(page, dashboard, profile="default", key=alice)
    for name, value in dashboard.account.items():
        page.locator(f"[name={name}]").fill(value)
    if dashboard.account:
        page.get_by_role("button", name="Sign in").click()
    shows(page, "Seed catalogue (part 3)")


def test_each_trouble_gets_a_page_that_says_what_to_do(dashboard, profile, page):
    """It stops the gateway and the dashboard, so it comes last."""

    def says(*texts):
        for text in texts:
            page.locator(".hcn-message", has_text=text).wait_for()

    dashboard.rig.stop()
    visit(page, dashboard, profile=profile.name)
    says("No live conversations", "The gateway is not running", "hermes gateway start")
    visit(page, dashboard, profile=profile.name, key="nobody")
    says("no such conversation")
    with inventing(dashboard.rig, profile) as inventor:
        inventor.conversation("Carol", "slack", "", [("Plans", [20_000])])
    store = profile / "plugin-data" / NAME / "state.sqlite3"
    store.write_bytes(b"")
    page.get_by_role("link", name="All conversations").click()
    says("an empty file, although Hermes has chats")
    store.write_bytes(b"junk" * 500)
    says("damaged", "move the file aside")
    dashboard.stop()
    says("The dashboard does not answer")
