"""What is a secret and what only stands where one could."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_context_notifier.state.masking import REDACTED, mask

KEY = "Zq8xV3nT7bK1mW5rY9cL2dF6"
SHA = "42d8242aa1b2c3d4e5f60718293a4b5c6d7e8f90"
ID = "805689d1-004f-48cf-b51b-a65677a0a6f1"

ORDINARY = rf"""
OpenAI(api_key=api_key)
self.token = token
self.password = value
const token = await getToken()
password: SecretStr
credentials: 'include'
id-token: write
PARTITION_KEY=customer_id
Authorization: Bearer ${{API_KEY}}
Authorization: Bearer YOUR_API_KEY
Authorization: Bearer <token>
ssh://git@host/team/repo.git
https://shop.example/?code=SPRING10&key=name
set pad_token = tokenizer.eos_token in train.py
pad_token = "<|endoftext|>"
API_KEY=your-api-key-here
API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
API_KEY=sk-...
API_KEY = os.environ["S3_API_KEY_2"]
API_KEY=settings.API_KEY
SECRET_KEY=secrets.token_hex(32)
PASSWORD=$(cat /run/secrets/db)
PASSWORD=%DB_PASSWORD%
PASSWORD=DB_PASSWORD,
password: ${{{{ secrets.DB_PASSWORD }}}}
password: "{{{{ vault_db_password }}}}"
password: !vault |
password = var.db_password
password = getpass()
    password = other
