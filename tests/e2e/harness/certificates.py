"""A throwaway certificate authority, and a server and a client that it has signed."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Certificates:
    ca: Path
    server: Path  # for localhost, 127.0.0.1 and ::1
    server_key: Path
    client: Path
    client_key: Path


def certificate_issue(folder, name, *extensions, issuer=None):
    """Writes NAME.pem and NAME.key, and returns both paths. Self-signed without an issuer."""
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
               "-noenc", "-days", "2", "-subj", f"/CN=abload test {name}", "-config", "/dev/null",
               "-out", f"{name}.pem", "-keyout", f"{name}.key"]
    if issuer:
        command += ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key"]
    for extension in extensions:
        command += ["-addext", extension]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem", folder / f"{name}.key"


def certificates_generate(folder):
    ca, _ = certificate_issue(folder, "ca", "basicConstraints=critical,CA:TRUE",
                              "keyUsage=critical,keyCertSign")
    server = certificate_issue(folder, "server", "extendedKeyUsage=serverAuth",
                               "subjectAltName=DNS:localhost,IP:127.0.0.1,IP:::1", issuer="ca")
    client = certificate_issue(folder, "client", "extendedKeyUsage=clientAuth", issuer="ca")
    return Certificates(ca, *server, *client)
