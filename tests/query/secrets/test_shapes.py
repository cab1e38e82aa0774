"""What is taken for a secret, and what is not. Every value here is invented."""

import pytest

from logtui.query.secrets import shapes
from tests.backtracking import worst_pump

RANDOM = "Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Jf5Gs0Ya2Ue7"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        *(("rejected {}.", prefix + RANDOM) for prefix in ["ghp_", "github_pat_", "glpat-", "hf_"]),
        *(("key '{}'", prefix + RANDOM) for prefix in ["xoxb-", "sk-", "sk-ant-", "npm_", "AIza"]),
        ("assert '{}' == ''", "ghp_Zq7Lm2Xv...Gs0Ya2Ue7"),
        ("Command '['curl', '-u', 'admin:{}', 'x']' returned 7", "hunter22"),
        ("['docker', 'login', '-u', 'me', '-p', '{}']", "hunter22"),
        ("['deploy', '--token', '{}']", "hunter22"),
        ("curl -b 'session={}' x", "hunter22"),
        ("GET /jam?a=1&sig={}&b=2", "hunter22"),
        *((text, RANDOM) for text in ["password:\t{}", "passphrase\t= {}", "--token\t{}"]),
        *((f"Authorization:{gap}Basic{gap}{{}}", RANDOM) for gap in "\t\xa0"),
        ("no such key {}", "AKIA" + "Q7LM2XV9RT4KP8WN"),
        ("bad {} given", f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJ4In0.{RANDOM}"),
        ("POST https://hooks.slack.com/services/{}", f"T01/B02/{RANDOM}"),
        ("-----BEGIN RSA PRIVATE KEY-----{}-----END RSA PRIVATE KEY-----", f"\\n{RANDOM}\\n"),
        ("postgres://app:{}@db:5432/shop", "hunter2"),
        ("redis://:{}@cache", "p@ss"),
        ("https://{}@example.org/r.git", RANDOM),
        ("cut at https://bot:{}", "hunt"),
        ("GET /x?a=1&sig={}&b=2", RANDOM),
        ("GET /x?access_token={}&b=2", RANDOM),
        ("curl -H 'Authorization: Bearer {}' x", "abcdefgh"),
        ("{{'Authorization': 'Basic {}'}}", "dXNlcjpwYXNz=="),
        ('curl -H "PRIVATE-TOKEN: {}"', RANDOM),
        ("X-Api-Key: {}", RANDOM),
        ("Cookie: session={}", RANDOM),
        ("curl -sS -u bot:{} https://example.org", "hunter2"),
        ("docker login -u bot -p {} example.org", "hunter2"),
        ("mysql -u root -p{} shop", "hunter2"),
        ("deploy --token={} --now", "abcdefgh"),
        ("deploy --api-key {} --now", RANDOM),
        ("export HF_TOKEN={}", "abcdefgh"),
        ("  CLIENT_SECRET: {}", "word"),
        ("aws_secret_access_key = {}", f"{RANDOM}/x+y"),
        ("login failed (user=bot, password={})", "hunter"),
        ("Server=db;Password={};Timeout=5", "a&b#1"),
        ("password: {}", "hunter"),
        ("  db_password ........ {}", "hunter"),
        ("DB_PASS={}", "hunter"),
        ("wrong password: {}", "hunter2"),
        ('{{"password": "{}", "n": 1}}', "two words"),
        ('{{\\"apiKey\\":\\"{}\\"}}', RANDOM),
        ("connect(password='{}')", 'a"b'),
        ("test_login[token={}]", RANDOM),
    ],
)
def test_a_secret_is_masked_whole(text, secret):
    assert shapes.masked(text.format(secret)) == text.format("***")


@pytest.mark.parametrize(
    "text",
    [
        "HEAD is now at 3f786850e387550fdab836ed7e6dc881de23001b",
        "max_tokens=512 eos_token='<|end|>' pad_token: padding ms/token: 12.53125",
        "tests/test_secret.py::test_password[token-1] FAILED",
        "auth::token::refreshes test_reset_password: AssertionError",
        "SyntaxError: Unexpected token: identifier",
        "ValueError: invalid password: must be longer",
        "    token = self.fetch_token(user)",
        "    connect(password=password, token=self.token, secret=None)",
        ">   assert token == expected_value",
        "GITHUB_TOKEN: *** NPM_TOKEN=$NPM_TOKEN token: ${{ secrets.DEPLOY }}",
        "  id-token: write",
        "hf_hub_download hf_DistilBert npm_config_cache sk-learn task-runner",
        "http://localhost:8080/a@b ssh://git@example.org/r.git http://db:5432",
        "docker run -u 1000:1000 image",
        "error: --password is required",
        "PWD=/home/runner/work",
    ],
)
def test_other_text_stays(text):
    assert shapes.masked(text) == text


def test_no_shape_backtracks_badly():
    assert not any(worst_pump(pattern._source, True) for pattern in shapes._PATTERNS)


@pytest.mark.parametrize("link", ["=", ": ", " = ", '": "', "']='", " ....... "])
@pytest.mark.parametrize(
    "name",
    [
        "a_token",
        "A_SECRET",
        "passwd",
        "password",
        "passphrase",
        "db_pass",
        "DB-PWD",
        "_auth",
        "credential",
        "apikey",
        "secret_key_base",
    ],
)
def test_the_sieve_lets_every_telling_name_through(name, link):
    assert "Zq7Lm2Xv9" not in shapes.masked(f"{name}{link}Zq7Lm2Xv9")
