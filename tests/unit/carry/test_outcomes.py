"""What a carry says has failed, has been settled and has been done."""

import pytest
from unit.carry.test_work import call, carried, listed, looking_around, run


def run_in(folder, command, output="", code=0):
    return call("terminal", {"output": output, "exit_code": code}, command=command, workdir=folder)


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("cd api && yarn test", "cd ../web && yarn test"),
        ("cargo test", "cd tools && cargo test"),
        ("npm --prefix api test", "npm --prefix web test"),
        ("make -C api test", "make -C web test"),
        ("uv run --directory api pytest", "uv run --directory web pytest"),
        ("docker compose exec api pytest", "docker compose exec web pytest"),
        ("pytest", "pytest --co"),
        ("jest a.test.js", "jest --version"),
        ("cargo test", "cargo test --no-run"),
        ("make test", "make -n test"),
        ("make test", "make -j 8"),
        ("pytest", "pytest --deselect=tests/a.py::b"),
        ("pytest -k one", "pytest -k 'two or three'"),
        ("pytest a.py b.py", "pytest a.py"),
        ("go test -race ./...", "go test ./..."),
        ("go test ./store", "go test"),
        ("mvn test", "mvn test -DskipTests"),
        ("./gradlew test", "./gradlew build -x test"),
        ("ruff check", "ruff format"),
        ("mypy", "ruff check"),
        ("pytest", "npm test"),
    ],
)
def test_a_run_that_tried_something_else_settles_nothing(failed, later):
    assert carried(run(failed, "boom", 1), run(later), *looking_around(12)).errors == 1


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("cd api && npm test", "cd api && npm run test"),
        ("cd api && npm test -- cart", "npm test 2>&1 | tail"),
        ("pytest -x -k 'a or b' --tb short", "python3 -m pytest -vv -n 4"),
        ("pytest --ignore=slow", "pytest"),
        ("make test", "make -j4 lint test"),
        ("go test ./store -run TestA", "go test -count=1 ./..."),
        ("python manage.py test shop.tests.A", "./manage.py test shop"),
        ("docker compose exec web pytest a.py", "docker compose exec -T web pytest"),
        ("npx vitest run a.test.ts", "npm test"),
    ],
)
def test_a_run_that_tried_as_much_settles_a_failure(failed, later):
    assert not carried(run(failed, "boom", 1), run(later), *looking_around(12)).errors


@pytest.mark.parametrize("command", ["tox", "./migrate"])
def test_a_failure_belongs_to_its_folder(command):
    steps = [run("cd /opt"), run_in("/opt/a", command, "boom", 1), run_in("/opt/b", command)]
    assert f"`{command}` in `a`: exit 1" in listed(carried(*steps), "Errors")
    assert not carried(*steps, run(f"cd a && {command}")).errors


def test_passes_do_not_crowd_out_a_failure_and_can_settle_it_together():
    steps = [run("mypy && pytest a.py", "boom", 1), *(run(f"pytest b{n}.py") for n in range(20)), run("mypy")]
    assert carried(*steps).errors and not carried(*steps, run("pytest")).errors


def test_a_check_that_never_started_lapses():
    assert not carried(run("pytest", "bash: pytest: command not found", 127), *looking_around(12)).errors


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("python3 src/manage.py test shop", "FAILED (errors=2)"),
        ("docker compose -f ci.yml run --rm -e A=1 web python -m pytest", "1 failed"),
        ("docker exec -it web sh -c 'cd app && pytest'", "1 failed"),
        ("kubectl exec web -- pytest", "1 failed"),
        ("ssh box 'cd a && go test'", "--- FAIL: TestA"),
        ("pnpm -F web run test:unit", "2 failing"),
        ("yarn workspace web test", "2 failing"),
        ("pnpm exec playwright test", "  1 failed"),
        ("uv run --with a --extra dev pytest", "1 failed"),
        ("node --test", "# fail 1"),
        ("bundle exec rails test", "3 runs, 1 failures, 0 errors"),
        ("php artisan test", "Tests: 1 failed"),
        ("vendor/bin/phpunit", "FAILURES!"),
        ("cargo +nightly nextest run", "2 passed, 1 failed"),
        ("dotnet test", "Failed:     1, Passed: 2"),
    ],
)
def test_a_runners_failure_stands_even_behind_a_pipe(command, output):
    assert "reports failures" in listed(carried(run(f"{command} 2>&1 | tail", output), *looking_around(12)), "Errors")


