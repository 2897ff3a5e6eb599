"""Ways to write a secret, and seeded secrets to write in them. `§` stands for the secret."""

import base64
import itertools
import json
import random
import re
import string
import uuid
from urllib.parse import quote

# The rules were tuned on these.
TUNING = r"""
AZURE_OPENAI_KEY=§
export STRIPE_SECRET_KEY="§"
DEBUG=1⏎DB_PASSWORD=§⏎PORT=80
PGPASSWORD=§ psql -h db
docker run -e API_TOKEN=§ app
$env:OPENAI_API_KEY = "§"
set ACCESS_TOKEN=§
: "${API_KEY:-§}"
os.environ["API_KEY"] = "§"
os.environ.setdefault("SECRET_KEY", "§")
key = os.getenv("MAPS_API_KEY", "§")
api_key: str = "§"
api_key: Optional[str] = '§'
OPENAI_KEY = '§'
client = OpenAI(api_key="§", timeout=5)
password = SecretStr("§")
requests.get(url, auth=("bob", "§"))
API_KEY = (⏎    "§"⏎)
{'client_secret': '§', 'scope': 'all'}
const apiKey = '§';
const token: string = `§`;
const key = process.env.API_KEY || "§";
headers: { "x-api-key": "§" },
if (password === "§") {
apiKey := "§"
var authToken string = "§"
os.Setenv("GITHUB_TOKEN", "§")
const API_KEY: &str = "§";
config.secret_key_base = '§'
:access_token => "§",
'password' => '§',
define('DB_PASSWORD', '§');
$apiKey = '§';
private static final String API_KEY = "§";
dataSource.setPassword("§");
spring.datasource.password=§
java -Ddb.password=§ -jar app.jar
var clientSecret = @"§";
char api_key[] = "§";
AZURE_OPENAI_KEY: §
database:⏎  user: app⏎  password: §⏎  port: 5432
  token: "§"  # rotate yearly
password: >-⏎  §
    - REDIS_PASSWORD=§
[auth]⏎api_token = "§"
[default]⏎aws_secret_access_key = §
{"accessToken": "§", "expiresIn": 3600}
{"auths":{"registry.example":{"auth":"§"}}}
{"api_keys": ["§", "§"]}
<password>§</password>
<add key="ApiKey" value="§" />
<property name="db.password" value="§"/>
<key>APIToken</key>⏎<string>§</string>
<server user="app" password="§"/>
master_password = "§"
variable "db_password" {⏎  type    = string⏎  default = "§"⏎}
ENV API_KEY §
ARG NPM_TOKEN=§
- name: DB_PASSWORD⏎  value: §
{"name": "API_TOKEN", "value": "§"}
Authorization: Bearer §
curl -H 'Authorization: Basic §' https://example.com
X-Auth-Token: §
Cookie: theme=dark; session=§
Set-Cookie: sid=§; HttpOnly
postgres://app:§@db.example/app
redis://:§@cache:6379/0
https://§@git.example/team/repo.git
https://example.com/v1?api_key=§&page=2
https://example.com/callback?code=§&state=1
Server=db;User Id=sa;Password=§;Encrypt=true
Endpoint=sb://bus.example/;SharedAccessKey=§
grant_type=client_credentials&client_secret=§
deploy --token § --region eu
deploy --api-key=§
["deploy", "--password", "§"]
curl -u admin:§ https://example.com
mysql -u root -p§ shop
sshpass -p '§' ssh box
docker login -u bob -p § registry.example
machine example.com login bob password §
CREATE USER app IDENTIFIED BY '§';
ALTER ROLE app WITH PASSWORD '§';
**API key:** `§`
- **Password**: §
| API key | § |
API key:⏎§
Your token:⏎⏎```⏎§⏎```
here is my api key §
my password is §.
The token for the staging cluster is §, thanks
I changed the password to § yesterday
use this key: §
§ is my password
use § as the API key
    12|SECRET_KEY=§⏎    13|DEBUG=0
     7|  - name: API_KEY⏎     8|    value: "§"
     3	password:⏎     4	  §
config/app.yml:14:  api_key: §
-API_KEY=§⏎+API_KEY=§
+  "password": "§",
Passwort: §
Mein API-Schlüssel lautet §
la contraseña es §
mi clave de API: §
mot de passe : §
voici ma clé API §
şifrem §
API anahtarı: §
мій пароль §
токен доступу: §
my wagwoord is §
비밀번호는 §입니다
API 키: §
la password è §
chiave API: §
pasfhocal: §
a minha senha é §
пароль: §
вот ключ API §
a jelszavam §
密码：§
我的API密钥是§，请保存
金鑰：§
パスワードは§です
APIキー: §
كلمة المرور: §
مفتاح API هو §
"""

