# Two images of one service. Needs Docker, and your images in place of these.
#
#   abload compare containers.yaml
version: 1
name: containers
hypothesis: Version 1.5 costs no more CPU per request than 1.4.

baseline: &container
  env: {IMAGE: "shop:1.4"}
  # A container inherits no pinning, so it is handed the servers' CPUs.
  start: >-
    docker run --detach --name "abload-$ABLOAD_ARM-$PORT" --cpuset-cpus "$ABLOAD_CPUS"
    --publish "127.0.0.1:$PORT:8080" "$IMAGE"
  # It is not abload's child, so abload must be told how to stop it and where to read its CPU.
  stop: docker rm --force "abload-$ABLOAD_ARM-$PORT"
  pid_command: docker inspect --format '{{.State.Pid}}' "abload-$ABLOAD_ARM-$PORT"
candidate:
  <<: *container
  env: {IMAGE: "shop:1.5"}

# A published port accepts connections before the service does.
ready: {path: /health, timeout: 1m}
load: {connections: 32}
