"""What docs/hosting.md promises: TLS through a proxy, and a team's backup."""

import os
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.proxy import Proxy
from support.team import Machine
from support.world import refused


def self_signed(host):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string(f"CN={host}"), timedelta(days=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + draft.sign(key, hashes.SHA256()).public_bytes(pem)


def test_a_token_goes_over_tls_only_to_a_hub_whose_certificate_holds(team):
    certificate = team.world.write("hub.pem", self_signed("localhost"), team.world.root)
    proxy, ana, token = (
        Proxy(team.world, team.hub, certificate),
        Machine(team, "ana"),
        team.token("ana"),
    )
    trusting = {"SSL_CERT_FILE": str(certificate)}

    for url, env in ((proxy.url, {}), (proxy.url.replace("localhost", "127.0.0.1"), trusting)):
        error = ana.cli("--json", "hub", "login", url, stdin=token, env=env).json["error"]
        assert error["code"] == "untrusted_certificate"
        assert "SSL_CERT_FILE" in error["hint"]
    assert proxy.bodies == []

    assert ana.ok("hub", "login", proxy.url, stdin=token, env=trusting)["warning"] is None
    task = ana.ok("task", "add", "Over TLS", env=trusting)["id"]
    assert team.world.client().task_show(task)["title"] == "Over TLS"


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_a_restored_backup_has_the_teams_tokens_browsers_and_memory(engine, team, postgres):
    server, hub = team.world, team.hub
    ana, bob = team.machine("ana", "operator").client(), team.machine("bob").client()
    ana.task_add("Kept")
    ana.memory_write("For an hour.", type="note", summary="Carts are cached")
    ana.token_revoke("bob")
    link = urlsplit(ana.hub_open()["url"])
    cookie = hub.request("GET", f"{link.path}?{link.query}").headers["Set-Cookie"].partition(";")[0]
    backup = server.client().backup("team.db")["path"]
    ana.memory_write("For a day.", type="note", summary="Prices are cached")
    assert ana.memory_search("cached")["total"] == 2  # which the hub's home now holds a copy of

    hub.kill()
    empty = postgres.create_database()
    server.cleanup.callback(postgres.drop_database, empty)
    hub.env = os.environ | {"TREADLE_DATABASE_URL": postgres.url(empty)}
    server.ok("restore", backup, env=hub.env)
    hub.start()

    assert ana.task_show("T-1")["title"] == "Kept"
    assert hub.request("GET", "/p/shop", headers={"Cookie": cookie}).status == 200
    with refused("invalid_token"):
        bob.task_list()
    found = ana.memory_search("cached")["items"]
    assert [entry["summary"] for entry in found] == ["Carts are cached"]
    assert ana.audit()["ok"]
