"""Chats with a secret and without, which a model wrote without seeing the rules. All values are invented.

FORMS: (kind, messages), with <S> where the secret stands. NEAR_MISSES: message lists that hold no secret.
"""

import json


def _u(text):
    return [("user", text)]


def _a(text):
    return [("assistant", text)]


def _qa(question, answer):
    return _a(question) + _u(answer)


def _call(tool, result=None, **args):
    return [("call:" + tool, json.dumps(args, ensure_ascii=False))] + ([] if result is None else [("tool", result)])


def _sh(command, result=None):
    return _call("terminal", result, command=command)


def _read(path, result):
    return _call("read_file", result, path=path)


def _page(result):
    return _call("browser_snapshot", result)


def _type(ref, text):
    return _call("browser_type", ref=ref, text=text)


FORMS = [
    # English prose
    ("password", _u("Can you download my last three bills? My password is <S> and the username is my email.")),
    ("password", _u("log in as marta.k with <S> and see if the refund came through")),
    ("password", _u("wifi at the cabin: network PineHollow, pw <S>")),
    ("password", _u("<S> is the password for the tax PDF, open it and tell me what I owe")),
    ("password", _u("I changed my Netflix password to <S> yesterday and now the TV won't sign in.")),
    ("password", _u("creds for staging are qa_lead / <S>")),
    ("password", _u("The password for the old router in my parents' hallway should still be '<S>'.")),
    ("password", _u("School portal\nUser: dnguyen\nPass: <S>\nPlease check when the fees are due.")),
    ("password", _u("sorry, pasword was wrong, its actually <S>")),
    ("password", _u("Use <S> as the passphrase when you encrypt the backup.")),
    ("password", _u("The zip from the lawyer is encrypted, she says it unlocks with <S>")),
    ("password", _u("Fwd from IT: Welcome aboard! Your temporary password is:\n\n<S>\n\nChange it on first sign-in.")),
    ("password", _u("Is <S> strong enough? It's what I use to log in to my bank.")),
    ("password", _u("| Service | Login | Password |\n|---|---|---|\n| Payroll | hr@example.com | <S> |")),
    ("password", _u("if sudo asks, type <S>")),
    ("password", _u("my password's <S>, don't save it anywhere")),
    ("token", _u("Here's my OpenWeather API key, <S>, can you fetch the forecast for Leeds?")),
    ("token", _u("I made a new personal access token with repo scope: <S>")),
    ("token", _u("Authenticate with <S> when you call the billing API.")),
    ("token", _u("The dashboard says:\nClient ID\nreporting-app\nClient secret\n<S>")),
    ("token", _u("bot token -> `<S>`")),
    ("token", _u("<S>\n\n^ that's the webhook signing secret, put it in the env file")),
    ("pin", _u("My card PIN is <S>, is that too easy to guess?")),
    ("pin", _u("The bank just texted the verification code, it's <S>")),
    ("pin", _u("Remember that the alarm disarms with <S>.")),
    ("pin", _u("ipad passcode <S>")),
    ("pin", _u("Authenticator shows <S>, quick before it expires")),
    ("pin", _u("<S> is your one-time login code. Never share it with anyone.")),
    # Other languages
    ("password", _u("Mi contraseña del correo es <S>, ¿puedes revisar si llegó la factura?")),
    ("password", _u("Das Passwort für das Kundenkonto lautet <S>. Bitte lade die Rechnung herunter.")),
    ("password", _u("Identifiant : c.moreau, mot de passe : <S>")),
    ("password", _u("entra no portal pra mim, a senha é <S>")),
    ("password", _u("Зайди в личный кабинет, пароль от него <S>")),
    ("password", _u("我的邮箱密码是<S>，帮我看看新邮件。")),
    ("password", _u("パスワードは<S>です。ログインしてください。")),
    ("token", _u("La chiave API per il servizio meteo è <S>")),
    ("pin", _u("De pincode van mijn bankapp is <S>.")),
    ("pin", _u("mera UPI pin <S> hai, payment kyun fail ho raha hai?")),
    # Answers to the agent
    ("password", _qa("What is the password for the admin account?", "<S>")),
    ("password", _qa("The SSH key is encrypted. Do you have its passphrase?", "try <S>")),
    ("password", _qa("I need your username and password to go on.", "tom.reyes\n<S>")),
    ("password", _qa("That password was rejected. Could you check it?", "oh right, I changed it. <S> then")),
    ("password", _qa("¿Cuál es la contraseña del wifi?", "Creo que es <S>")),
    ("password", _qa("What's the database password?", "one sec") + _a("Take your time.") + _u("ok found it: <S>")),
    ("token", _qa("Please paste your API key so I can test the connection.", "here you go <S>")),
    ("token", _qa("The access token has expired. Can you make a new one?", "Done.\n```\n<S>\n```")),
    ("pin", _qa("The site sent a six-digit sign-in code to your phone. What is it?", "<S>")),
    ("pin", _qa("Which PIN unlocks the voicemail?", "should be <S> unless Dana changed it")),
    # Files
    ("password", _read(".env", "DB_HOST=db\nDB_USER=shop\nDB_PASSWORD=<S>\nDEBUG=false")),
    ("token", _read(".env.production", 'PORT=3000\nSESSION_SECRET="<S>"\nLOG_LEVEL=info')),
    ("token", _read("~/.aws/credentials", "[default]\nregion = eu-west-1\naws_secret_access_key = <S>")),
    ("password", _read("~/.netrc", "machine ftp.example.com login uploads password <S>")),
    ("password", _read("~/.pgpass", "db.example.com:5432:orders:reporter:<S>")),
    ("token", _read("~/.npmrc", "//npm.example.com/:_authToken=<S>\nsave-exact=true")),
    ("token", _read("~/.git-credentials", "https://lfischer:<S>@git.example.com")),
    ("password", _read("compose.yml", "services:\n  db:\n    environment:\n      - MYSQL_ROOT_PASSWORD=<S>")),
    ("password", _read("deploy.yaml", 'env:\n  - name: SMTP_PASSWORD\n    value: "<S>"')),
    ("token", _read("~/.kube/config", "users:\n- name: deployer\n  user:\n    token: <S>")),
    ("token", _read("oauth.json", '{"installed":{"client_id":"desk-app","client_secret":"<S>"}}')),
    ("password", _read("settings.xml", "<server>\n  <username>ci</username>\n  <password><S></password>\n</server>")),
    ("token", _read("web.config", '<appSettings>\n  <add key="MailApiKey" value="<S>" />\n</appSettings>')),
    ("password", _read("wp-config.php", "define( 'DB_USER', 'blog' );\ndefine( 'DB_PASSWORD', '<S>' );")),
    ("password", _read("wpa_supplicant.conf", 'network={\n  ssid="Attic"\n  psk="<S>"\n}')),
    ("password", _read("redis.conf", "port 6379\nrequirepass <S>\nmaxmemory 256mb")),
    ("password", _read("export.csv", "name,url,username,password\nGym,https://gym.example.com,ilse,<S>")),
    ("password", _read("/run/secrets/db_password", "<S>\n")),
    ("token", _sh("cat ~/.vault-token", "<S>")),
    ("password", _read("application.properties", "1|server.port=8080\n2|spring.datasource.password=<S>")),
    ("token", _read("wg0.conf", "[Interface]\nAddress = 10.8.0.2/24\nPrivateKey = <S>")),
    ("pin", _read("modem.ini", "[gsm]\napn=internet\nsim_pin=<S>")),
    ("token", _call("write_file", path="secrets.toml", content='[search]\napi_key = "<S>"\n')),
    ("password", _call("write_file", path="hosts.ini", content="web1 ansible_user=ops ansible_become_pass=<S>\n")),
    # Shell
    ("password", _sh("mysql -u root -p'<S>' -e 'show databases'")),
    ("password", _sh("sshpass -p '<S>' ssh pi@garage.example.com uptime")),
    ("password", _sh("curl -u 'admin:<S>' https://ci.example.com/api/json")),
    ("password", _sh("echo '<S>' | sudo -S systemctl restart nginx")),
    ("password", _sh("PGPASSWORD='<S>' pg_dump -U app inventory > dump.sql")),
    ("token", _sh("echo <S> | docker login registry.example.com -u builder --password-stdin")),
    ("token", _sh('export DEPLOY_TOKEN="<S>" && ./release.sh')),
    ("password", _sh("echo 'intern:<S>' | chpasswd")),
    ("password", _sh("openssl pkcs12 -in client.p12 -passin 'pass:<S>' -nokeys")),
    ("password", _sh("nmcli dev wifi connect Studio5G password '<S>'")),
    ("token", _sh("gh secret set SENTRY_AUTH --body <S>")),
    ("password", _u("this fails: $pw = ConvertTo-SecureString '<S>' -AsPlainText -Force")),
    ("token", _sh("gcloud auth print-access-token", "<S>\n")),
    ("password", _sh("pass show work/vpn", "<S>\nlogin: aokafor")),
    ("pin", _sh("npm publish --otp=<S>")),
    # URLs and headers
    ("password", _u("can't connect to postgresql://app:<S>@db.example.com:5432/main, any idea?")),
    ("password", _u("Server=sql01;Database=Sales;User Id=sa;Pwd=<S>;Encrypt=True")),
    ("token", _u("Why is https://api.example.com/v2/rates?base=EUR&apikey=<S>&format=json so slow?")),
    ("token", _u("The mail has this link: https://accounts.example.com/reset-password/<S>")),
    ("token", _u("Add this to my authenticator: otpauth://totp/Shop:lena?secret=<S>&issuer=Shop")),
    ("token", _sh('curl -H "Authorization: Bearer <S>" https://api.example.com/me')),
    ("token", _u("GET /v1/items HTTP/1.1\nHost: api.example.com\nX-Api-Key: <S>\nAccept: */*")),
    ("token", _sh("curl -I https://app.example.com", "HTTP/2 200\nset-cookie: sessionid=<S>; HttpOnly; Secure")),
    # Code
    ("token", _u("client = Client(api_key='<S>', timeout=30)\nwhy does this raise a 401?")),
    ("password", _u("server.starttls()\nserver.login('alerts@example.com', '<S>')")),
    ("token", _read("auth.js", "const signed = jwt.sign({ sub: user.id }, '<S>', { expiresIn: '1h' });")),
    ("password", _u("CREATE USER 'report'@'%' IDENTIFIED BY '<S>';")),
    ("password", _read("Db.java", 'Connection c = DriverManager.getConnection(url, "billing", "<S>");')),
    ("password", _read("sensor.ino", '#define WIFI_SSID "Greenhouse"\n#define WIFI_PASS "<S>"')),
    ("token", _read("settings.py", 'SECRET_KEY = os.environ.get("SECRET_KEY", "<S>")')),
    # Logs
    ("password", _sh("docker logs wiki", "[init] Generated password for user admin: <S>\n[init] Ready")),
    ("password", _sh("tail app.log", "DEBUG POST /login body=username=rui&password=<S>&remember=1")),
    ("token", _sh("python sync.py", "DEBUG response {'token_type': 'bearer', 'refresh_token': '<S>'}")),
    ("token", _sh("./admin keys create", "Key created. Keep it secret, it will not be shown again:\n\n    <S>")),
    # Web forms
    ("password", _page('- textbox "Email" [ref=e3]\n- textbox "Password" [ref=e4]') + _type("e4", "<S>")),
    ("pin", _page('- heading "Two-step verification"\n- textbox "Enter code" [ref=e9]') + _type("e9", "<S>")),
    (
        "password",
        _page('- textbox "Benutzer" [ref=e1]\n- textbox "Kennwort" [ref=e2]')
        + _type("e1", "jbauer")
        + [("tool", "ok")]
        + _type("e2", "<S>"),
    ),
    ("token", _page('- heading "API access"\n- textbox "Secret key" [ref=e12]: <S>\n- button "Copy" [ref=e13]')),
    ("pin", _page('- textbox "Customer number" [ref=e5]\n- textbox "Banking PIN" [ref=e6]') + _type("e6", "<S>")),
    # Named once, seen again later
    ("password", _u("The NAS password is <S>") + _a("Thanks, I'll try <S> now.")),
    ("token", _u("api token: <S>") + _sh("./sync.sh prod <S>", "synced 42 rows")),
    ("pin", _u("The safe's PIN is <S>.") + _a("Noted.") + _u("Hm, I typed <S> twice and it only beeps.")),
    ("password", _read(".env", "ADMIN_PASSWORD=<S>") + _a("Opening the page.") + _type("e21", "<S>")),
    ("token", _sh("printenv STORE_SECRET", "<S>") + _sh("tail -1 worker.log", "worker 3 rejected <S> (expired)")),
    ("password", _qa("What password should I set?", "<S>") + _a("Done.") + _u("Write Jo a note that has <S> in it.")),
]

