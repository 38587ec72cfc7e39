# One comparison for each protocol and number of connections: four cases, one table, one verdict.
#
#   abload compare sweep.yaml
#
# The candidate does 20% more work, so expect a regression (exit status 1).
version: 1
name: sweep
hypothesis: The candidate costs no more, however clients connect.

baseline:
  start: '"$ABLOAD_FIXTURE" --port $PORT --work 50'
candidate:
  start: '"$ABLOAD_FIXTURE" --port $PORT --work 60'

matrix:
  protocol: [h1, h2c]
  connections: [4, 64]
protocol: ${matrix:protocol}
load:
  connections: ${matrix:connections}
