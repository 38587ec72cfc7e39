# A JSON API under a mix of reads and writes, with users from a data file. Needs Node.js.
#
#   abload compare node-api.yaml
version: 1
name: node-api
hypothesis: Copying each reply before it is sent costs no more CPU per request.

baseline:
  start: node node-api/server.js
candidate:
  start: node node-api/server.js
  env: {REPLIES: copied}
ready: {path: /health}

load: {connections: 16}
data: node-api/users.csv
requests:                      # both arms get the same sequence
  - name: item
    weight: 7
    path: /items/${random:1-1000}
  - name: search
    weight: 2
    path: /search?city=${data:city}    # percent-encoded for you
  - name: order
    path: /orders
    headers:
      Content-Type: application/json
      Idempotency-Key: ${uuid}
    body: '{"user": ${data:id}, "number": ${seq}}'
    expect: {status: 201}

gates:
  latency_p95: 10%
