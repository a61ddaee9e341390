# Save as .gitlab-ci.yml, or include it there.
.killrate:
  image: python:3.12-bookworm
  variables:
    GIT_DEPTH: "0" # --since needs the history
    PIP_CACHE_DIR: $CI_PROJECT_DIR/.killrate-cache/pip
  cache:
    - &store
      key: killrate-$CI_COMMIT_REF_SLUG
      fallback_keys: [killrate-$CI_DEFAULT_BRANCH]
      paths: [.killrate-cache]
      when: always
    - key: killrate-reach
      paths: [.killrate/reach.txt]
      policy: pull
  before_script:
    - apt-get update
    - >-
      apt-get install -y --no-install-recommends npm libsqlite3-dev libjansson-dev libyaml-dev
      libexpat1-dev libxxhash-dev libcurl4-openssl-dev
    - mkdir -p .killrate-cache && echo '*' > .killrate-cache/.gitignore
    - pip install "${KILLRATE_SOURCE:?set the CI/CD variable KILLRATE_SOURCE}"
    - pip install -e . pytest

gate:
  extends: .killrate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - killrate gate --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - killrate admit --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" > admit.md
  artifacts:
    expose_as: New tests
    paths: [admit.md]
    when: always

reach:
  extends: .killrate
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    - *store
    - key: killrate-reach
      paths: [.killrate/reach.txt]
      policy: push
  script:
    - killrate reach

nightly:
  extends: .killrate
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - killrate gate --nightly
    - killrate run
