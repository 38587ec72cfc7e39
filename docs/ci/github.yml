# Compares a pull request with its base. Copy it to .github/workflows/abload.yml, put your own
# commands in place of ./build.sh and ./serve.sh, and fill in ABLOAD_GIT_URL and ABLOAD_REF.
name: abload
on: pull_request
permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init
    timeout-minutes: 30
    steps:
      - name: Install abload
        env: # written here, since a pull request from a fork gets no repository variables
          ABLOAD_GIT_URL: "" # a git URL of abload that needs no login
          ABLOAD_REF: "" # the commit or tag to use
        run: |
          apt-get update
          apt-get install -y --no-install-recommends git ca-certificates
          git clone "${ABLOAD_GIT_URL:?set it to a git URL of abload}" /opt/abload
          git -C /opt/abload checkout "${ABLOAD_REF:?set it to a commit or tag of abload}"
          /opt/abload/dev build
          cmake --install /opt/abload/build

      # This checks out the pull request merged into its base, which is the merge's first parent.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Build both
        run: |
          git config --global --add safe.directory "$PWD"
          git worktree add --detach /tmp/baseline HEAD^1
          (cd /tmp/baseline && ./build.sh)
          ./build.sh

      - name: Compare
        run: |
          mkdir -p abload-result
          abload compare \
            --baseline-start "cd /tmp/baseline && exec ./serve.sh \$PORT" \
            --candidate-start "exec ./serve.sh \$PORT" \
            --label "baseline=$(git rev-parse HEAD^1)" --label "candidate=$(git rev-parse HEAD)" \
            --fail-on regression,invalid \
            --json abload-result/result.json \
            --html abload-result/report.html \
            --markdown abload-result/summary.md

      - name: Write the job summary
        if: always()
        run: |
          if [ -f abload-result/summary.md ]; then
            cat abload-result/summary.md >>"$GITHUB_STEP_SUMMARY"
          fi

      - name: Keep the result
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: abload-result
          path: abload-result/
