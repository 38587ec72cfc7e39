"""Where connections go to, and where they come from."""

from collections import Counter

import pytest

from harness.namespaces import abload_after, ipv6_require
from harness.program import INVALID
from harness.transports import each_transport
from harness.witness import Witness, values

FEW = ["-n", 12, "-c", 6, "-t", 1]


@each_transport
def test_ipv6_literal_keeps_its_brackets(abload, serve, transport):
    ipv6_require()
    server = serve(Witness, transport, listen="[::1]:{port}")
    abload.run(f"{transport.scheme}://[::1]:{server.port}/", *server.target()[1:], *FEW)
    assert [(entry["to"], entry["host"], entry["sni"]) for entry in server.access_log()] == (
        [("::1", f"[::1]:{server.port}", "")] * 12)


@pytest.mark.parametrize("header", ["Host", "host"])
def test_host_becomes_the_one_authority(abload, nghttpd, header):
    server = nghttpd()
    abload.run(*server.target(), *FEW, "-H", f"{header}: x.invalid", "--expect-status", 404)
    server.stop()
    assert server.output().count(":authority: x.invalid") == 12
    assert server.output().count(":authority:") == 12 and ") host:" not in server.output()


@pytest.mark.parametrize("form", ["127.0.0.2", "name.invalid:{port}:127.0.0.2"])
def test_resolve(abload, serve, form):
    server = serve(Witness, listen="127.0.0.2:{port}")
    abload.run(f"http://name.invalid:{server.port}/", *FEW, "--resolve",
               form.format(port=server.port))
    assert [(entry["to"], entry["host"]) for entry in server.access_log()] == (
        [("127.0.0.2", f"name.invalid:{server.port}")] * 12)


@each_transport
def test_unix_socket(abload, serve, transport):
    server = serve(Witness, transport, listen="unix:front.sock")
    (server.folder / "large").write_bytes(bytes(300_000))
    arm = abload.run(f"{transport.scheme}://localhost/files/large", *server.target()[1:], *FEW,
                     "--unix-socket", server.folder / "front.sock").target
    assert (arm["requests"]["ok"], arm["body_bytes"]) == (12, 12 * 300_000)
    assert [(entry["from"], entry["host"]) for entry in server.access_log()] == (
        [("unix:", "localhost")] * 12)


@pytest.mark.parametrize("threads", [1, 2, 6])
def test_source_addresses_take_turns(abload, serve, threads):
    server = serve(Witness)
    sources = ["127.0.0.2", "127.0.0.3", "127.0.0.4"]
    abload.run(server.url(), "-n", 12, "-c", 6, "-t", threads, "--source-address",
               ",".join(sources))
    connections = {entry["connection"]: entry["from"] for entry in server.access_log()}
    assert Counter(connections.values()) == dict.fromkeys(sources, 2)


def test_a_source_address_of_the_wrong_kind(abload, nginx):
    ipv6_require()
    outcome = abload.run(nginx().url(), *FEW, "--source-address", "::1", status=INVALID)
    assert "no --source-address has the same IP version" in outcome.case["headline"]


@pytest.mark.parametrize("listening", ["127.0.0.2", "::1"])
def test_a_name_with_one_listening_address(abload, serve, tmp_path, listening):
    ipv6_require()
    address = f"[{listening}]" if ":" in listening else listening
    server = serve(Witness, listen=address + ":{port}")
    (tmp_path / "hosts").write_text("::1 twofold.test\n127.0.0.2 twofold.test\n")
    confined = abload_after(abload, "mount --bind hosts /etc/hosts", unshare="--mount")
    arm = confined.run(f"http://twofold.test:{server.port}/", *FEW,
                       "--requests-per-connection", 1).target
    assert (arm["requests"]["ok"], arm["requests"]["failed"], arm["connects_failed"]) == (12, 0, 0)
    assert values(server.access_log(), "to") == {listening}
