#!/usr/bin/env bash
# Runs every test of the report's page in both browsers, at three widths. Usage: npm run test:browsers
set -euo pipefail
cd "$(dirname "$0")/.."

files=$(grep -lE 'pageTest|openReport' __test__/report-*.test.js)
status=0
for browser in chromium firefox; do
  for width in 390 1000 1440; do
    echo "$browser at $width px"
    # With CI set, a missing browser fails.
    CI=true REPORT_BROWSER=$browser REPORT_WIDTH=$width node --test --test-concurrency=2 --test-reporter=dot $files || status=1
  done
done
exit "$status"