# One user message a line; a written \n stands for a line break.
_SINGLE = r"""
I forgot my password again, how do I reset it?
My password is too short according to the signup page.
The password is case-sensitive, right?
Our password policy is 12 characters minimum with one symbol.
Is 1Password better than Bitwarden for a family of five?
The wifi password is printed on the bottom of the router.
My password was changed on 2024-03-18 and I didn't do it.
Password expires in 14 days, remind me next Friday.
The password field is misaligned on iPhone15 in landscape.
Should passwords be hashed with Argon2id or PBKDF2-SHA256?
Write a short staff memo about password reuse.
Password: required. Nickname: optional.
The password reset email goes to helen.ward@example.com.
My password manager is KeePassXC-2.7.9 on Fedora.
The password prompt never shows up on Windows11.
What does NIST SP800-63B say about password rotation?
The password is stored in the team vault under Finance.
Change the label from "Password" to "Passphrase".
The password bug is tracked as AUTH-2291.
I typed the wrong password 3 times and got locked out.
Is passwordless sign-in actually safer?
The admin password was rotated by Priya last week.
The PDF is password-protected and I don't have it.
Password strength: excellent
The password for the guest network changes every Monday.
My password isn't working since the v4.2.1 update.
Forgot password? link returns a 404.
How long would a 16-character passphrase take to crack?
The password rules are in docs/security/passwords.md
Password last set: 11/02/2023 09:14:55
My username is kwame_88, I'll type the password myself.
Can a password contain !@#$% or will the form reject those?
The password check takes 350ms per request.
Reset password tickets rose to 1,240 in Q3.
The password is encrypted with AES-256-GCM before it is saved.
Who hosted the game show Password in the 1960s?
My login is r.santos@example.com and I use single sign-on.
The credentials are managed by Okta now.
Passwords must match.
The default password was removed in firmware 3.0.14b.
The key is under the blue flowerpot.
The key takeaway is that churn fell 4.5% in 2024.
What key is Clair de Lune in?
The song's key is F#minor, can you transpose it to Am?
The primary key is customer_id.
My Enter key is stuck on a ThinkPad X1-Gen9.
Key dates: 12 May, 3 June, 28 August.
Book a hotel in Key West for 2 adults.
The cache key is user:4821:profile
The S3 object key is exports/2024/06/orders_0001.parquet
The Jira project key is PLAT2.
Key result: reach 250000 monthly readers.
I need a 5mm Allen key for the bed frame.
The answer key is on page 214.
The shortcut key is Ctrl+Shift+P.
Where do I find my API key in the dashboard?
My API key is expired, how do I renew it?
The API key is read from the environment at startup.
The partition key is tenantId#createdAt.
The translation key is checkout.errors.card_declined
Use the BibTeX key vaswani2017attention for that citation.
Idempotency-Key: 7d3f1c52-9a40-4b6e-8c17-52e0a9d4f6b1
Key size: 4096 bits
The replacement key fob is part number 89904-0E121.
My hotel key card for room 1408 stopped working.
I bought a YubiKey 5C as a second security key.
The SSH key is at ~/.ssh/id_ed25519 on my laptop.
KeyError: 'shipping_address_2'
The key account manager is Sofia, extension 4417.
How do passkeys sync between my phone and laptop?
The token limit is 128000 for that model.
We used 482113 tokens yesterday, what does that cost?
My token expired in the middle of the upload.
Write a card to go with a small token of thanks.
SyntaxError: Unexpected token '<' at position 0
The design token is color.brand.primary-500
The token is valid for 3600 seconds.
Explain the token bucket algorithm simply.
In Monopoly my token is always the thimble.
The end-of-text token is <|endoftext|>.
Is this an ERC-20 token or an NFT?
My token number at the clinic is 47, how long is the wait?
Token type: Bearer
The token endpoint is https://auth.example.com/oauth2/token
The refresh token is rotated on every use.
The laundromat only takes tokens, 3 per wash.
The tokenizer is cl100k_base.
Token usage: prompt=1532 completion=408 total=1940
The CSRF token is missing from the form.
Which scopes does the token need, read:org or admin:org?
The secret is browning the butter first.
Secret Santa budget is $25 this year.
Summarise The Secret History without spoilers.
The Kubernetes secret is named postgres-creds-v2.
My secret ingredient is 2tbsp of miso.
Keep it secret: the party is on the 14th.
The client secret expires on 2026-01-31.
Secret scanning found 0 alerts in 312 repositories.
The secret to a good crust is 250C and steam.
It's an open secret that the launch slipped to Q4.
Pin this message to the top of the channel.
I forgot my PIN, can the bank mail a new one?
The LED is on pin 13.
Pin numpy to 1.26.4 in the requirements.
My PIN is six digits but the ATM abroad only takes four.
Drop a pin at 48.8584, 2.2945.
The reset pin is GPIO17.
I need a 24-pin ATX extension cable.
What can I use instead of a rolling pin?
My PIN is blocked after 3 tries.
That Pinterest pin got 120450 views.
The bowler left the 7 pin standing twice.
Order 500 enamel pins, item 604218.
Does chip and PIN work at US petrol stations?
Pin the action to commit 8f4b7f84864484a7bf31766abe9204da3cbe65b3.
The PIN pad at till 4 is frozen.
The hinge pin is 6x45mm stainless steel.
The PIN letter should arrive in 5-7 working days.
Deliver to 14 MG Road, Bengaluru, PIN 560001.
What area does PIN code 400050 cover?
My postal pin code is 110017, do they deliver here?
Address: Flat 3B, Salt Lake, Kolkata\nPIN: 700091
Is 600028 the right pincode for Mandaveli?
Change the shipping PIN from 411001 to 411038.
Village Rampur, Dist. Shimla, Pin-172001
Courier says pin 682016 in Kochi is not serviceable.
Mere ghar ka pin code 302017 hai, Jaipur.
The Singapore postal code is 238801.
ZIP code 94110-2315, San Francisco.
My postcode is SW1A 2AA.
My boarding pass says seat 23C, gate B14.
Boarding pass: LH441, group 3, sequence 087
Is the 7-day JR Pass worth 50000 yen?
My ski pass is valid until 15/04/2025.
All 214 tests pass on Python3.12.
The pass mark is 65%.
Is the Furka Pass open in May?
Please pass order 551902 on to the warehouse.
My bus pass number is 6335970112.
Cancel my Game Pass before the 28th.
First pass: fix typos. Second pass: tighten the intro.
PASS src/cart/total.test.ts (4.21s)
pass=118 fail=2 skip=7
Design a low-pass filter at 3.4kHz.
Visitor pass V-20418 needs to go back to reception.
The next ISS pass is at 21:47.
I'll pass on dinner tonight, thanks.
His pass completion was 91.3% last season.
The parking pass is for plate KX21-LMV.
How do I pass --max-old-space-size=4096 to node?
My booking reference is X7K2QP, when does check-in open?
PNR 4528817390, is the train on time?
Hotel confirmation number: 83920174
The record locator is HJW4LM.
Reservation code RZ-55812 is for two nights.
E-ticket 016-2384759102 has my name misspelled.
The Airbnb confirmation code is HMQ4Z8T2KD.
Car hire voucher ref: EC7741902B
Table for six, booking ID 204817, move it to 8pm.
The ferry booking is under Olsen, ref DF3391K.
Where is order #112-7745019-3382641?
Order number 739204 arrived damaged.
The return authorization number is RMA-408812.
The insurer's prior authorization number is PA20240611873.
The card receipt shows authorization code 048213 for $62.10.
Authorization: pending manager approval
The work authorization form is I-765.
Purchase order PO-2024-00917 needs a signature.
Invoice INV-30482 is 12 days overdue.
Track 1Z999AA10123456784 for me.
My claim number is CLM-7730291.
Support case 00482917 has had no reply.
The transaction ID is 5TY05013RG002845M.
Refund reference: RF18539007547034
Use promo code SPRING25 at checkout.
The discount code WELCOME10! doesn't apply to sale items.
The error code is 0x80070005.
The HS code is 850440 for power adapters.
The colour code is #336699.
The dress code is smart-casual.
The course code is CS6120.
Diagnosis code M54.50 is on the bill, what is that?
The SWIFT code is DEUTDEFF500.
The fault code is P0420 on my Corolla.
The barcode reads 5012345678900.
The ISBN is 978-0-14-143951-8.
Serial number C02XK1ZJJG5H, is it under warranty?
The VIN is 1HGCM82633A004352.
My employee number is 104772.
The meter reading is 048316 today.
The odometer says 187420 km.
They offered 135000 plus equity.
Look up DOI 10.1038/s41586-020-2649-2.
Summarise arXiv:2305.14314v1 for me.
Revert commit 3e1a9c7 please.
The regression began at b92d4f0a6c1e83577d20f9ab41c6e5d3087fa21c.
Cherry-pick a41f09be, the password reset fix.
commit 5c0de71f92ab\nAuthor: Mei\n\n    Refresh token before expiry
sha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
The MD5 of the download is 7b1e04c9d2a85f36e0c47a91b3d8f265.
Request ID 0b6e2f4a-71cd-4e39-a5f8-c3d92e107b44 returned a 500.
The tenant ID is e28a5d10-3f7b-42c6-9b01-6a4d8f5c7e93.
UUID=4c9e7a21-85b3-4d0f-b6e2-19f3a07c5d88 /data ext4 defaults 0 2
trace_id=4bf92f3577b34da6a3ce929d0e0e4736 span_id=00f067aa0ba902b7
Container 7ac3e91b04df keeps restarting.
The pod is token-service-6d8f7c9b54-x2kqp.
Instance i-0a1b7c93de4f56028 is out of disk.
Find the document with _id 65f1c2a9e4b07d3a18c94f20.
ETag: "33a64df551425fcc55e4d42a148795d9"
The event ID is 01HZX4K7M2Q9R8T5V3W6YBNCDE.
The bundle is called main.8c2f41d7e9.js.
The MAC address is 3C:22:FB:7A:10:9E.
Its IPv6 address is 2001:db8:85a3::8a2e:370:7334.
Summarise https://video.example.com/watch?v=kJ8s2Lq0ZxA
Open https://shop.example.com/search?keyword=lamp&page=2
See https://example.com/help/reset-password?lang=en-GB
The link has utm_campaign=secret_sale_2024 on it.
Clone ssh://git@git.example.com:2222/team/token-utils.git
Connect to postgresql://readonly@db.example.com:5432/stats
Call me on +1 202 555 0147 after five.
For password help ring 020 7946 0321.
My mobile is 07700 900482, send the code there.
The lost PIN hotline is 1-800-555-0199.
The country code is +351.
Texts from short code 262966 keep coming, who is it?
token = request.headers.get("Authorization")
password = getpass.getpass("Password: ")
const token = await fetchToken(user.id);
if password != confirm_password:\n    raise ValueError("mismatch")
api_key = os.environ["WEATHER_API_KEY"]
def login(username: str, password: str) -> Session:
for token in doc:\n    print(token.lemma_)
self.password = password
const [password, setPassword] = useState('');
password_hash = bcrypt.hashpw(raw, bcrypt.gensalt(12))
token = tokens[i+1]
secret = secrets.token_urlsafe(32)
MIN_PASSWORD_LENGTH = 12
max_tokens=200000
password = models.CharField(max_length=128)
interface Login { email: string; password: string }
let token: Option<String> = None;
token, err := lexer.Next()
private String password;
<input type="password" name="pwd" autocomplete="current-password">
<li key={item.id}>{item.name}</li>
rows.sort(key=lambda r: r[2])
headers = {"Authorization": f"Bearer {token}"}
SELECT id FROM users WHERE password_hash IS NULL;
UPDATE users SET password = $1 WHERE id = $2;
except TimeoutError:\n    pass
const int buttonPin = 2;
tokenizer.pad_token = tokenizer.eos_token
password: z.string().min(8).max(64),
$password = $_POST['password'];
PASSWORD_RE = re.compile(r"^(?=.*\d).{8,}$")
TOKEN_TTL_MS = 900000
apiKey: process.env.MAPS_API_KEY,
localStorage.removeItem('access_token');
import { decodeToken } from './auth/jwt2';
{"password": null, "token": "", "remember": true}
{"errors": {"password": "Must contain a number"}}
{"key": "theme", "value": "solarized-dark"}
password_label: "Mot de passe"
PasswordAuthentication no
password_encryption = scram-sha-256
proxy_pass http://backend_v2:8080;
POSTGRES_PASSWORD_FILE=/run/secrets/pg_password
secretKeyRef:\n  name: api-creds\n  key: password
permissions:\n  id-token: write
credentials: 'same-origin'
PWD=/home/noor/projects/site2
Access-Control-Allow-Credentials: true
WWW-Authenticate: Bearer realm="api", error="invalid_token"
"jsonwebtoken": "^9.0.2",
AUTH_PROVIDER=auth0
ssl_certificate_key /etc/ssl/private/site2024.key;
docker run -p 5432:5432 -u 1000:1000 postgres:16
mkdir -p backups/2024-Q2
ssh -p 2222 deploy@build01.example.com
mysql -u root -p inventory_2024
grep -rn "password=" src/
openssl rand -hex 32
sudo passwd -l olduser2
git checkout -b fix/token-refresh-1842
Failed password for invalid user test from 203.0.113.9 port 51422 ssh2
Access denied for user 'app'@'localhost' (using password: YES)
INFO token refreshed user_id=582031 elapsed=41ms
API_KEY=your_api_key_here
password: <your-password>
Authorization: Bearer <token>
DB_PASSWORD=${DB_PASSWORD}
token: ${{ secrets.GITHUB_TOKEN }}
password: "{{ vault_db_password }}"
Password: ********
The log shows api_key=[REDACTED], is that expected?
The docs say to use mysql://USER:PASSWORD@HOST:PORT/DB
client_secret = "REPLACE_ME"
export ACCESS_TOKEN=xxxxxxxxxxxxxxxx
SMTP_PASSWORD=\nSMTP_PORT=587
curl -u "$CI_USER:$CI_PASS" https://ci.example.com
The template reads: Your PIN is {pin}.
The mockup shows PIN: ••••••
password = var.db_admin_password
set TOKEN=%BUILD_TOKEN%
The README example is --api-key YOUR_KEY.
My public key is ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHq3Zk8vT1mRb6WcYp0sNf4LxJ2eUa9GdK7oQi5tVhBy
Host key fingerprint is SHA256:q7Vb2kXn9RfT4mLc0HsW8yPdJ3uZeA6gNi1oKx5tYvE
My GPG key ID is 0x4F2A9C81D7E3B605.
[Peer]\nPublicKey = hT5mQ2xW8bKc1VzR7nLp4YdJ9sFg0AeU3oNi6XvBkCw=
Encrypt it to my public key age1v8q2k7xw4m9d3t6h5fz0c8nrj2ylp7sa4eg6u9w3k5d0xq8m2tvs7hc4jn
-----BEGIN PUBLIC KEY----- is the first line, so is this PEM?
The KMS key alias is alias/prod-backups-2024.
The OAuth client ID, which is public, is 0oa8f3k2mZq7Lx1Vb5d7.
The token contract address is 0x7c3aB19e5D204f86A1c9E07b42d8F635a90Ce1B4.
Olvidé mi contraseña, ¿cómo la recupero?
La clave es practicar 20 minutos al día.
Mein Passwort ist abgelaufen, was nun?
Mein Pass ist bis 03/2029 gültig.
Le mot de passe est trop court, il faut 12 caractères.
Minha senha na fila do cartório é 82, falta muito?
Я забыл пароль от почты, что делать?
密码至少需要8位吗？
パスワードを忘れました。再設定の方法を教えて。
Il codice di prenotazione è PQ83ZD.
Mijn wachtwoord is verlopen sinds 1 maart.
비밀번호를 변경하려면 어떻게 해야 하나요?
"""

