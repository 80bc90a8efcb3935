"""Every credential here is made up at run time, so that no scanner flags this file."""

import base64
import hashlib
import json
import random
import string
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treadle.errors import Refused
from treadle.privacy import credentials, rules, sanitize

MARKER = "[secret withheld]"
SAMPLES = Path(__file__).parents[3] / "shared/samples"
HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


def block(label, end=True):
    body = f"-----BEGIN {label}-----\n{noise(64)}\n{noise(22)}=="
    return f"{body}\n-----END {label}-----" if end else body


GITHUB = "ghp_" + noise(36)
WEAK = "hunter" + "2"
KEYS = [
    ("AWS access key id", "AKIA" + "IOSFODNN7" + "EXAMPLE"),
    ("AWS access key id", "ASIA" + "Q" * 16),
    ("GitHub token", GITHUB),
    ("GitHub token", "ghp_" + "a" * 36),
    ("GitHub token", f"github_pat_{noise(22)}_{noise(59)}"),
    ("GitLab token", "glpat-" + noise(20)),
    ("Slack token", f"xoxb-{noise(12, string.digits)}-{noise(24)}"),
    ("Slack webhook", f"hooks.slack.com/services/T{noise(8)}/B{noise(9)}/{noise(24)}"),
    ("Stripe key", "sk_live_" + noise(24)),
    ("OpenAI key", "sk-" + noise(48)),
    ("OpenAI key", f"sk-proj-{noise(70)}_{noise(60)}"),
    ("Anthropic key", f"sk-ant-api03-{noise(93)}AA"),
    ("Google API key", "AIza" + noise(35)),
    ("npm token", "npm_" + noise(36)),
    ("PyPI token", "pypi-" + noise(150)),
    ("Hugging Face token", "hf_" + noise(34, string.ascii_letters)),
    ("JSON Web Token", f"{encoded({'alg': 'HS256'})}.{encoded({'sub': 'ann'})}.{noise(43)}"),
    ("private key", block("RSA PRIVATE KEY")),
    ("private key", block("PGP PRIVATE KEY BLOCK")),
    ("private key", block("PRIVATE KEY").replace("\n", "\\n")),
]
VALUES = [
    ("password", "PASSWORD=§", WEAK),
    ("password", "export DB_PASS='§'", "swordfish"),
    ("password", "PGPASSWORD=§ psql", "swordfish"),
    ("password", "db:\n  password: §\n  port: 5432", "swordfish"),
    ("password", "password = §", WEAK * 2),
    ("password", 'password: str = "§"', "correct horse battery staple"),
    ("password", "The admin password is §.", WEAK),
    ("password", "**Password:** `§`", "Tr0ub4dor&3"),
    ("password", "login --password § --verbose", WEAK),
    ("password", "Server=db;Pwd=§;Port=1", WEAK),
    ("password", "<password>§</password>", "swordfish"),
    ("password", "password: §", "123456"),
    ("password", "İ password=§", WEAK),
    ("password", "curl -u ann:§ localhost", WEAK),
    ("API key", '{"api_key": "§"}', "abc123"),
    ("API key", '{\\"apiKey\\":\\"§\\"}', noise(20)),
    ("API key", "X-Api-Key: §", noise(32, HEX)),
    ("API key", "https://example.com/?api_key=§&page=2", noise(32, HEX)),
    ("API key", "MAPS_KEY=§", noise(32)),
    ("secret", "JWT_SECRET=§", "supersecretvalue"),
    ("secret", "client_secret: §", noise(40)),
    ("token", "deploy --token §", noise(32)),
    ("password", "PASSWORD_2 = §", WEAK),
    ("API key", "Our API key: §", noise(20)),
    ("API key", "the api key is §", noise(32, HEX)),
    ("token", "token=§", noise(40, HEX)),
    ("token", 'os.environ["AUTH_TOKEN"] = "§"', noise(12)),
    ("AWS secret access key", "aws_secret_access_key = §", f"{noise(13)}/{noise(16)}EXAMPLEKEY"),
    ("password in a URL", "postgresql://ann:§@db/x", WEAK),
    ("password in a URL", "redis://:§@db:6379", "p@ss" + "w0rd"),
    ("authorization header", "Authorization: Basic §", base64.b64encode(b"ann:lemon").decode()),
    ("authorization header", "use Bearer §.", "c3" * 12),
]
ORDINARY = [
    "commit " + hashlib.sha1(b"x").hexdigest(),
    "image@sha256:" + hashlib.sha256(b"x").hexdigest(),
    "idempotency_key: 3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b",
    '"key": "3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b"',
    "fix the token parser; the secret is patience; the key is to retry",
    "password: see the vault",
    "password: required",
    "Fix password bug#123 in the password validator.py:42 line",
    'errors.password = "too short"; "confirmPassword": "Confirm password"',
    "request token: 550e8400-e29b-41d4-a716-446655440000",
    "The password is hashed with argon2id.",
    "The password is base64-encoded.",
    '"password": "Password is required"',
    'token = os.environ["TOKEN"]',
    "api_key = settings.OPENAI_API_KEY",
    "password = getpass()",
    "connect(user=user, password=pw)",
    "secret = base64.b64decode(raw)",
    "API_KEY=<your-key>",
    "API_KEY=$API_KEY",
    "API_KEY=your_api_key_here",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "PASSWORD=$(cat secret.txt)",
    "OPENAI_API_KEY=sk-...",
    "ANTHROPIC_API_KEY=sk-ant-api03-...",
    "PASSWORD=xxxx",
    "PASSWORD=********",
    "PASSWORD=\nUSER=ann",
    "PASSWORD_FILE=secrets/db1.txt",
    "ghp_" + "x" * 36,
    "sk-ant-api03-your-key-goes-here",
    "postgres://USER:PASSWORD@HOST",
    "postgres://user:${DB_PASSWORD}@db/x",
    "ssh://git@example.com:22/a/b http://localhost:3000/@ann",
    "max_tokens=4096, token_count: 123456, MAX_TOKEN=100000",
    "def login(password: str, token: Optional[str] = None, api_key: SecretStr): ...",
    "  password: string;",
    "password: bcrypt",
    "password: src/auth/login.py:12",
    "API key: rotate it monthly",
    "private_key: PKCS7PrivateKeyTypes",
    "self.password = given",
    "mysql://root:ROOT_PW@db",
    "sk-fading-circle sk-folding-cube-container-large task-runner-with-a-long-name",
    "npm_config_registry hf_hub_download pypi-publish-with-trusted-publishing-from-the-workflow",
    "Authorization: Bearer <token>, Authorization: Bearer $TOKEN, bearer authentication",
    "--- PASS: TestS3Upload2 (0.01s), second pass: 12/12",
    "data:image/png;base64," + base64.b64encode(random.Random(0).randbytes(3000)).decode(),
    f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{noise(43)} ann@laptop",
    block("PUBLIC KEY"),
    f"public_key = {noise(44)}",
    "pk_live_" + noise(24),
]


