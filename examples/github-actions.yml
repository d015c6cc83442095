# Fails a pull request whose tests do over 5% more work than main's, and comments with the reason.
# Save it as .github/workflows/performance.yml, in a project that has cpuprof-native among its devDependencies.
name: Performance

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  pull-requests: write

env:
  # The reporter for node:test reads the CPUPROF_ variables. For another runner, pass them on in its configuration:
  #   { steps: true, baseline: process.env.CPUPROF_BASELINE, maxGrowth: Number(process.env.CPUPROF_MAX_GROWTH) || undefined }
  TEST: node --test --import cpuprof-native/node-test/hooks --test-reporter cpuprof-native/node-test
  # Steps are the same on every machine. Times from two hosted runners are not.
  CPUPROF_STEPS: "true"

jobs:
  keep-baseline:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: $TEST
      - run: mkdir .baseline && mv cpuprof/results.json .baseline
      - uses: actions/cache/save@v5
        with:
          path: .baseline
          key: cpuprof-${{ github.sha }}

  guard:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      # This is the pull request merged into main, so its first parent is the commit to compare with.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - id: base
        run: echo "commit=$(git rev-parse HEAD^1)" >>"$GITHUB_OUTPUT"
      - id: kept
        uses: actions/cache/restore@v5
        with:
          path: .baseline
          key: cpuprof-${{ steps.base.outputs.commit }}

      # The first run has no baseline, and GitHub drops one that is unused for a week.
      - name: Record the baseline if none is kept
        if: steps.kept.outputs.cache-hit != 'true'
        run: |
          git checkout --quiet HEAD^1
          if grep -q '"cpuprof-native"' package.json; then
            npm ci
            $TEST || echo '::warning::Tests fail on main'
            mkdir .baseline
            mv cpuprof/results.json .baseline
          else
            echo '::warning::Nothing is compared, since main does not have cpuprof-native yet'
          fi
          git checkout --quiet --force "$GITHUB_SHA"

      - run: npm ci
      - name: Test against the baseline
        run: |
          if [ -d .baseline ]; then export CPUPROF_BASELINE=.baseline/results.json CPUPROF_MAX_GROWTH=1.05; fi
          $TEST

      - name: Post the comparison
        if: ${{ !cancelled() && hashFiles('.baseline/results.json') && hashFiles('cpuprof/results.json') }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        # Status 1 is a regression, which the step above has judged. A fork's token may not comment.
        run: |
          npx cpuprof compare --base .baseline/results.json --head cpuprof/results.json --markdown >comment.md || [ $? = 1 ]
          cat comment.md >>"$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --body-file comment.md --edit-last --create-if-none ||
            echo '::notice::The comparison is in the summary of this run'
