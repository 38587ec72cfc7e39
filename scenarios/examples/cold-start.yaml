# A release gate on what a fresh process spends on its first 500 requests, with an exception.
#
#   abload compare cold-start.yaml --label release=2.0.0    # passes by the exception
#   abload compare cold-start.yaml --label release=2.0.1    # a regression
version: 1
name: cold-start
hypothesis: A fresh server's first requests cost at most 15% more CPU than in the last release.

baseline:
  start: '"$ABLOAD_FIXTURE" --port $PORT --work 200 --cold-time 50ms --cold-factor 3'
candidate:
  start: '"$ABLOAD_FIXTURE" --port $PORT --work 280 --cold-time 50ms --cold-factor 3'

# Fixed work has no warm-up, and every round starts both servers afresh.
load: {requests: 500, connections: 4, rate: max}

gates:
  cpu_total: 15%
  cpu_per_request: off         # with fixed work these two say the same again
  throughput: off
limits:
  startup_time: {max: 5s}

# It holds only for this label, until this date, and within both ceilings. Reports still say
# that the target was not met.
exceptions:
  - metric: cpu_total
    margin: 60%
    max_increase: 250ms
    when: {release: "2.0.0"}
    expires: 2035-12-31        # far off for the example's sake; give a real one weeks
    reason: The new validation ships before its cache does.
