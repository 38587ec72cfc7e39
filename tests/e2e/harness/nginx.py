"""nginx, for root and for an ordinary user, with an access log that tests can count."""

import json

from harness.servers import Server
from harness.transports import H1

BODY = "Hello, world\n"

LOGGED = {
    "method": "$request_method", "uri": "$request_uri", "protocol": "$server_protocol",
    "status": "$status", "body_bytes": "$body_bytes_sent", "connection": "$connection",
    "host": "$http_host", "x_test": "$http_x_test", "content_length": "$content_length",
    "body": "$request_body", "tls": "$ssl_protocol", "time": "$msec",
}


def nginx_config(port, transport, certificates, directives="", log=True):
    """A whole configuration, whose paths are relative to nginx's prefix.

    `/` answers BODY; `/files/` serves the prefix; `/upload` reads the request's body, which nginx
    does only to pass it on, here to itself. `directives` go into the server block.
    """
    # `user` lets root's worker read a private folder. Anybody else gets a warning.
    return f"""
        daemon off;
        user root;
        worker_processes 1;
        pid nginx.pid;
        error_log stderr;
        events {{ worker_connections 1000; }}
        http {{
            client_body_temp_path temp;
            fastcgi_temp_path temp;
            proxy_temp_path temp;
            scgi_temp_path temp;
            uwsgi_temp_path temp;
            client_body_buffer_size 1m;
            client_body_in_single_buffer on;
            log_format counted escape=json '{json.dumps(LOGGED)}';
            access_log {"access.log counted buffer=64k" if log else "off"};
            ssl_certificate {certificates.server};
            ssl_certificate_key {certificates.server_key};
            ssl_protocols TLSv1.2 TLSv1.3;
            server {{
                listen 127.0.0.1:{port} {"ssl" if transport.tls else ""}
                       {"http2" if transport.is_http2 else ""};
                location / {{ return 200 {json.dumps(BODY)}; }}
                location /files/ {{ alias ./; }}
                location /upload {{ proxy_pass http://unix:sink.sock; }}
                {directives}
            }}
            server {{
                listen unix:sink.sock;
                access_log off;
                return 200 {json.dumps(BODY)};
            }}
        }}
    """


class Nginx(Server):
    def __init__(self, folder, certificates, transport=H1, directives=""):
        super().__init__(folder, certificates, transport)
        config = nginx_config(self.port, transport, certificates, directives)
        (folder / "nginx.conf").write_text(config)

    def command(self):
        return ["nginx", "-e", "stderr", "-p", self.folder, "-c", "nginx.conf"]

    def access_log(self):
        """Stops the server, so that the log is whole, and gives a dict of LOGGED per request."""
        self.stop()
        lines = (self.folder / "access.log").read_text().splitlines()
        return [json.loads(line) for line in lines]
