import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.host import redactor
from hermes_context_notifier.state.masking import REDACTED, mask
from hermes_context_notifier.state.masking.shapes import holds_private_key

BODY = "Zq8xV3nT7bK1mW5rY9cL2dF6"
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY}\n-----END RSA PRIVATE KEY-----"
SECRETS = [
    f"sk-{BODY}",
    f"ghp_{BODY}",
    f"api_key={BODY}",
    f'export DB_PASSWORD="{BODY} two"',
    f'{{"access_token": "{BODY}"}}',
    f'{{\\"password\\": \\"{BODY}\\"}}',
    f"Authorization: Bearer {BODY}",
    f"postgres://app:{BODY}@db.example/app",
    f"https://example.com/hook?token={BODY}&page=2",
    f"my password is {BODY}.",
    f"the password for the staging box is {BODY}",
    f"tool --password {BODY}",
    *(f"{name}={BODY}" for name in ("SECRET_KEY_BASE", "DB_PASSWORD_PROD", "APP_AUTH", "AZURE_OPENAI_KEY")),
    *(f"PASSWORD={value}" for value in (f"Xy7&{BODY};Qr2", f'"$uper {BODY}"', f"%{BODY}")),
    f"Protocol=https;AccountKey={BODY}==;Suffix=net",
    f"**Password:** {BODY}",
    f"curl -s -u admin:{BODY} https://example.com",
    f"mysql -u root -p{BODY} shop",
    f"Cookie: session={BODY}; theme=dark",
    PEM,
    PEM.split("-----END")[0],
]


@pytest.fixture(params=["with Hermes", "without Hermes"])
def anywhere(request, monkeypatch):
    if request.param == "without Hermes":
        monkeypatch.setattr(redactor, "_function", lambda name: None)


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_masked_whole_and_counted_once(secret, anywhere):
    text, count = mask(f"Before.\n{secret}\nAfter.")
    assert BODY[:6] not in text and BODY[-4:] not in text
    assert text.startswith("Before.\n") and text.endswith("\nAfter.")
    assert count == text.count(REDACTED) == 1


@pytest.mark.parametrize("secret", [f"tvly-{BODY}", f"https://example.com/f?signature={BODY}"])
def test_shapes_that_only_hermes_knows_are_masked(secret):
    assert BODY[-4:] not in mask(secret).text


@pytest.mark.parametrize(
    "text",
    [
        "Call +14155550123 about https://example.com/a?page=2",
        "max_tokens: 4096 and token=5",
        "The password is required, and the token was refreshed.",
        "token = response.json()",
        "password: str",
        "MAX_TOKENS=4096 SORT_KEY=name AUTHOR=Somebody1 SSH_KEY_PATH=/etc/ssh/host1 API_KEY=$API_KEY AUTH_ENABLED=true",
        "curl -u $USER:$PASS https://example.com && mysql -p shop",
        "Invoice INV-2041-77 is in /srv/billing/2026_invoices_final.csv, commit 42d8242aa1b2c3d4e5",
        "می\u200cخواهم 東京",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert mask(text) == (text, 0)


@given(st.text(), st.sampled_from(SECRETS), st.text(), st.integers(0, 3000))
def test_no_surroundings_hide_a_secret_and_masking_twice_changes_nothing(before, secret, after, padding):
    once = mask(f"{before}{'word ' * padding} {secret} {after}").text
    assert BODY not in once
    assert mask(once).text == once


def test_private_keys_are_recognised():
    assert holds_private_key(PEM) and not holds_private_key("a PRIVATE KEY is needed")
