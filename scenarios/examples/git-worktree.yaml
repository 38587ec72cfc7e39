# The branch `main` against the working tree, uncommitted changes included. Needs git.
#
#   abload compare git-worktree.yaml         # once it is copied into your repository
#   abload bisect v1.2 HEAD git-worktree.yaml
#
# It expects ./build.sh and ./serve.sh in the repository: put your own commands in their place.
version: 1
name: main-against-working-tree
hypothesis: The changes in the working tree cost nothing.

baseline:
  <<: &server
    build: ./build.sh
    start: exec ./serve.sh "$PORT"
  ref: main
candidate: *server

load: {connections: 16}