# These were written when the tuning was over. Only their first score, in README.md here, is a held-out figure.
HELD_OUT = r"""
MAILGUN_SIGNING_KEY='§'
declare -x CLOUDFLARE_API_TOKEN="§"
set -gx ANTHROPIC_AUTH_TOKEN §
setx SERVICE_API_KEY "§"
Environment="GRAFANA_ADMIN_PASSWORD=§"
readonly db_pass=§
TOKEN ?= §
heroku config:set WEBHOOK_SECRET=§ -a shop
helm install db chart --set auth.rootPassword=§
terraform apply -var 'do_token=§'
vault login token=§
wget --header="PRIVATE-TOKEN: §" https://example.com/a
openssl enc -aes-256-cbc -pass pass:§ -in a
keytool -list -storepass § -keystore a.jks
az login --service-principal -u app -p § --tenant t
ngrok config add-authtoken §
npm config set _authToken §
self._client_secret = "§"
openai.api_key = '§'
app.config.update(SECRET_KEY="§")
conn = psycopg2.connect("dbname=shop user=app password=§ host=db")
token: Final[str] = "§"
api_key: str = Field(default="§")
monkeypatch.setenv("SLACK_BOT_TOKEN", "§")
Settings(database_password='§', debug=False)
export const config = { appId: 7, appSecret: "§" };
localStorage.setItem('refreshToken', '§');
axios.defaults.headers.common['Authorization'] = 'Bearer §';
<Map apiKey={"§"} zoom={3} />
private readonly accessKey: string = '§';
cfg := Config{Username: "app", Password: "§"}
const signingKey = `§`
var jwtKey = []byte("§")
ENV['SENDGRID_PASSWORD'] ||= '§'
Stripe.api_key = "§"
Client.new(token: '§', retries: 2)
$this->secretKey = "§";
putenv("APP_SECRET=§");
props.put("ssl.keystore.password", "§");
Client.builder().apiKey("§").build();
@Value("${service.token:§}")
client.DefaultRequestHeaders.Add("Ocp-Apim-Subscription-Key", "§");
new AuthenticationHeaderValue("Bearer", "§");
let apiToken = String::from("§");
static NSString *const kAPIKey = @"§";
config :shop, secret_key_base: "§"
api_key <- "§"
local password = [[§]]
stringData:⏎  tls-password: §
smtp: {host: mail, password: §, port: 25}
client-key-data: §
env:⏎  - name: "SIGNING_SECRET"⏎    value: '§'
bind_password = '''§'''
[Interface]⏎PrivateKey = §
psk="§"
requirepass §
{⏎  "ConnectionStrings": {⏎    "Main": "Host=db;Username=app;Pwd=§"⏎  }⏎}
{"ParameterKey": "DBPassword", "ParameterValue": "§"}
{"SecretString": "§", "VersionStages": ["AWSCURRENT"]}
<ClientSecret>⏎  §⏎</ClientSecret>
<string name="maps_api_key">§</string>
<meta-data android:name="com.example.API_KEY" android:value="§"/>
provider "cloud" {⏎  access_key = "§"⏎}
ENV APP_ENV=prod APP_TOKEN="§"
> proxy-authorization: Basic §
X-Vault-Token: §
amqps://worker:§@mq.example:5671/jobs
jdbc:mysql://db/shop?user=app&password=§&ssl=true
https://app.example/#access_token=§&expires_in=60
GET /v2/items?apikey=§ HTTP/1.1
2026-03-01 12:00:01 DEBUG login ok user=bob token=§ took=3ms
1. Access token: *§*
### Password⏎⏎`§`
| staging | password | `§` |
ok the new admin password should be § (don't share it)
Can you try again with this token? §
I generated a fresh API key, it's §
pw for the router: §
   41|    api_secret: str = "§"
@@ -1,2 +1,2 @@⏎-  token: §⏎+  token: §
Das Kennwort für den Server ist §
Zugriffstoken: §
te paso la clave: §
Le jeton d'accès est §
veritabanı parolası: §
ось мій ключ: §
API-sleutel: §
액세스 토큰은 § 이에요
la mia chiave segreta è §
Is é § mo phasfhocal
chave de acesso: §
новый пароль от почты §
az új jelszó: §
数据库密码为§。
存取權杖：§
アクセストークン：§
رمز الوصول: §
"""

