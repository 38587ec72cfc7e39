# Scenario format 1. Every later release must open this file as it is.
version: 1
name: sample
hypothesis: The candidate costs no more CPU per request.
labels: {release: "0.1"}
baseline:
  start: abload-fixture --port $PORT
candidate:
  start: abload-fixture --port $PORT --work 400
  env: {ROUTER: second}
ready: {path: /, timeout: 30s}
hooks:
  before_round: "true"
protocol: h1
matrix:
  connections: [2]
load:
  connections: ${matrix:connections}
  rate: 400
  duration: 100ms
  warmup: 0
experiment: {rounds: 5, slice: "off", seed: 1}
requests:
  - name: item
    path: /
    headers: {Accept: text/plain}
    expect: {status: 200}
may_differ: [tls.cipher]
gates:
  cpu_per_request: 5%
limits:
  latency_p99: {max: 5s}
exceptions:
  - metric: cpu_per_request
    margin: 25%
    max_increase: 30us
    when: {release: "0.1"}
    expires: 2027-01-31
    reason: Accepted for this release.
