"""An nginx that logs how each request reached it."""

import json

from harness.nginx import LOGGED, Nginx
from harness.transports import H1

SEEN = {**LOGGED, "cipher": "$ssl_cipher", "sni": "$ssl_server_name", "from": "$remote_addr",
        "to": "$server_addr", "resumed": "$ssl_session_reused"}


class Witness(Nginx):
    """`listen` is one more address, in which {port} stands for the server's port."""

    def __init__(self, folder, certificates, transport=H1, directives="", listen=None,
                 versions="TLSv1.2 TLSv1.3"):
        super().__init__(folder, certificates, transport, directives)
        path = folder / "nginx.conf"
        config = path.read_text().replace(json.dumps(LOGGED), json.dumps(SEEN))
        config = config.replace("TLSv1.2 TLSv1.3", versions)
        if listen:
            kind = ("ssl " if transport.tls else "") + ("http2" if transport.is_http2 else "")
            extra = f"listen {listen.format(port=self.port)} {kind};"
            config = config.replace("location / ", f"{extra} location / ", 1)
        path.write_text(config)


def values(log, key):
    return {entry[key] for entry in log}
