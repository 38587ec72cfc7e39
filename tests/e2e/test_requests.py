"""What is asked for is what the server receives, and replies are held to what is expected."""

import pytest

from harness.nginx import BODY
from harness.program import INVALID
from harness.transports import H1_TLS, each_cleartext, each_transport

FEW = ("-n", 6, "-c", 2)


def received(server, *fields):
    return [tuple(entry[field] for field in fields) for entry in server.access_log()]


@each_transport
def test_method_path_header_and_body(abload, nginx, transport):
    server = nginx(transport)
    body = '{"name": "Zoë"}'
    abload.run(*server.target("/upload?a=1&b=%20"), *FEW, "-X", "PUT", "--body", body,
               "-H", "X-Test: one: two")
    assert received(server, "method", "uri", "x_test", "body", "content_length") == 6 * [
        ("PUT", "/upload?a=1&b=%20", "one: two", body, str(len(body.encode())))]


@each_transport
def test_large_body_from_a_file(abload, nginx, transport, tmp_path):
    server = nginx(transport)
    body = "".join(f"{number} " for number in range(40000))
    (tmp_path / "body.txt").write_text(body)
    arm = abload.run(*server.target("/upload"), *FEW, "-X", "POST",
                     "--body-file", "body.txt").target
    assert arm["requests"]["ok"] == 6
    assert [sent == body for (sent,) in received(server, "body")] == 6 * [True]


@each_cleartext
@pytest.mark.parametrize("method", ["GET", "HEAD", "DELETE", "OPTIONS", "PURGE"])
def test_methods_without_a_body(abload, nginx, transport, method):
    server = nginx(transport)
    arm = abload.run(*server.target(), *FEW, "-X", method).target
    assert arm["requests"]["ok"] == 6
    assert arm["body_bytes"] == (0 if method == "HEAD" else 6 * len(BODY))
    assert received(server, "method", "host") == 6 * [(method, f"127.0.0.1:{server.port}")]


@each_cleartext
def test_host_header_replaces_the_urls(abload, nginx, transport):
    server = nginx(transport)
    abload.run(*server.target(), *FEW, "-H", "Host: shop.test")
    assert received(server, "host", "status") == 6 * [("shop.test", "200")]


def test_requests_from_a_scenario(abload, nginx):
    server = nginx()
    scenario = abload.scenario(
        target={"url": server.url()}, load={"requests": 50, "connections": 2},
        requests=[{"name": "order", "method": "POST", "path": "/upload", "body": "two teas",
                   "headers": {"X-Test": "from a file"}}])
    arm = abload.run(scenario, "-n", 5).target  # flags override the file
    assert arm["by_request"]["order"]["requests"]["ok"] == 5
    assert received(server, "method", "uri", "x_test", "body") == 5 * [
        ("POST", "/upload", "from a file", "two teas")]


@each_cleartext
def test_a_redirect_succeeds_only_when_expected(abload, nginx, transport):
    server = nginx(transport, "location /old { return 302 /; }")
    arm = abload.run(*server.target("/old"), *FEW, status=INVALID).target
    assert (arm["errors"]["status"], arm["statuses"]) == (6, {"302": 6})
    arm = abload.run(*server.target("/old"), *FEW, "--expect-status", 302).target
    assert arm["requests"]["ok"] == 6


@each_cleartext
def test_expected_body(abload, nginx, transport):
    target = nginx(transport).target()
    assert abload.run(*target, *FEW, "--expect-body", "world").target["requests"]["ok"] == 6
    arm = abload.run(*target, *FEW, "--expect-body", "moon", status=INVALID).target
    assert arm["errors"]["check"] == 6


def test_certificates_are_verified_unless_told_otherwise(abload, nginx):
    server = nginx(H1_TLS)
    refused = abload.run(server.url(), *FEW, status=INVALID)
    assert "certificate" in refused.stdout + refused.stderr
    assert abload.run(server.url(), *FEW, "-k").target["requests"]["ok"] == 6
    assert len(server.access_log()) == 6


def test_client_certificate(abload, nginx, certificates):
    server = nginx(H1_TLS, f"ssl_verify_client on; ssl_client_certificate {certificates.ca};")
    abload.run(*server.target(), *FEW, status=INVALID)
    arm = abload.run(*server.target(), *FEW, "--cert", certificates.client,
                     "--key", certificates.client_key).target
    assert arm["requests"]["ok"] == 6