_ALPHANUMERIC = string.ascii_letters + string.digits


def _chosen(alphabet, shortest, longest):
    return lambda rng: "".join(rng.choices(alphabet, k=rng.randint(shortest, longest)))


SECRETS = {
    "letters and digits": _chosen(_ALPHANUMERIC, 16, 48),
    "lower case and digits": _chosen(string.ascii_lowercase + string.digits, 20, 40),
    "upper case and digits": _chosen(string.ascii_uppercase + string.digits, 20, 32),
    "letters": _chosen(string.ascii_letters, 20, 40),
    "hex": _chosen("0123456789abcdef", 32, 64),
    "base64": lambda rng: base64.b64encode(rng.randbytes(rng.randint(18, 48))).decode(),
    "base64url": _chosen(_ALPHANUMERIC + "-_", 22, 64),
    "UUID": lambda rng: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "with symbols": _chosen(_ALPHANUMERIC + "!@#$%^&*", 14, 24),
}

_WORDS = ["maple", "harbour", "tiger", "sunset", "pepper", "violet", "rocket", "meadow"]
# For each kind of secret in `masking_chats`, the ways to make one.
BY_KIND = {
    "password": [
        SECRETS["with symbols"],
        lambda rng: "".join(rng.sample([*_chosen(_ALPHANUMERIC, 7, 9)(rng), *"Kq7", rng.choice("!#$%&*@")], 11)),
        lambda rng: f"{rng.choice(_WORDS).title()}{rng.randint(10, 2030)}{rng.choice('!#$*')}",
        lambda rng: f"{rng.choice(_WORDS)}{rng.randint(10, 999)}",
    ],
    "token": [generate for kind, generate in SECRETS.items() if kind != "with symbols"],
    "pin": [_chosen(string.digits, 4, 4), _chosen(string.digits, 6, 6)],
}

WRAPPINGS = {
    "plain": lambda text: text,
    "tool result": lambda text: json.dumps({"output": f"$ show\n{text}\n", "exit_code": 0}, ensure_ascii=False),
    "escaped arguments": lambda text: json.dumps({"path": "notes", "content": text}),
    "nested": lambda text: json.dumps({"result": json.dumps({"content": f"first\n{text}"})}),
    "cut short": lambda text: "Result: " + json.dumps({"output": f"first\n{text}\nand so on"})[:-6],
}


def cases(forms, seed, rounds):
    """Yield each form with each kind of secret: the form, the kind, the text and the secret."""
    rng = random.Random(seed)
    for form in forms.strip().split("\n"):
        for kind, generate in list(SECRETS.items()) * rounds:
            secret = generate(rng)
            if "://" in form or "ookie" in form:
                secret = quote(secret, safe="")
            yield form, kind, form.replace("⏎", "\n").replace("§", secret), secret


def chat_cases(forms, seed, each):
    """Yield each chat with `each` secrets of its kind: the form, its messages and the secret."""
    rng = random.Random(seed)
    for kind, messages in forms:
        for generate in itertools.islice(itertools.cycle(BY_KIND[kind]), each):
            secret = generate(rng)
            if any(re.search(r"://\S*<S>", text) for _, text in messages):
                secret = quote(secret, safe="")
            yield str(messages), [(role, text.replace("<S>", secret)) for role, text in messages], secret


def leaks(secret, masked):
    """Whether any six characters in a row are left of the secret."""
    return any(secret[at : at + 6] in masked for at in range(max(1, len(secret) - 5)))
