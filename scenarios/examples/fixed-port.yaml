# A server that is slow to start, always takes port 18080, and needs a reset between runs.
# The bundled fixture server stands in for it.
#
#   abload compare fixed-port.yaml
version: 1
name: fixed-port
hypothesis: The candidate costs no more CPU per request.

# Two arms on one port take turns: only one server is alive at a time.
baseline:
  url: http://127.0.0.1:18080/
  start: '"$ABLOAD_FIXTURE" --port 18080 --start-delay 300ms --work 50'
candidate:
  url: http://127.0.0.1:18080/
  start: '"$ABLOAD_FIXTURE" --port 18080 --start-delay 300ms --work 60'
ready: {path: /health, timeout: 2m}

hooks:
  # Runs before each arm starts, so that neither inherits the other's state. The fixture keeps
  # none; put your own reset here, such as `psql -f seed.sql shop`.
  before_round: echo "resetting for the $ABLOAD_ARM in round $ABLOAD_ROUND"
  timeout: 30s

load: {connections: 8}
