name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      # The tests start a SLURM of their own, and root does not own the checkout.
      - run: sudo git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: sudo .ci/run
