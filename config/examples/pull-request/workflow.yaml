name: Cairn plan
# Never pull_request_target, which would give the secret to runs for forks.
"on": pull_request
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      # This is the pull request merged into its base, which is the first parent.
      - uses: actions/checkout@v5
        with: {fetch-depth: 2, persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: stable, cache: false}
      - run: go install github.com/cairn-operator/cairn/cmd/cairn@${{ vars.CAIRN_VERSION }}
      - name: Plan
        shell: bash
        env:
          MANIFESTS: manifests
          NAMESPACE: shop
          CLUSTER: ${{ secrets.CAIRN_PLAN_KUBECONFIG }}
        run: |
          report() { tee -a "$GITHUB_STEP_SUMMARY"; }
          if [ -z "$CLUSTER" ]; then
            echo "Not planned: this run has no credentials, as for a fork. Push the commits to a branch here." | report
            cairn render -f "$MANIFESTS" -n "$NAMESPACE" > /dev/null
            exit 1
          fi

          export KUBECONFIG=$RUNNER_TEMP/kubeconfig
          trap 'rm -f "$KUBECONFIG"' EXIT
          (umask 077 && printenv CLUSTER > "$KUBECONFIG")

          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          base=$RUNNER_TEMP/base/$MANIFESTS
          [ -e "$base" ] || base=/dev/null
          cairn plan --base "$base" -f "$MANIFESTS" -n "$NAMESPACE" -o markdown --fail-on replacements | report