def refusal(text):
    with pytest.raises(Refused) as caught:
        credentials.require_none("body", text)
    return caught.value


@pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind for kind, _ in KEYS])
@pytest.mark.parametrize("frame", ["§", "Use §, é.", '{"a": "x\\n§"}', "```sh\r\nKEY='§'\r\n```"])
def test_a_key_is_refused_by_kind_and_masked_whole(kind, key, frame):
    text = frame.replace("§", key)
    assert refusal(text).details["kind"] == kind
    assert not rules.is_surely_clean(text)
    assert credentials.mask(text) == frame.replace("§", MARKER)
    assert sanitize(text) == frame.replace("§", MARKER).replace("\r", "")


@pytest.mark.parametrize(("kind", "frame", "value"), VALUES, ids=[case[1] for case in VALUES])
def test_a_value_is_known_by_what_surrounds_it(kind, frame, value):
    text, masked = frame.replace("§", value), frame.replace("§", MARKER)
    assert refusal(text).details["kind"] == kind
    assert not rules.is_surely_clean(text)
    assert credentials.mask(text) == sanitize(text) == masked
    credentials.require_none("body", masked)  # so that a reply can quote it


@pytest.mark.slow
@pytest.mark.parametrize("text", ORDINARY, ids=lambda text: text[:30])
def test_ordinary_text_passes(text):
    credentials.require_none("body", text)
    assert credentials.mask(text) == sanitize(text) == text


@pytest.mark.skipif(not SAMPLES.exists(), reason="the folder of real samples is absent")
def test_real_tasks_pass():
    texts = [path.read_text() for path in SAMPLES.rglob("*.md")]
    assert len(texts) > 600
    assert [text for text in texts if credentials.mask(text) != text] == []


def test_a_refusal_gives_the_line_and_no_part_of_the_value():
    error = refusal(f"one\ntwo\nuse {GITHUB}")
    assert (error.code, error.details["line"]) == ("credential_found", 3)
    assert "Line 3 of body" in error.message
    assert "GitHub token" in error.message
    shown = json.dumps(error.as_json()) + repr(error)
    assert not any(GITHUB[at : at + 4] in shown for at in range(len(GITHUB) - 3))


def test_invisible_characters_hide_nothing_and_are_kept_elsewhere():
    text = f"a\u200bb\n{GITHUB[:2]}\u200b{GITHUB[2:20]}\u00ad{GITHUB[20:]} \ufeff"
    assert refusal(text).details["line"] == 2
    assert credentials.mask(text) == f"a\u200bb\n{MARKER} \ufeff"


def test_a_private_key_that_was_cut_short_is_masked_and_the_prose_after_it_kept():
    assert sanitize(block("PRIVATE KEY", end=False) + "\nIs it ours?") == f"{MARKER}\nIs it ours?"


@pytest.mark.parametrize(
    ("vendor", "key"),
    [
        ("linear", "lin_api_" + noise(40)),
        ("pulumi", "pul-" + noise(40, HEX)),
        ("postman", f"PMAK-{noise(24, HEX)}-{noise(34, HEX)}"),
    ],
)
def test_kingfisher_knows_vendors_that_our_rules_do_not(vendor, key):
    frame = "日本 \udc80 \0\nuse (§)."
    text = frame.replace("§", key)
    assert vendor in refusal(text).details["kind"]
    assert sanitize(text) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(max_size=20), st.text(max_size=20))
def test_no_surrounding_text_hides_a_key(before, after):
    assert GITHUB not in sanitize(f"{before} {GITHUB} {after}")


@pytest.mark.parametrize(
    "unit",
    [
        *("a", " ", "a1", "aB", "eyJ", "eyJ-", "-eyJa.", "sk-", "SG.", "ya29.", "://a:", "@://a:b"),
        *("key", "key=", "key='", "token: ", "password=a.", "password=aa_", "Bearer ", "\u200b"),
        *("curl -u ", "-----BEGIN PRIVATE KEY", "\n-----BEGIN " + "PRIVATE KEY-----\n \n", "aaBb"),
    ],
)
def test_long_repetitive_text_is_read_to_its_end(unit):
    text = f"Bearer sk-{unit * (200_000 // len(unit))} ! {GITHUB}"
    assert credentials.mask(text).endswith(f"! {MARKER}")
