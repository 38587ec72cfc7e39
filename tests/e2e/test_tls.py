"""TLS options do what they say, by the server's account, and what was negotiated is shown."""

import pytest

from harness.certificates import certificate_issue
from harness.peers import Node
from harness.program import INCONCLUSIVE, INVALID, PASS, REGRESSION
from harness.transports import H1_TLS, H2
from harness.witness import Witness, values

FEW = ["-n", 6, "-c", 2, "-t", 1]
each_protocol = pytest.mark.parametrize("transport", [H1_TLS, H2], ids=str)
each_version = pytest.mark.parametrize("version", ["1.2", "1.3"])


def shown(outcome):
    return " ".join(outcome.stdout.split())


@each_protocol
@pytest.mark.parametrize("version, cipher", [("1.2", "ECDHE-ECDSA-CHACHA20-POLY1305"),
                                             ("1.3", "TLS_AES_128_GCM_SHA256")])
def test_version_and_cipher(abload, serve, transport, version, cipher):
    server = serve(Witness, transport)
    outcome = abload.run(*server.target(), *FEW, "--tls-version", version, "--ciphers", cipher)
    log = server.access_log()
    negotiated = outcome.target["negotiated"]
    assert values(log, "tls") == {negotiated["tls_version"]} == {f"TLSv{version}"}
    assert values(log, "cipher") == {negotiated["tls_cipher"]} == {cipher}
    assert negotiated["alpn"] == ("h2" if transport.is_http2 else "http/1.1")
    assert f"TLSv{version}, {cipher}" in shown(outcome)


@each_protocol
@each_version
@pytest.mark.parametrize("resume, resumed", [([], 0), (["--tls-resume"], 11)], ids=["off", "on"])
def test_resumption(abload, serve, transport, version, resume, resumed):
    server = serve(Witness, transport)
    outcome = abload.run(*server.target(), "-n", 12, "-c", 1, "--requests-per-connection", 1,
                         "--tls-version", version, *resume)
    seen = [entry["resumed"] for entry in server.access_log()].count("r")
    assert outcome.target["handshakes"] == {"full": 12 - seen, "resumed": seen}
    assert seen == resumed
    assert f"12 opened ({12 - seen} full handshake" in shown(outcome)


@each_protocol
@each_version
def test_client_certificates(abload, serve, certificates, transport, version):
    server = serve(Node, transport, requestCert=True, rejectUnauthorized=True)
    flags = [*server.target(), *FEW, "--tls-version", version]
    refused = abload.run(*flags, status=INVALID)
    assert "wants a client certificate: use --cert and --key" in refused.case["headline"]
    assert refused.target["errors"]["tls"] == refused.target["requests"]["failed"] > 0
    arm = abload.run(*flags, "--cert", certificates.client, "--key", certificates.client_key).target
    assert arm["requests"]["ok"] == 6
    assert [entry["client"] for entry in server.access_log()] == ["abload test client"] * 6


@each_version
def test_a_client_certificate_refused_without_an_alert(abload, serve, tmp_path, version):
    certificate, key = certificate_issue(tmp_path, "stranger")
    server = serve(Node, H2, requestCert=True, rejectUnauthorized=True)
    outcome = abload.run(*server.target(), *FEW, "--tls-version", version, "--cert", certificate,
                         "--key", key, status=INVALID)
    assert "client certificate: check --cert and --key" in outcome.target["error_causes"]["tls"]
    assert server.access_log() == []


@each_protocol
def test_address_host_and_sni_are_independent(abload, serve, transport):
    server = serve(Witness, transport)
    abload.run(f"https://url.invalid:{server.port}/", *server.target()[1:], *FEW,
               "--resolve", "127.0.0.1", "--sni", "localhost", "-H", "Host: header.invalid")
    abload.run(*server.target(), *FEW)
    abload.run(*server.target(), *FEW, "-k", "--sni", "unverified.invalid")
    own = f"127.0.0.1:{server.port}"
    assert [(entry["sni"], entry["host"]) for entry in server.access_log()] == (
        [("localhost", "header.invalid")] * 6 + [("", own)] * 6 + [("unverified.invalid", own)] * 6)


@pytest.mark.parametrize("versions, flags, cause", [
    ("TLSv1.3", ["--sni", "other.invalid"], "is not for other.invalid: use --sni"),
    ("TLSv1.3", ["--tls-version", "1.2"], "shares no TLS version"),
    ("TLSv1.2", ["--tls-version", "1.3"], "shares no TLS version"),
    ("TLSv1.2", ["--ciphers", "ECDHE-RSA-AES128-GCM-SHA256"], "shared cipher"),
    ("TLSv1.3", ["--cacert", "stranger.pem"], "unknown authority: use --cacert or -k"),
], ids=["name", "too-old", "too-new", "cipher", "authority"])
def test_failed_handshakes_explain_themselves(abload, serve, tmp_path, versions, flags, cause):
    certificate_issue(tmp_path, "stranger")
    server = serve(Witness, H1_TLS, versions=versions)
    target = [server.url()] if "--cacert" in flags else server.target()
    outcome = abload.run(*target, *FEW, *flags, status=INVALID)
    assert cause in outcome.case["headline"] and cause in outcome.target["error_causes"]["tls"]
    assert server.access_log() == []


def test_a_self_signed_certificate(abload, fixture_server):
    outcome = abload.run(fixture_server(transport=H1_TLS).url(), *FEW, status=INVALID)
    assert "certificate is self-signed: use --cacert or -k" in outcome.case["headline"]


@pytest.mark.parametrize("candidate, traits", [
    ({"directives": "ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;"}, ["tls.cipher"]),
    ({"versions": "TLSv1.2"}, ["tls.version", "tls.cipher"]),
    ({"directives": "ssl_ecdh_curve X25519;"}, ["tls.group"]),
    ({"directives": "ssl_session_tickets off;"}, ["tls.resumption"]),
    ({"directives": "http2_max_concurrent_streams 2;"}, ["streams"]),
], ids=["cipher", "version", "group", "resumption", "streams"])
def test_arms_that_differ_are_refused_unless_allowed(abload, serve, certificates, candidate,
                                                     traits):
    def compare(**keys):
        scenario = abload.scenario(baseline={"url": urls[0]}, candidate={"url": urls[1]}, **keys)
        return abload.compare(
            scenario, *H2.flags(certificates), "-c", 1, "-m", 4, "-n", 40, "--rounds", 3,
            "-R", "max", "--warmup", 0, "--slice", "off", "--tls-resume",
            "--requests-per-connection", 4, status=None)

    def server_start(directives="", **options):
        curve = "" if "curve" in directives else "ssl_ecdh_curve prime256v1;"
        return serve(Witness, H2, directives + curve, **options).url()

    urls = [server_start(), server_start(**candidate)]
    refused = compare()
    assert refused.status == INVALID
    assert "arms_differ" in [finding["code"] for finding in refused.case["findings"]]
    assert all(f"{trait}: " in refused.case["headline"] for trait in traits)
    allowed = compare(may_differ=traits)
    assert allowed.status in (PASS, REGRESSION, INCONCLUSIVE)
    assert "arms_differ" not in [finding["code"] for finding in allowed.case["findings"]]
