"""What abload offers in a handshake, and when a server asks for more after it."""

import socket
import threading
from pathlib import Path

from harness.peers import Peer
from harness.program import INCONCLUSIVE, INVALID
from harness.transports import H1_TLS

FEW = ["-n", 6, "-c", 2, "-t", 1]
SCRIPT = Path(__file__).parent / "harness/renegotiating.js"
OPINIONATED = """
openssl_conf = init
[init]
ssl_conf = ssl
[ssl]
system_default = defaults
[defaults]
Groups = secp384r1:X25519
CipherString = ECDHE-ECDSA-AES128-SHA
Ciphersuites = TLS_CHACHA20_POLY1305_SHA256
SignatureAlgorithms = ECDSA+SHA512:ECDSA+SHA256
Protocol = -TLSv1.3
MaxProtocol = TLSv1.2
Options = -SessionTicket,-EncryptThenMac,-ExtendedMasterSecret,-MiddleboxCompat
"""


class Renegotiating(Peer):
    def command(self):
        files = self.certificates
        return ["node", SCRIPT, self.port, files.server, files.server_key, files.ca]


def test_a_certificate_asked_for_by_renegotiation(abload, serve, certificates):
    server = serve(Renegotiating, H1_TLS)
    arm = abload.run(*server.target(), *FEW, "--cert", certificates.client, "--key",
                     certificates.client_key).target
    assert arm["requests"]["ok"] == 6
    assert server.access_log() == [{"client": "abload test client"}] * 6


def test_the_ready_check_renegotiates_too(abload, certificates):
    start = " ".join(f'"{word}"' for word in ("node", SCRIPT, "$PORT", certificates.server,
                                              certificates.server_key, certificates.ca))
    arm = abload.run("https://127.0.0.1:${PORT}/", "--start", start, "--ready-path", "/", "-k",
                     *FEW, "--cert", certificates.client, "--key", certificates.client_key).target
    assert arm["requests"]["ok"] == 6


def test_groups_are_as_given_and_the_negotiated_one_decides_a_diff(abload, nginx):
    server = nginx(H1_TLS, "ssl_ecdh_curve X25519:P-384;")
    runs = {"default": ([], "X25519"), "same": (["--tls-groups", "X25519"], "X25519"),
            "other": (["--tls-groups", "P-384,X25519"], "secp384r1")}
    for name, (flags, group) in runs.items():
        assert abload.run(*server.target(), *FEW, *flags).target["negotiated"]["tls_group"] == group
        (abload.folder / "result.json").rename(abload.folder / name)
    abload("diff", "default", "same", status=INCONCLUSIVE)
    for first, cause in (("default", "tls.group: X25519 against"), ("same", "tls.groups: X25519")):
        assert cause in abload.measure("diff", first, "other", status=INVALID).case["headline"]


def client_hello(abload):
    """The ciphers and extensions that abload offers, without what is random in them."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        hellos = []

        def listen():
            while not hellos:
                with listener.accept()[0] as client, client.makefile("rb") as stream:
                    if header := stream.read(5):
                        hellos.append(stream.read(int.from_bytes(header[3:], "big")))
            listener.close()

        thread = threading.Thread(target=listen, daemon=True)
        thread.start()
        abload("run", f"https://127.0.0.1:{port}/", "-k", "-n", 1, "-c", 1, status=INVALID)
        thread.join()

    def take(rest, size):
        end = size + int.from_bytes(rest[:size], "big")
        return rest[size:end], rest[end:]

    session, rest = take(hellos[0][38:], 1)
    ciphers, rest = take(rest, 2)
    rest = take(take(rest, 1)[1], 2)[0]
    offer = {"session": len(session), "ciphers": ciphers}
    while rest:
        kind = int.from_bytes(rest[:2], "big")
        value, rest = take(rest[2:], 2)
        offer[kind] = value[:6] if kind == 51 else value  # of a key share, its group and length
    return offer


def test_the_hosts_configuration_changes_no_offer(abload, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENSSL_CONF", "/dev/null")
    plain = client_hello(abload)
    assert plain[51][2:4] == bytes([0, 29]), "the one key share is X25519's"
    (tmp_path / "openssl.cnf").write_text(OPINIONATED)
    monkeypatch.setenv("OPENSSL_CONF", str(tmp_path / "openssl.cnf"))
    assert client_hello(abload) == plain
