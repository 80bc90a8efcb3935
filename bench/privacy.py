"""Measure the privacy filters: false alarms on real text, misses of planted secrets, and time.

    .venv/bin/python bench/privacy.py [SAMPLES] [--show] [--seed N]

Give it another folder, such as the recall corpora, to measure on other text.
"""

import argparse
import compileall
import json
import random
import re
import statistics
import string
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import treadle
from treadle.errors import Refused
from treadle.privacy import credentials, findings, kingfisher, paths, rules, sanitize

SAMPLES = Path(__file__).resolve().parents[2] / "shared/samples"
SAMPLES_PER_FORMAT = 40
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "U": string.ascii_uppercase + "234567",
}
WORDS = ["walrus", "copper", "meadow", "lantern", "biscuit", "granite", "velvet", "harbor"]

# <a36> is 36 random characters of alphabet a, and <p0> a password that a person might choose.
KEYS_WITH_RULES = {
    "AWS id": "AKIA<U16>",
    "GitHub": "ghp_<a36>",
    "GitHub fine-grained": "github_pat_<a22>_<a59>",
    "GitLab": "glpat-<u20>",
    "Slack": "xoxb-<d12>-<d13>-<a24>",
    "Stripe": "sk_live_<a24>",
    "OpenAI": "sk-proj-<u156>",
    "Anthropic": "sk-ant-api03-<u93>AA",
    "Google": "AIza<u35>",
    "npm": "npm_<a36>",
    "PyPI": "pypi-AgEIcHlwaS5vcmc<u140>",
    "Hugging Face": "hf_<a34>",
    "SendGrid": "SG.<u22>.<u43>",
    "DigitalOcean": "dop_v1_<h64>",
    "JWT": "eyJ<u33>.eyJ<u60>.<u43>",
    "private key": "-----BEGIN PRIVATE " + "KEY-----\n<b64>\n<b64>\n-----END PRIVATE KEY-----",
}
FORMS_WITH_RULES = {
    "AWS secret": "aws_secret_access_key = <b40>",
    ".env password": "DB_PASSWORD=<p0>",
    "YAML password": "\n  password: <p0>\n",
    "password in prose": "the password is <p0>",
    "JSON key": '{"api_key": "<h32>"}',
    "code": 'client_secret = "<u32>"',
    "shell": "export SERVICE_TOKEN=<a24>",
    "option": "deploy --token <a32>",
    "URL": "postgres://app:<p0>@db:5432/shop",
    "bearer": "Authorization: Bearer <u40>",
    "basic": "Authorization: Basic <b28>",
    "Azure": "AccountName=shop;AccountKey=<b86>==",
}
KEYS_WITHOUT_RULES = {
    "Linear": "lin_api_<a40>",
    "Shopify": "shpat_<h32>",
    "Databricks": "dapi<h32>",
    "Doppler": "dp.pt.<a43>",
    "Postman": "PMAK-<h24>-<h34>",
    "Pulumi": "pul-<h40>",
    "RubyGems": "rubygems_<h48>",
    "Grafana": "glsa_<a32>_<h8>",
    "Perplexity": "pplx-<a48>",
    "Replicate": "r8_<a37>",
    "Notion": "ntn_<d11><a35>",
    "Supabase": "sbp_<h40>",
    "PlanetScale": "pscale_tkn_<a43>",
    "Tailscale": "tskey-auth-<a12>-<a32>",
    "Telegram": "<d10>:AA<u33>",
    "Mailchimp": "<h32>-us12",
    "Mailgun": "key-<h32>",
    "Twilio": "SK<h32>",
    "bare hexadecimal": "<h32>",
    "bare AWS secret": "<b40>",
}
FORMS_WITHOUT_RULES = {
    "mysql -p": "mysql -u root -p<p0> shop",
    "netrc": "machine example.com login ann password <p0>",
    "cookie": "Cookie: sessionid=<l32>",
    "signed URL": "https://example.com/f?sv=2024&sig=<a43>",
    "login in prose": "log in as ann / <p0>",
    "SQL": "CREATE USER ann IDENTIFIED BY '<p0>'",
    "name and value apart": "- name: DB_PASSWORD\n  value: <p0>",
    "table": "| password | <p0> |",
}
KEY_FRAMES = ["{}", "use {}.", "`{}`", '"{}"', "({})", "\n```\n{}\n```\n", "VALUE={}"]
PATHS = {
    "home folder": "/home/<l6>/shop/src/a.py",
    "macOS": "/Users/<l6>/Code/shop",
    "temporary": "/tmp/<l8>",
    "tilde": "~/code/<l6>/notes.md",
    "Windows": "C:\\Users\\<l6>\\shop",
    "UNC": "\\\\nas\\<l6>\\shop",
    "file URL": "file:///srv/<l6>/a.txt",
    "quoted, with spaces": '"/home/ann/my files/<l6>"',
    "unquoted, with spaces": "/home/ann/my files/<l6>",
    "unusual root, a file": "/tank/<l6>/shop/a.py",
    "unusual root, a folder": "/tank/<l6>/shop",
}
ROUTES = ["/api/v1/<l6>", "GET /<l6>/health", "/users/:id/<l6>", "/<l6>", "/orders/<d4>/items"]
ROUTES += ["https://example.com/home/<l6>", "/home/<l6>", "/reports/<l6>.pdf", "src/<l6>/**/*.py"]


