"""A carry shows what was run and how it ended, and does not guess what that means."""

import pytest
from unit.carry.test_work import call, carried, listed, looking_around, run


def busy(count=300):
    return [run(f"pytest -q tests/test_{n}.py", "1 passed") for n in range(count)]


@pytest.mark.parametrize(
    "command",
    [
        "git push origin main",
        "terraform destroy",
        "vercel --prod",
        "./invoices",
        "cat mail.txt | sendmail ana",
        'echo "$(./invoices)"',
        "find . -name '*.bak' -delete",
        "pytest -q && make deploy",
    ],
)
def test_a_command_stays_in_sight_after_hundreds_of_others(command):
    carry = carried(run(command), *busy(), *looking_around(), budget=3000)
    assert f"- #3 `{command}`: exit 0" in listed(carry, "Earlier commands")


def test_a_send_stays_in_sight_after_hundreds_of_searches():
    searches = [call("web_search", {}, query=f"hall {n}") for n in range(300)]
    carry = carried(call("mcp_mail_send", {}, to="Ana"), *searches, budget=3000)
    assert "- #3 tool mcp_mail_send `to: Ana`: ok" in listed(carry, "Other tools")


def test_no_call_is_named_an_action_by_its_name():
    calls = [call("mcp_db_describe_table", {}, table="a"), call("weather", {}, city="Leeds"), run("wc -l post")]
    carry = carried(*calls)
    assert listed(carry, "Other tools").count(": ok") == 2 and "`wc -l post`: exit 0" in listed(
        carry, "Recent commands"
    )
    assert "action" not in carry.text.lower()


def test_a_long_command_keeps_its_end():
    command = f"git commit -m '{'word ' * 400}' && git push"
    assert "&& git push`: exit 0" in listed(carried(run(command), *busy(12)), "Earlier commands")


def test_looking_around_is_listed_only_while_it_is_recent():
    carry = carried(run("git status && wc -l post"), *looking_around())
    assert not listed(carry, "Earlier commands") and carry.commands == 10


def test_looks_that_find_nothing_do_not_crowd_out_a_failure():
    carry = carried(run("make", "boom", 2), *(run(f"grep word{n} a.py", "", 1) for n in range(12)))
    assert listed(carry, "Recent failures") == "- #3 tool terminal `make`: exit 2\n| boom"


def test_a_failed_second_try_does_not_hide_that_the_first_went_through():
    carry = carried(run("./send"), run("./send", "refused", 1), *busy(12))
    assert listed(carry, "Earlier commands").startswith("- #3 `./send`: exit 0\n- #5 `./send`: exit 1\n| refused")


def test_the_exit_status_and_last_line_are_shown_and_the_output_is_not_judged():
    carry = carried(run("pytest", "handled 2 errors"), run("git push | tail", "To a.org\nfatal: no access"))
    assert not carry.errors
    assert listed(carry, "Recent commands").endswith("`git push | tail`: exit 0\n| fatal: no access")


def test_a_failure_is_listed_until_the_same_command_succeeds_in_the_same_folder():
    def tox(folder, code):
        return call("terminal", {"output": "", "exit_code": code}, command="tox", workdir=folder)

    steps = [run("cd /opt"), tox("/opt/a", 1), tox("/opt/b", 0)]
    assert "`tox` in `a`: exit 1" in listed(carried(*steps), "Recent failures")
    assert not carried(*steps, tox("/opt/a", 0)).errors


def test_an_old_failure_is_left_to_the_list_of_commands():
    carry = carried(run("make", "boom", 2), call("mcp_mail_send", {"error": "full"}, to="Cy"), *busy(12))
    assert "`make`: exit 2\n| boom" in listed(carry, "Earlier commands")
    assert listed(carry, "Recent failures") == "- #5 tool mcp_mail_send `to: Cy`: failed, result not carried"


def test_a_gate_has_passed_only_by_its_own_latest_exit_status():
    steps = [run("mypy"), run("pytest"), run("pytest", "", 1), run("npm test | tail", "1 failed"), run("./send")]
    work = carried(*steps).work
    assert (work.gates(failed=False), work.gates(failed=True)) == (["mypy"], ["pytest"])
