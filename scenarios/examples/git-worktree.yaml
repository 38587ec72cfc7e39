# The branch `main` against the working tree, uncommitted changes included. Needs git.
#
#   REPOSITORY=$PWD abload compare git-worktree.yaml
#
# It expects ./build.sh and ./serve.sh in the repository: put your own commands in their place.
# A copy of this file in the repository's top folder needs no $REPOSITORY.
version: 1
name: main-against-working-tree
hypothesis: The changes in the working tree cost nothing.

baseline:
  # The checkout stays for next time, so later builds are incremental.
  # `git worktree remove --force .git/abload-main` removes it.
  build: |
    set -e
    cd "${REPOSITORY:-.}"
    tree=$(git rev-parse --absolute-git-dir)/abload-main
    test -d "$tree" || git worktree add --detach "$tree" main
    cd "$tree"
    git checkout --detach main
    ./build.sh
  start: |
    cd "${REPOSITORY:-.}" && cd "$(git rev-parse --absolute-git-dir)/abload-main" &&
    exec ./serve.sh "$PORT"
candidate:
  build: cd "${REPOSITORY:-.}" && ./build.sh
  start: cd "${REPOSITORY:-.}" && exec ./serve.sh "$PORT"

load: {connections: 16}
