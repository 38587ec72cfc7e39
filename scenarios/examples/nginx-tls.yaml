# Do small TLS records cost nginx more CPU than large ones, over HTTP/2? Needs nginx and openssl.
#
#   abload compare nginx-tls.yaml
version: 1
name: nginx-tls
hypothesis: 4 KB TLS records cost no more than 16 KB ones.

# With h2, the URL is https://127.0.0.1:${PORT}/.
protocol: h2
baseline:
  templates: [nginx-tls/nginx.conf, nginx-tls/records-16k.conf]
  start: sh nginx-tls/start.sh
candidate:
  templates: [nginx-tls/nginx.conf, nginx-tls/records-4k.conf]
  start: sh nginx-tls/start.sh

# Each start makes a throwaway certificate. To verify a real one, give `cacert` and `sni`.
tls: {insecure: true}
ready: {path: /health}

load: {connections: 4, streams: 8}
requests:
  - {name: download, path: /64k.bin}
