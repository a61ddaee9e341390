# Save as .gitlab-ci.yml, or include it there.
.killrate:
  image: python:3.12-bookworm
  variables:
    GIT_DEPTH: "0" # --since needs the history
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
    - pip install "${KILLRATE_SOURCE:?set the CI/CD variable KILLRATE_SOURCE to a release wheel}"
    - pip install -e . pytest

gate:
  extends: .killrate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - killrate gate --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - killrate admit --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --code-quality quality.json > admit.md
  artifacts:
    expose_as: New tests
    paths: [admit.md]
    reports:
      codequality: quality.json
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
    - killrate run --code-quality quality.json
  artifacts:
    reports:
      codequality: quality.json
