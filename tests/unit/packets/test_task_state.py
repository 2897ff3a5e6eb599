import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.packets.packet import PacketMasker
from hermes_context_notifier.packets.repository import MAX_FILE_BYTES, find_task_state

NOTES = """\
# Project
- under no known heading

## ✅ Completed Work (May)
- Chose SQLite,
  after a trial
- [x] Schema
- [ ] not done after all

### Backend
1. Importer

````sh
## Blockers
```
- in a fence
````
<!--
- in a comment
-->

In Progress
-----------
* Search page
* * *

## 3. Blockers:
- None.
- [x] solved

**Don't touch**
+ Payments

## What was done about logging
- under no known heading

## Next Steps
- Add a test
"""


def found(repo):
    return {name: items for name, items in find_task_state(repo, PacketMasker()).items.items() if items}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bullets_under_known_headings(tmp_path, encoding):
    (tmp_path / "README.md").write_bytes(NOTES.replace("\n", "\r\n").encode(encoding))
    assert found(tmp_path) == {
        "completed_work": ["Chose SQLite, after a trial", "Schema", "Importer"],
        "in_progress": ["Search page"],
        "do_not_touch": ["Payments"],
        "next_recommended_task": ["Add a test"],
    }


@pytest.mark.parametrize("bullet", ["• ", "-\xa0", "    - ", "\t* ", "7) "])
def test_notes_that_are_not_strict_markdown(tmp_path, bullet):
    text = f"**Done**\n{bullet}A `b`\n{bullet}C\n\n> - quoted\n**Blockers:**\n{bullet}D"
    (tmp_path / "README.md").write_text(text, encoding="utf-8")
    assert found(tmp_path) == {"completed_work": ["A `b`", "C"], "known_blockers": ["D"]}


@pytest.mark.parametrize("heading", ["Known Issues / Risks", "Risks & blockers", "Blockers: week 3", "Blocked (May)"])
def test_a_heading_with_several_parts(tmp_path, heading):
    (tmp_path / "PROGRESS.md").write_text(f"## {heading}\n- A\n## Done and next\n- B")
    assert found(tmp_path) == {"known_blockers": ["A"]}


@pytest.mark.parametrize(
    "form",
    ["\n### {}\n- B", "\n{}:\n- B", "{}:\n- B", "\n**{}**\n- B", "- {}:\n  - B\n- A", "- {}\n  - B", "- **{}:** B"],
)
@pytest.mark.parametrize(("label", "others"), [("Out of scope", {"do_not_touch": ["B"]}), ("Not done", {})])
def test_a_list_under_completed_work_that_is_not_completed(tmp_path, form, label, others):
    (tmp_path / "PROGRESS.md").write_text(f"## Completed\n- A\n{form.format(label)}")
    assert found(tmp_path) == {"completed_work": ["A"], **others}


def test_a_templates_blanks_are_no_items(tmp_path):
    blanks = ["[Describe it]", "[ ] [Task 1] - [owner]", "Issue 1: <what>", "{{next}}", "...", "None at this time"]
    real = ["[API] is down", "[The disk](a.md)", "Parser: fails on list[int]", "磁盘已满"]
    (tmp_path / "PROGRESS.md").write_text("## Blockers\n" + "".join(f"- {each}\n" for each in blanks + real))
    assert found(tmp_path) == {"known_blockers": real}


def test_twelve_files_in_order_and_five_items_a_field(tmp_path):
    (tmp_path / "docs").mkdir()
    for name in ["PROGRESS", "README", *(f"docs/{n:02}" for n in range(12))]:
        late = f"# Blockers\n- {name}" if name in ("docs/09", "docs/10") else ""
        (tmp_path / f"{name}.md").write_text(f"# Done\n- same\n- {name}\n{late}")
    assert found(tmp_path) == {
        "completed_work": ["same", "PROGRESS", "README", "docs/00", "docs/01"],
        "known_blockers": ["docs/09"],
    }


def test_no_link_is_followed_out_of_the_repository(tmp_path):
    repo, outside = tmp_path / "repo", tmp_path / "repo-other"
    for folder in (repo, outside):
        folder.mkdir()
        (folder / "notes.md").write_text(f"# Done\n- {folder.name}")
    (repo / "PROGRESS.md").symlink_to(outside / "notes.md")
    (repo / "docs").symlink_to(outside)
    (repo / "README.md").symlink_to("notes.md")
    assert found(repo) == {"completed_work": ["repo"]}


def test_a_bad_file_is_named_and_the_rest_are_read(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "PROGRESS.md").write_bytes(b"x" * (MAX_FILE_BYTES + 1))
    (tmp_path / "README.md").symlink_to("README.md")
    (tmp_path / "docs" / "a.md").write_text("# Done\n- A")
    result = find_task_state(tmp_path, PacketMasker())
    assert result.items["completed_work"] == ["A"]
    assert "limit of 1 MiB" in result.skipped[0] and "README.md" in result.skipped[1]


def test_secrets_are_met_before_an_item_is_clipped(tmp_path):
    (tmp_path / "README.md").write_text("# Done\n- " + "word " * 98 + "sk-Zq8xV3nT7bK1mW5rY9cL2dF6 and more")
    assert "sk-" not in found(tmp_path)["completed_work"][0]
    (tmp_path / "README.md").write_text("# Done\n- " + "word " * 200 + "-----BEGIN PRIVATE KEY-----")
    with pytest.raises(Refusal, match="README.md holds a private key"):
        found(tmp_path)


@given(st.lists(st.sampled_from(NOTES.split("\n")) | st.text("#-*`~ []x\n\t", max_size=8), max_size=40))
def test_any_document_gives_a_few_single_lines(lines):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "README.md").write_text("\n".join(lines))
        for items in found(Path(folder)).values():
            assert len(items) <= 5 and all(item and "\n" not in item for item in items)


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_a_heading_may_be_typed_with_another_space(tmp_path, space):
    notes = f"## Blockers\n- no disk\n\n##{space}Do{space}Not Touch\n- legacy/\n"
    (tmp_path / "PROGRESS.md").write_text(notes, encoding="utf-8")
    items = find_task_state(tmp_path, PacketMasker()).items
    assert (items["known_blockers"], items["do_not_touch"]) == (["no disk"], ["legacy/"])
