"""Ways to write a secret, and seeded secrets to write in them. `§` stands for the secret."""

import base64
import json
import random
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


def leaks(secret, masked):
    """Whether any six characters in a row are left of the secret."""
    return any(secret[at : at + 6] in masked for at in range(len(secret) - 5))