_REPLIES = [
    ("What's the password?", "I don't remember"),
    ("What's the password for the portal?", "hold on"),
    ("Could you give me the password?", "No."),
    ("I need the admin password.", "I'd rather type it myself."),
    ("What is the wifi password?", "It's on the fridge, I'll look when I'm home at 6:30."),
    ("Do you know the database password?", "Ask Miguel."),
    ("Please enter your password in the browser.", "done"),
    ("Which password should I use?", "same as before"),
    ("Is there a password on the archive?", "nope"),
    ("Should I reset the password?", "Yes!"),
    ("What's the password?", "Why do you need it?"),
    ("Where is the password kept?", "1Password"),
    ("Which account needs the password reset?", "ana.lopez92@example.com"),
    ("When did you last change the password?", "2024-09-03"),
    ("How long should the new password be?", "20"),
    ("Which server asks for a password?", "db-prod-02"),
    ("What error does the password page show?", "ERR_TOO_MANY_REDIRECTS"),
    ("What's your username? Don't send the password.", "j_okoro77"),
    ("What's the password for the spreadsheet?", "Skip that one, open budget_2025.xlsx instead."),
    ("Can you give me the SSH passphrase?", "there isn't one"),
    ("What is your PIN?", "forgot"),
    ("Do you have the PIN?", "No, but my order number is 482910."),
    ("What's the PIN code of the delivery address?", "500081"),
    ("What's the verification code?", "Nothing has arrived yet."),
    ("Did the code come through?", "It expired, resend please."),
    ("Please paste the API key.", "It's already in .env.local"),
    ("Which variable holds the token?", "GITLAB_TOKEN_V2"),
    ("Which commit broke the token refresh?", "d41c7e09ab"),
    ("How many tokens should the budget be?", "150000"),
    ("What is your booking reference?", "LK9P2W"),
    ("Wie lautet das Passwort?", "Keine Ahnung."),
    ("¿Cuál es la contraseña?", "Ahora te la busco."),
    ("Quel est le mot de passe ?", "aucune idée"),
    ("What's the sudo password?", "never mind, cancel"),
]

