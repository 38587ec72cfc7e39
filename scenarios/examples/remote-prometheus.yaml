# Two servers that already run on other hosts, with their CPU read from Prometheus metrics.
# Put hosts of your own in place of these.
#
#   abload compare remote-prometheus.yaml
#
# Any difference between the two machines counts as one between the versions. Run it once with
# the same version on both to see how large that is.
version: 1
name: remote-prometheus
hypothesis: The canary costs no more CPU per request than the stable version.

# Each metrics page has process_cpu_seconds_total and process_resident_memory_bytes.
baseline:
  url: https://stable.example.com/api/items
  metrics_url: http://stable.example.com:9090/metrics
candidate:
  url: https://canary.example.com/api/items
  metrics_url: http://canary.example.com:9090/metrics

load:
  connections: 32
  rate: 500                    # a fixed rate, so that neither host is driven to its limit
  duration: 5s                 # long against the 10 ms steps of the CPU counter
gates: {latency_p95: 10%}
limits:
  latency_p99: {max: 250ms}