@pytest.mark.parametrize(
    "step",
    [
        run("git push origin a | cat", "fatal: Authentication failed"),
        run("npm publish || true", "npm error code E403"),
        run("curl -X POST a.org | jq .", "curl: (7) Failed to connect"),
        run("git push -n"),
        run("git merge --abort"),
        run("cargo publish --dry-run"),
        run("make -n deploy"),
        run("gh pr create -h"),
        run("curl -G a.org -d q=1"),
        run("curl -fsSL -D - a.org"),
        run("wget -T 5 a.org"),
        run("gh api graphql -f query='{ viewer }'"),
        run("xurl search post"),
        run("pytest -k send"),
        call("mcp_mail_send", {}, to="a", dry_run=True),
        call("execute_code", {}, code="# requests.post(u)\nrequests.get(u)"),
    ],
)
def test_what_did_not_happen_is_not_done(step):
    assert not listed(carried(step), "Already done")


@pytest.mark.parametrize(
    "step",
    [
        *map(
            run,
            [
                "curl -fsSXPUT a.org",
                "curl --request=DELETE a.org",
                "curl a.org -sd@a.json",
                "wget --post-data a=1 a.org",
                "http a.org name=Ana",
                "gh api repos/a/b/issues -f title=x",
                "gws calendar +insert --summary x",
                "xurl reply 7 'thanks'",
                "python scripts/google_api.py gmail reply 7",
                "hermes cron add '0 9 * * *' news",
                "python send_invoices.py",
                "make deploy",
                "ssh box 'git push'",
                "git commit -m 'Add --dry-run and --help'",
                "python - <<EOF\nimport httpx\nhttpx.put(url)\nEOF",
            ],
        ),
        call("execute_code", {}, code="smtplib.SMTP(host).send_message(mail)"),
        call("execute_code", {}, code="subprocess.run(['git', 'push'])"),
        call("mcp_trello_move_card_to_list", {}, card=1),
    ],
)
def test_what_was_sent_is_done(step):
    assert listed(carried(step, *looking_around(12)), "Already done")


def test_a_line_that_failed_after_an_action_may_be_done_in_part():
    carry = carried(run("git push && gh pr create", "no", 1), run("pytest && npm publish", "no", 1))
    assert listed(carry, "Failed, but") == "- #3 tool terminal `git push && gh pr create`: exit 1"


def test_a_refused_push_stands_until_one_goes_through():
    steps = [run("git push | tail", " ! [rejected] main -> main"), *looking_around(12)]
    assert carried(*steps).errors and not carried(*steps, run("git push -u origin main"), *looking_around(12)).errors


def test_a_failed_send_stands_until_one_reaches_the_same_person():
    steps = [
        call("mcp_mail_send", {"error": "full"}, to="cy", body="Hi"),
        call("mcp_mail_send", {}, to="di", body="Hi"),
    ]
    assert "cy" in listed(carried(*steps, *looking_around()), "Errors")
    assert not carried(*steps, call("mcp_mail_send", {}, body="Hello", to="cy")).errors


def test_a_shells_own_complaint_at_its_start_undoes_nothing():
    noise = "bash: nvm: command not found\n"
    assert listed(carried(run("git push | tail", f"{noise}a..b main -> main")), "Already done")
    assert carried(run("pytest | grep FAILED", f"{noise}FAILED a.py"), *looking_around(12)).errors


def test_a_terminal_that_starts_afresh_is_still_followed():
    assert not carried(run("cd apps/a && tsc", "boom", 1), run("cd apps/b && tsc"), run("cd apps/a && tsc")).errors
