"""The ways to carry a request. Use `@each_transport` on a test that holds for all of them."""

from dataclasses import dataclass

import pytest


@dataclass(frozen=True)
class Transport:
    protocol: str
    tls: bool

    @property
    def scheme(self):
        return "https" if self.tls else "http"

    @property
    def is_http2(self):
        return self.protocol != "h1"

    def flags(self, certificates):
        return ["--protocol", self.protocol, *(["--cacert", certificates.ca] if self.tls else [])]

    def __str__(self):
        return "h1-tls" if self.tls and not self.is_http2 else self.protocol


H1 = Transport("h1", tls=False)
H1_TLS = Transport("h1", tls=True)
H2 = Transport("h2", tls=True)
H2C = Transport("h2c", tls=False)

each_transport = pytest.mark.parametrize("transport", [H1, H1_TLS, H2, H2C], ids=str)
each_cleartext = pytest.mark.parametrize("transport", [H1, H2C], ids=str)