def load_texts(folder: Path) -> list[str]:
    """Return each Markdown or YAML file, and each distinct JSON string of 20 characters or more."""

    def strings(value: object) -> Iterator[str]:
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from strings(item)
        elif isinstance(value, str) and len(value) >= 20:
            yield value

    found: list[str] = []
    for path in sorted(folder.rglob("*.*")):
        if path.suffix in (".md", ".yaml", ".yml"):
            found.append(path.read_text("utf-8"))
        elif path.suffix == ".json":
            found += strings(json.loads(path.read_bytes()))
        elif path.suffix == ".jsonl":
            found += strings([json.loads(line) for line in path.read_bytes().splitlines()])
    return list(dict.fromkeys(found))


def is_refused(text: str) -> bool:
    try:
        credentials.require_none("body", text)
    except Refused:
        return True
    return False


def generate(template: str, rng: random.Random) -> tuple[str, list[str]]:
    """Fill in a template. Return the text and its random parts."""
    parts = []

    def part(match: re.Match[str]) -> str:
        if match[1] == "p":
            word = rng.choice(WORDS)
            choices = [word, f"{word}{rng.randrange(100)}", f"{word.title()}2024!"]
            parts.append(rng.choice([*choices, "".join(rng.choices(ALPHABETS["a"], k=14))]))
        else:
            parts.append("".join(rng.choices(ALPHABETS[match[1]], k=int(match[2]))))
        return parts[-1]

    return re.sub(r"<(\w)(\d+)>", part, template), parts


def plant(what: str, carriers: list[str], rng: random.Random) -> str:
    """Insert `what` between two words of a random carrier text."""
    words = rng.choice(carriers).split(" ")
    words.insert(rng.randrange(len(words) + 1), what)
    return " ".join(words)


def report_counts(title: str, counts: Counter[str], total: int) -> None:
    worst = ", ".join(f"{name} {count}" for name, count in counts.most_common() if count)
    print(f"  {title}: {counts.total()} of {total}" + (f" ({worst})" if worst else ""))


def measure_alarms(texts: list[str], show: bool) -> None:
    print(f"{len(texts):,} texts, {sum(map(len, texts)):,} characters")
    for title, finders in (("on input", (rules.find, kingfisher.find)), ("hook", (rules.find,))):
        found = [(text, hits) for text in texts if (hits := findings.search(text, *finders))]
        print(f"  texts with an alarm, {title}: {len(found)}")
        for text, hits in found if show and title == "on input" else []:
            start, end, kind = hits[0]
            print(f"    {kind}: {text[max(start - 40, 0) : end][:120]!r}")
    print(f"  texts that load Kingfisher: {sum(map(kingfisher.holds_key_like_word, texts))}")
    withheld = Counter(
        text[start:end] for text in texts for start, end in paths.find_absolute(text)
    )
    print(f"  paths withheld: {withheld.total()}, {len(withheld)} distinct")
    for path in sorted(withheld) if show else []:
        print(f"    {path[:100]!r}")
    like_a_path = r"""(?<![^\s"'`(=])/[\w.-]+/[^\s"'`),]+"""
    left = {word for text in texts for word in re.findall(like_a_path, paths.mask_absolute(text))}
    print(f"  distinct words left that start like a path: {len(left)}")
    for word in sorted(left) if show else []:
        print(f"    {word[:100]!r}")


