#!/usr/bin/env bash
# Finds every fuzz target, and runs each in turn for the time given, such as 5m. A failing input is left in the package's
# testdata/fuzz, where it stays a test.
set -euo pipefail
cd "$(dirname "$0")/.."
failed=0
while IFS=: read -r file declaration; do
  echo "== $(dirname "$file") ${declaration#func }"
  go test "./$(dirname "$file")" -run '^$' -fuzz "^${declaration#func }\$" -fuzztime "$1" -fuzzminimizetime 2s </dev/null || failed=1
done < <(git grep --untracked -oE '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go')
exit $failed