password: hashedPassword,
password: string;
password?: string
password: z.string().min(8),
password: Option<String>,
password = password2
connect(user=user, password=pw1)
connect(password=args.p12_password)
token = b64token
token: OAuth2Token
accessToken: resp2.accessToken
private_key: PKCS7PrivateKeyTypes
key = Ed25519PrivateKey.generate()
$password = $_POST['password'];
'password' => $user->password,
'password' => 'required|min:8|confirmed',
@password = @options[:password]
{{"password": "Password must have 8 characters", "token": null}}
{{"password": "Contraseña", "forgot_password": "Forgot?"}}
RESET_PASSWORD = "reset-password"
if(a)e.key=t.altKey?$.ESC+$.CR:$.CR,i.cancel=!0
const key = `${{rowKey(msg)}}:${{++seq.current}}`;
#define PSK_SUITE "DHE-PSK-AES128-CCM8"
1 jelszóval rejtjelezve
#define sk_POLICYINFO_is_sorted(sk)
int xmlSecKeyDataBinWrite (xmlSecKeyDataPtr data);
for my $k (keys %{{$vcache{{$abs}}}}) {{
password_field = "login"
<input type="password" class="form-control" name="password" value="">
<label for="password">Password</label>
<password>${{env.PASSWORD}}</password>
fields = ["password", "address1"]
input("Password: ").strip("x")
print("password: " + value + "!")
password: ********
PWD=/home/app2/work
OLDPWD=/tmp
GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/sa-2024.json
ssh_key: ~/.ssh/id_ed25519
secret: projects/1234/secrets/db/versions/2
secretName: tls-cert-2024
secret: true
token_url = "https://example.com/oauth2/token"
"next-auth": "^4.24.5", "jsonwebtoken": "9.0.2", "js-tokens": "^3.0.0 || ^4.0.0"
postgres://user:${{PASSWORD}}@db/app and postgres://user:password@db/app
http://localhost:3000/@vite/client
docker run -p 8080:80 mysql --port 3306
--- PASS: TestParseV2 (0.00s)
PASS src/auth2.test.ts
PASS: test_login_2fa
tokens: 128000, prompt_tokens=1500, token limit 200k
The password is case-sensitive, and the token is base64url-encoded.
Reset the password to something stronger.
The secret is patience.
The secret is JavaScript, a per-gateway secret — i.e. ours.
Secret: consistency matters most
Das Passwort ist abgelaufen.
пароль: не указан
密码是必填项
Fixed the token refresh in commit {SHA}
Fixed the token refresh in {SHA}
{SHA} Rotate the API key
The key change is in PR 4821, request {ID}
{{"key": "{ID}", "cache_key": "{SHA}", "api_key_id": "{KEY}", "nextPageToken": "{KEY}"}}
public key: {KEY}
author: {KEY}, monkey={KEY}, tokenizer={KEY}
sk-learn-compatible-estimators, npm_dependencies and sk_buff_alloc_skb2
token = re.compile(r"[A-Za-z0-9_]+\s*")
password: 👍
DB_PASSWORD: SecretStr
DB_PASSWORD: dbPassword
DB_PASSWORD: process.env.db_password
password: hashed_password
password: user_input
    Password: TestPassword1,
    password=other_name
user.password=newPassword
self.password=other_name
token: LexerNode3
login(password=GuestDefault1)
PASSWORD=String(128)
PASSWORD=argv[1]
SECRET=token_bytes(1024)
if (password = !isEmpty1) {{
form.setError('password', 'mismatch')
print('log in with password ' + name + '!')
key_mgmt=WPA-PSK, and WPA2-PSK is WPA2-Personal
src/app.py:12:    password = other
src/app.py:13:    password: SecretStr
src/auth/password.py:12:def check(x):
http://localhost:8080/users/bob2@example.com
postgres://db:5432/app@replica
https://host:$PORT/Zq8xV3nT7bK1@v2
docker run -u node -p 8080:80 app
docker exec -u node -p $PORT:80 app
docker run -u node -P node18
sudo -u deploy mkdir -p release2024
mysqldump -h db -u root -p shop2024
python3 -u train.py -p run2024
journalctl -u nginx -p warning
psql -U app -p 5432 -P pager=off
A mnemonic: the quick brown fox jumps over the lazy dog and runs far away from home
Save the API key to 1Password
upload the credentials to backup02
Rename the secret to "staging-db-2025"
Set up the box and copy the password to server01
Send the USDC token to 0x742d35Cc6634C0532925a3b844Bc454e4438f44e
Transfer the token to {KEY}
token: 0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48
find /var/lib/mysql -print
find . -name mysql -prune
tar -c /var/lib/mysql -pzvf out.tgz
gcc mysql_client.c -pthread
mysql shop < a.sql; gcc a.c -pedantic
curl x && docker run -u node:node img
curl x | docker exec -u www:data app sh
redis-cli ping || ls -a backups
docker login registry && mkdir -p build2024
""".strip().splitlines()

# The secret is between the marks.
WEAK = r"""
password = "‹swordfish›"
PASSWORD=‹swordfish›
POSTGRES_PASSWORD: ‹postgres›
DB_PASSWORD=‹secret›
DB_PASS=‹hunter2›
DB_PASS=‹swordfish›
DB_PASSWORD=‹open_sesame›
DB_PASSWORD=‹myPassword›
DB_PASSWORD=‹SuperSecret!›
JWT_SECRET=‹supersecretvalue›
SECRET_KEY = '‹dev-secret-key›'
API_KEY=‹abcdefghijkl›
api_key = "‹abcdefghijkl›"
password = ‹swordfish›
password: ‹swordfish›
password: ‹password123›
password: ‹correct-horse-battery›
password: ‹Tr0ub4dor&3›
password="‹correct horse battery staple›"
password = "‹Correct Horse 9›"
password = "‹p(a)ss;w0rd,›"
{"password": "‹pa$$w0rd›"}
Ship it, password=‹hunter2222›
Log in with password=‹swordfish› please
login bob, password: ‹Summer2024!›
my password is ‹hunter2›.
my password is ‹p@ssword›
my password is ‹$unshine99›
my password is ‹abc1›
the password is "‹swordfish›"
the password is `‹swordfish›`
the password is ‹correctHorse›
the wifi password is ‹48291375›
the password for bob@example.com is ‹hunter2›
run(API_KEY=‹Zq8xV3nT7bK1mW5rY9›, debug=1)
use password ‹hunter2› for now
the token is ‹abc123def›
tool --password ‹hunter2›
tool --password=‹swordfish›
Server=db;Password=‹swordfish›;
mysql -uroot -p‹swordfish›
redis://:‹swordfish›@cache
postgres://app:‹p@ss:w0rd›@db/app
postgres://app:‹pw1›@db/app
app password: ‹qzxv wkfj hbtm ypgd›
Mein Passwort ist ‹Sommer2024›
Passwort: ‹Grüße2024›
пароль: ‹йцукен123›
密码是‹abc12345›，别忘了
  MYSQL_ROOT_PASSWORD: ‹GreenGiraffe4›
  MYSQL_ROOT_PASSWORD: ‹my_root_password›
  password: ‹open_sesame›
  password: ‹greenGiraffe4›
password: ‹Password1›
password = ‹GreenGiraffe4›
quarkus.datasource.password=‹greenGiraffe›
guest password: ‹GreenGiraffe4›, see you there
**Password:** ‹GreenGiraffe4›
password: "‹!Welcome1›"
password = '‹Blue(sky)42›'
DB_PASSWORD=‹Winter(1999)›
password: ‹Winter[1999]›
CREATE ROLE app LOGIN PASSWORD '‹swordfish›';
alter user app with encrypted password '‹open_sesame›';
define( 'DB_PASSWORD', '‹swordfish›' );
System.setProperty("db.password", "‹swordfish›")
psk="‹Sommer2024!›"
WIFI_PSK=‹swordfish›
./deploy/environments/production/eu-west/compose.yml:9:      POSTGRES_PASSWORD: ‹swordfish›
compose.yml-10-      POSTGRES_PASSWORD: ‹swordfish›
compose.yml:      POSTGRES_PASSWORD: ‹swordfish›
./a.ini:2:password = ‹swordfish›
conf/settings:password = ‹swordfish›
2:password = ‹swordfish›
postgres://app:‹Zq8xV3nT/7bK1mW5r›@db:5432/app
mysql://app:‹Summer/2024›@db/app
https://bob:‹Zq8x/V3nT7b+K1mW5r=›@example.com/a
sqlcmd -S db -U sa -P '‹Tr0ub4dor&3x›'
mongosh -u admin --host db -p ‹hunter2›; ls
docker run --rm mongo mongosh --username admin -p ‹hunter2›
mosquitto_pub -u bob -P ‹Tr0ub4dor&3x› -t x
vault login ‹hvs.Zq8xV3nT7bK1mW5rY9cL2dF6›
‹AGE-SECRET-KEY-1ZQ8XV3NT7K9MW5RY9CL2DF6HJ4SP0AG›
MNEMONIC="‹abandon ability able about above absent absorb abstract absurd abuse access accident›"
My seed phrase is: ‹zoo wrong you that will have can all this they young zebra›.
set the password to ‹hunter2›
I changed the staging database's second admin user's password to ‹hunter2› today
Copy the file and reset the password for bob to "‹swordfish›"
update the API key to ‹abc123def›
bump the token to ‹Zq8xV3nT7bK1mW5rY9cL2dF6›
/usr/bin/mysqldump -u root -p‹swordfish› shop
mysql -e "select 1; select 2" -p‹swordfish›
curl x && curl -H 'Accept: a; q=1' 'https://example.com/?a=1&b=2' -u bob:‹swordfish›
""".strip().splitlines()


def in_json(text):
    return json.dumps({"output": f"first\n{text}\nlast", "exit_code": 0})


@pytest.mark.parametrize("text", ORDINARY)
def test_what_is_no_secret_stays_byte_for_byte(text):
    for wrapped in (text, in_json(text), in_json(in_json(text))):
        assert mask(wrapped) == (wrapped, 0)


@pytest.mark.parametrize("item", ["DB_PASSWORD: from_vault", "password: from_vault", "password: GuestDefault1"])
def test_the_last_item_before_a_closing_bracket_is_code(item):
    assert mask(f"connect({{\n  {item}\n}})").secrets == 0


def test_a_removed_line_of_a_diff_is_no_flag():
    assert mask(" driver = mysql\n-pooling = true").secrets == 0


@pytest.mark.parametrize("marked", WEAK)
def test_a_weak_secret_is_masked_and_nothing_around_it(marked):
    text, expected = re.sub("[‹›]", "", marked), re.sub("‹.*›", REDACTED, marked)
    assert mask(text) == (expected, 1)
    assert mask(in_json(text)) == (in_json(expected), 1)
    assert mask(in_json(in_json(text))) == (in_json(in_json(expected)), 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"my password is ${KEY}", f"my password is {REDACTED}"),
        (f"A=1\nghp_{KEY}\nB=2", f"A=1\n{REDACTED}\nB=2"),
        (f"\x1b[01;31mAPI_KEY\x1b[m\x1b[K={KEY}", f"\x1b[01;31mAPI_KEY\x1b[m\x1b[K={REDACTED}"),
        (f"sk-{KEY[:5]}\u200b{KEY[5:]}", REDACTED),
        (f"bot 1234567890:{KEY}{KEY[:11]}", f"bot 1234567890:{REDACTED}"),
        (json.dumps({"密码": KEY}), json.dumps({"密码": REDACTED})),
        (json.dumps({"password": f'a"b\\{KEY}é'}), json.dumps({"password": REDACTED})),
        (json.dumps({"password": 48291375, "n": 1}), json.dumps({"password": REDACTED, "n": 1})),
        (f'{{"api_key": "{KEY[:18]}', f'{{"api_key": "{REDACTED}'),
        (repr(f"A=1\nAPP_KEY={KEY}\nB=2"), repr(f"A=1\nAPP_KEY={REDACTED}\nB=2")),
        ("curl x \\\n  -u bob:swordfish", f"curl x \\\n  -u bob:{REDACTED}"),
        ("a.yml:8:- name: PASSWORD\na.yml-9-  value: tuna", f"a.yml:8:- name: PASSWORD\na.yml-9-  value: {REDACTED}"),
        (f"token={KEY * 2000} next", f"token={REDACTED} next"),
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_escapes_colours_and_cuts_hide_nothing(text, expected):
    assert mask(text).text == expected
    assert mask(in_json(text)).text == in_json(expected)


PIECES = [
    *(
        "password",
        "API_KEY",
        "token",
        "Cookie",
        "auth",
        "密码",
        "name",
        "value",
        "is",
        "Bearer ",
        "mysql -p",
        "curl -u a:",
    ),
    *("://a:", "@", KEY, f"sk-{KEY}", "hunter2", "123456", "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"),
    *"\"\"''`\\\n\t\b  ==::,;&{}[]()<>é😀",
    *("\\n", '\\"', "\\u00", ": ", '": "', "</"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
VALUES = st.recursive(
    TEXTS | st.sampled_from([None, True, 12345678901, 1.5e30]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3) | inner.map(json.dumps),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(VALUES, st.booleans(), st.sampled_from([{}, {"indent": 1}, {"separators": (",", ":")}]))
def test_valid_json_stays_valid_and_masking_twice_changes_nothing(value, escaped, layout):
    once = mask(json.dumps(value, ensure_ascii=escaped, **layout)).text
    json.loads(once)
    assert mask(once) == (once, 0)
