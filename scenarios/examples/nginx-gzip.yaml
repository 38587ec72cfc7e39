# What does gzip level 9 cost, against level 1? Needs nginx.
#
#   abload compare nginx-gzip.yaml
#
# Expect a regression (exit status 1) in throughput and in CPU per request.
version: 1
name: nginx-gzip
hypothesis: Compressing at level 9 costs no more than at level 1.

# nginx reads no environment, so its port and folder reach it through templates.
baseline:
  templates: [nginx-gzip/nginx.conf, nginx-gzip/level-1.conf]
  start: sh nginx-gzip/start.sh
candidate:
  templates: [nginx-gzip/nginx.conf, nginx-gzip/level-9.conf]
  start: sh nginx-gzip/start.sh

load:
  connections: 4
requests:
  - name: orders
    path: /orders.txt
    headers:
      Accept-Encoding: gzip