def measure_misses(carriers: list[str], rng: random.Random) -> None:
    for title, templates, frames in (
        ("Keys that we have rules for", KEYS_WITH_RULES, KEY_FRAMES),
        ("Forms that we have rules for", FORMS_WITH_RULES, ["{}"]),
        ("Keys that we have no rule for", KEYS_WITHOUT_RULES, KEY_FRAMES),
        ("Forms that we have no rule for", FORMS_WITHOUT_RULES, ["{}"]),
    ):
        on_input, hook = Counter[str](), Counter[str]()
        for name, template in list(templates.items()) * SAMPLES_PER_FORMAT:
            secret, parts = generate(template, rng)
            text = plant(rng.choice(frames).format(secret), carriers, rng)
            on_input[name] += not is_refused(text)
            hook[name] += any(part in sanitize(text) for part in parts)
        print(title)
        report_counts("missed on input", on_input, len(templates) * SAMPLES_PER_FORMAT)
        report_counts("missed by the hook", hook, len(templates) * SAMPLES_PER_FORMAT)
    print("Planted paths and routes")
    for title, templates, is_path in (
        ("paths missed", PATHS, True),
        ("routes withheld", {route: route for route in ROUTES}, False),
    ):
        wrong = Counter[str]()
        for name, template in list(templates.items()) * SAMPLES_PER_FORMAT:
            path, (part,) = generate(template, rng)
            wrong[name] += (part in sanitize(plant(path, carriers, rng))) == is_path
        report_counts(title, wrong, len(templates) * SAMPLES_PER_FORMAT)


def time_warm(title: str, function: Callable[[Any], object], inputs: list[Any]) -> None:
    times = []
    for value in inputs:
        start = time.thread_time()
        function(value)
        times.append((time.thread_time() - start) * 1000)
    times.sort()
    median, high = statistics.median(times), times[len(times) * 99 // 100]
    print(f"  {title}: median {median:.3f} ms, 99th percentile {high:.3f} ms")


def time_cold(title: str, code: str, inputs: list[str]) -> None:
    """Print the CPU time of the imports and the first call, after a hook's own imports."""
    program = (
        "import json, sqlite3, sys, time, treadle.errors; text = json.load(sys.stdin)\n"
        f"start = time.process_time(); {code}; print(time.process_time() - start)"
    )
    times = [
        float(subprocess.check_output([sys.executable, "-c", program], input=given, text=True))
        for given in map(json.dumps, inputs)
    ]
    median, worst = statistics.median(times) * 1000, max(times) * 1000
    print(f"  {title}: median {median:.1f} ms, worst {worst:.1f} ms")


def measure_time(texts: list[str], rng: random.Random) -> None:
    compileall.compile_dir(Path(treadle.__file__).parent, quiet=1)
    usual = [text[:300] for text in texts if len(text) >= 300]
    pages = ["\n".join(rng.choices(usual, k=218))[:65536] for _ in range(20)]
    print("Time, warm")
    time_warm("refusing, 300 characters", is_refused, usual)
    time_warm("refusing, 64 KiB", is_refused, pages)
    inboxes = [rng.choices(usual, k=20) for _ in range(200)]
    time_warm("masking 20 of 300 characters", lambda page: [*map(credentials.mask, page)], inboxes)
    time_warm("may_hold_path, 300 characters", paths.may_hold_path, usual)
    print("Time, in a new process")
    on_input = (
        "from treadle.privacy import findings, kingfisher, rules;"
        " findings.search(text, rules.find, kingfisher.find)"
    )
    hook = "from treadle.privacy import sanitize; sanitize(text)"
    time_cold("on input, 300 characters", on_input, rng.choices(usual, k=40))
    time_cold("hook, 300 characters", hook, rng.choices(usual, k=40))
    both = generate("DB_PASSWORD=<a12> and ghp_<a36> are in /home/ann/.env", rng)[0]
    time_cold("hook, two credentials and a path", hook, [both] * 9)
    time_cold("on input, loading Kingfisher", on_input, [generate("<a40>", rng)[0] + "a1b2c3"] * 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="?", type=Path, default=SAMPLES)
    parser.add_argument("--show", action="store_true", help="print each alarm, for review")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    texts = load_texts(arguments.samples)
    if not texts:
        sys.exit(f"The samples are absent from {arguments.samples}. Name their folder.")
    rng = random.Random(arguments.seed)
    measure_alarms(texts, arguments.show)
    pieces = [text[:400] for text in texts if " " in text]
    measure_misses(
        [piece for piece in pieces if not is_refused(piece) and sanitize(piece) == piece], rng
    )
    measure_time(texts, rng)


if __name__ == "__main__":
    main()
