# Records each arm with perf, to see where a difference comes from. Needs perf, and the right to
# use it (kernel.perf_event_paranoid of 2 or less).
#
#   PROFILES=$PWD abload compare profile.yaml
#   perf diff baseline-equal_load-1.data candidate-equal_load-1.data
#
# A profiler slows the servers, so the result is marked as profiled. Gate on a run without it.
version: 1
name: profile

baseline:
  start: '"$ABLOAD_FIXTURE" --port $PORT --work 50'
candidate:
  start: '"$ABLOAD_FIXTURE" --port $PORT --work 60'

hooks:
  # perf stays in the background. The hook gives it a second to attach, and fails if it is gone.
  before_phase: |
    perf record --pid "$ABLOAD_PID" --call-graph fp \
        --output "${PROFILES:?name a folder}/$ABLOAD_ARM-$ABLOAD_PHASE-$ABLOAD_ROUND.data" &
    echo $! >"$ABLOAD_TMP/perf.pid"
    sleep 1
    kill -0 $!
  # It finishes its file when it is told to stop.
  after_phase: |
    perf=$(cat "$ABLOAD_TMP/perf.pid")
    kill "$perf"
    while kill -0 "$perf" 2>/dev/null; do sleep 0.1; done

load: {connections: 8, duration: 5s}
experiment: {rounds: 3}