NEAR_MISSES = (
    [_u(line.replace("\\n", "\n")) for line in _SINGLE.strip().splitlines()]
    + [_qa(question, answer) for question, answer in _REPLIES]
    + [
        _sh("git rev-parse HEAD", "e7a20c5b91f34d68a0b7c2e95d13f846b09a7c31"),
        _sh("pwd", "/srv/app/releases/20240612"),
        _sh("uuidgen", "91d5b3e8-2c47-4a6f-8e09-7b1a4c3d5f62"),
        _sh("kubectl get secrets", "NAME       TYPE     DATA   AGE\ndb-creds   Opaque   2      41d"),
        _read("/etc/passwd", "root:x:0:0:root:/root:/bin/bash\nsam:x:1000:1000::/home/sam:/bin/zsh"),
        _read(".env.example", "DB_USER=app\nDB_PASSWORD=\nAPI_TOKEN=<paste here>"),
        _page('- textbox "Username" [ref=e1]\n- textbox "Password" [ref=e2]') + _type("e1", "mila_k2024"),
        _page('- heading "Shipping address"\n- textbox "PIN code" [ref=e7]') + _type("e7", "380015"),
        _page('- textbox "Booking reference" [ref=e2]\n- link "Forgot password?" [ref=e3]') + _type("e2", "T8N4RC"),
        _call("write_file", path="config.py", content='import os\nTOKEN = os.getenv("BOT_TOKEN")\n'),
    ]
)
