name: CI
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Let bubblewrap make its namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  review:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Let bubblewrap make its namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: src/packages.sh build test
      - uses: ./.github/actions/review
        with:
          options: |
            --check=tests/run
            --check-timeout=30m
