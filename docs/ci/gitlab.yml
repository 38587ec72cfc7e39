# Compares a merge request with its base. Copy it into .gitlab-ci.yml, put your own commands in
# place of ./build.sh and ./serve.sh, and fill in ABLOAD_GIT_URL and ABLOAD_REF.
abload:
  image: debian:12
  timeout: 30m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables: # written here, since a fork's pipeline does not get the project's variables
    ABLOAD_GIT_URL: "" # a git URL of abload that needs no login
    ABLOAD_REF: "" # the commit or tag to use
    GIT_DEPTH: "0" # the base may be older than a shallow clone
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends git ca-certificates
    - git clone "${ABLOAD_GIT_URL:?set it to a git URL of abload}" /opt/abload
    - git -C /opt/abload checkout "${ABLOAD_REF:?set it to a commit or tag of abload}"
    - /opt/abload/dev build
    - cmake --install /opt/abload/build
  script:
    # The first is set only in a merged results pipeline, whose commit includes the target branch.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git config --global --add safe.directory "$PWD"
    - git worktree add --force --detach /tmp/baseline "$base"
    - (cd /tmp/baseline && ./build.sh)
    - ./build.sh
    - mkdir -p abload-result
    - >-
      abload compare
      --baseline-start 'cd /tmp/baseline && exec ./serve.sh $PORT'
      --candidate-start 'exec ./serve.sh $PORT'
      --label "baseline=$base" --label "candidate=$CI_COMMIT_SHA"
      --fail-on regression,invalid
      --json abload-result/result.json
      --html abload-result/report.html
      --junit abload-result/junit.xml
  artifacts:
    when: always
    paths:
      - abload-result/
    reports:
      junit: abload-result/junit.xml
