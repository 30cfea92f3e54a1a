version: "2"

run:
  tests: true
  relative-path-mode: gomod

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, lll, misspell, revive]
  exclusions:
    rules:
      # A marker cannot be wrapped, and wrapping a field's comment changes its description in the CRD.
      # The path has no anchor: a result that was cached in another checkout keeps that one's.
      - {linters: [lll], source: '^\s*// \+kubebuilder:'}
      - {linters: [lll], path: api/v1alpha1/, source: '^\t// '}
  settings:
    lll:
      line-length: 140
      tab-width: 1
    depguard:
      rules:
        api:
          list-mode: lax
          files:
            - "${base-path}/api/**"
          allow:
            - github.com/cairn-operator/cairn/api
          deny:
            - {pkg: github.com/cairn-operator/cairn/, desc: "api imports nothing else of ours"}
        limits:
          list-mode: strict
          files: ["${base-path}/internal/limits/**"]
          allow: [$gostd]
        stored:
          list-mode: lax
          files:
            - "${base-path}/internal/stored/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/api
          deny:
            - {pkg: github.com/cairn-operator/cairn/, desc: "stored imports only api"}
            - {pkg: k8s.io/client-go, desc: stored does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: stored does no I/O}
            - {pkg: github.com/aws/aws-sdk-go-v2, desc: stored does no I/O}
        services:
          list-mode: lax
          files:
            - "${base-path}/internal/services/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/api
            - github.com/cairn-operator/cairn/internal/stored
          deny:
            - {pkg: github.com/cairn-operator/cairn/, desc: "services imports only api and stored"}
            - {pkg: k8s.io/client-go, desc: services does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: services does no I/O}
            - {pkg: github.com/aws/aws-sdk-go-v2, desc: services does no I/O}
        lint:
          list-mode: lax
          files:
            - "${base-path}/internal/lint/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/api
            - github.com/cairn-operator/cairn/internal/limits
            - github.com/cairn-operator/cairn/internal/services
            - github.com/cairn-operator/cairn/internal/lint
          deny:
            - {pkg: github.com/cairn-operator/cairn/, desc: "lint imports only api, limits and services"}
            - {pkg: k8s.io/client-go, desc: lint does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: lint does no I/O}
            - {pkg: github.com/aws/aws-sdk-go-v2, desc: lint does no I/O}
        live:
          list-mode: lax
          files:
            - "${base-path}/internal/live/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/api
            - github.com/cairn-operator/cairn/internal/diff
            - github.com/cairn-operator/cairn/internal/services
            - github.com/cairn-operator/cairn/internal/stored
          deny:
            - {pkg: github.com/cairn-operator/cairn/, desc: "live imports only api, diff, services and stored"}
            - {pkg: k8s.io/client-go, desc: live does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: live does no I/O}
            - {pkg: github.com/aws/aws-sdk-go-v2, desc: live does no I/O}
        templates:
          list-mode: lax
          files:
            - "${base-path}/templates/**"
          allow:
            - github.com/cairn-operator/cairn/api
            - github.com/cairn-operator/cairn/templates
            - github.com/cairn-operator/cairn/internal/limits
            - github.com/cairn-operator/cairn/internal/stored
            - github.com/cairn-operator/cairn/internal/services
            - github.com/cairn-operator/cairn/internal/diff
            - github.com/cairn-operator/cairn/internal/kustomize
            - github.com/cairn-operator/cairn/internal/lint
            - github.com/cairn-operator/cairn/internal/live
            - github.com/cairn-operator/cairn/internal/testtool
          deny:
            - {pkg: github.com/cairn-operator/cairn/, desc: "templates imports only api, diff, kustomize, limits, lint, live, stored and services"}
            - {pkg: k8s.io/client-go, desc: templates does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: templates does no I/O}
            - {pkg: github.com/aws/aws-sdk-go-v2, desc: templates does no I/O}
        # The rooms of templates, the lowest first. compile may import them all.
        rooms-of-values:
          list-mode: lax
          files:
            - "${base-path}/templates/internal/expr/**"
            - "${base-path}/templates/internal/problem/**"
            - "!$test"
          deny:
            - {pkg: github.com/cairn-operator/cairn/templates/internal, desc: "expr and problem import no other room"}
        rooms-of-the-draft:
          list-mode: lax
          files:
            - "${base-path}/templates/internal/scope/**"
            - "${base-path}/templates/internal/params/**"
            - "${base-path}/templates/internal/draft/**"
            - "${base-path}/templates/internal/shape/**"
            - "${base-path}/templates/internal/evaluate/**"
            - "${base-path}/templates/internal/redact/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/templates/internal/expr
            - github.com/cairn-operator/cairn/templates/internal/problem
            - github.com/cairn-operator/cairn/templates/internal/scope
            - github.com/cairn-operator/cairn/templates/internal/params
            - github.com/cairn-operator/cairn/templates/internal/draft
          deny:
            - {pkg: github.com/cairn-operator/cairn/templates/internal, desc: "the rooms around the draft know no rule that is built on it"}
        rooms-of-one-resource:
          list-mode: lax
          files:
            - "${base-path}/templates/internal/outputs/**"
            - "${base-path}/templates/internal/protect/**"
            - "${base-path}/templates/internal/adopt/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/templates/internal/expr
            - github.com/cairn-operator/cairn/templates/internal/problem
            - github.com/cairn-operator/cairn/templates/internal/scope
            - github.com/cairn-operator/cairn/templates/internal/params
            - github.com/cairn-operator/cairn/templates/internal/draft
            - github.com/cairn-operator/cairn/templates/internal/evaluate
          deny:
            - {pkg: github.com/cairn-operator/cairn/templates/internal, desc: "this room imports only those below it"}
        rooms-of-one-object:
          list-mode: lax
          files:
            - "${base-path}/templates/internal/raw/**"
            - "${base-path}/templates/internal/publication/**"
            - "${base-path}/templates/internal/compare/**"
            - "${base-path}/templates/internal/passwords/**"
            - "${base-path}/templates/internal/warn/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/templates/internal/expr
            - github.com/cairn-operator/cairn/templates/internal/problem
            - github.com/cairn-operator/cairn/templates/internal/scope
            - github.com/cairn-operator/cairn/templates/internal/params
            - github.com/cairn-operator/cairn/templates/internal/draft
            - github.com/cairn-operator/cairn/templates/internal/shape
            - github.com/cairn-operator/cairn/templates/internal/evaluate
            - github.com/cairn-operator/cairn/templates/internal/redact
            - github.com/cairn-operator/cairn/templates/internal/outputs
            - github.com/cairn-operator/cairn/templates/internal/protect
          deny:
            - {pkg: github.com/cairn-operator/cairn/templates/internal, desc: "this room imports only those below it"}
        rooms-of-access:
          list-mode: lax
          files:
            - "${base-path}/templates/internal/access/**"
            - "${base-path}/templates/internal/neighbours/**"
            - "${base-path}/templates/internal/observe/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/templates/internal/expr
            - github.com/cairn-operator/cairn/templates/internal/problem
            - github.com/cairn-operator/cairn/templates/internal/scope
            - github.com/cairn-operator/cairn/templates/internal/params
            - github.com/cairn-operator/cairn/templates/internal/draft
            - github.com/cairn-operator/cairn/templates/internal/evaluate
            - github.com/cairn-operator/cairn/templates/internal/outputs
            - github.com/cairn-operator/cairn/templates/internal/publication
            - github.com/cairn-operator/cairn/templates/internal/access
          deny:
            - {pkg: github.com/cairn-operator/cairn/templates/internal, desc: "this room imports only those below it"}
        room-of-imports:
          list-mode: lax
          files:
            - "${base-path}/templates/internal/imported/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/templates/internal/expr
            - github.com/cairn-operator/cairn/templates/internal/problem
            - github.com/cairn-operator/cairn/templates/internal/scope
            - github.com/cairn-operator/cairn/templates/internal/draft
            - github.com/cairn-operator/cairn/templates/internal/evaluate
            - github.com/cairn-operator/cairn/templates/internal/adopt
            - github.com/cairn-operator/cairn/templates/internal/compare
          deny:
            - {pkg: github.com/cairn-operator/cairn/templates/internal, desc: "this room imports only those below it"}
        resolve:
          list-mode: lax
          files:
            - "${base-path}/internal/resolve/**"
            - "!$test"
          allow:
            - github.com/cairn-operator/cairn/api
            - github.com/cairn-operator/cairn/templates
            - github.com/cairn-operator/cairn/internal/limits
            - github.com/cairn-operator/cairn/internal/printable
            - github.com/cairn-operator/cairn/internal/wire$
            - github.com/cairn-operator/cairn/internal/stored
            - github.com/cairn-operator/cairn/internal/services
            - github.com/cairn-operator/cairn/internal/resolve
          deny:
            - {pkg: github.com/cairn-operator/cairn/, desc: "resolve imports only api, templates, limits, printable, wire, stored and services"}
            - {pkg: k8s.io/client-go, desc: resolve does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: resolve does no I/O}
            - {pkg: github.com/aws/aws-sdk-go-v2, desc: resolve does no I/O}
        cfn:
          list-mode: lax
          files: ["${base-path}/cfn/**"]
          deny:
            - {pkg: github.com/cairn-operator/cairn/api, desc: cfn imports nothing else of ours}
            - {pkg: github.com/cairn-operator/cairn/templates, desc: cfn imports nothing else of ours}
            - {pkg: github.com/cairn-operator/cairn/reconciler, desc: cfn imports nothing else of ours}
            - {pkg: github.com/cairn-operator/cairn/cmd, desc: cfn imports nothing else of ours}
            - {pkg: github.com/cairn-operator/cairn/e2e, desc: cfn imports nothing else of ours}
            - {pkg: github.com/cairn-operator/cairn/config, desc: cfn imports nothing else of ours}
            - {pkg: github.com/cairn-operator/cairn/internal/stored, desc: cfn imports nothing else of ours}
            - {pkg: github.com/cairn-operator/cairn/internal/services, desc: cfn imports nothing else of ours}
            - {pkg: github.com/cairn-operator/cairn/internal/resolve, desc: cfn imports nothing else of ours}
            - {pkg: k8s.io/api, desc: cfn knows no Kubernetes}
            - {pkg: k8s.io/client-go, desc: cfn knows no Kubernetes}
            - {pkg: sigs.k8s.io/controller-runtime, desc: cfn knows no Kubernetes}
        reconciler:
          list-mode: lax
          files: ["${base-path}/reconciler/**"]
          deny:
            - {pkg: github.com/cairn-operator/cairn/cmd, desc: only cmd and e2e may import this}
            - {pkg: github.com/cairn-operator/cairn/e2e, desc: only cmd and e2e may import this}
            - {pkg: github.com/cairn-operator/cairn/config, desc: only cmd and e2e may import this}
        shipped:
          list-mode: lax
          files:
            - "${base-path}/api/**"
            - "${base-path}/templates/**"
            - "${base-path}/cfn/**"
            - "${base-path}/reconciler/**"
            - "${base-path}/internal/approval/**"
            - "${base-path}/internal/diff/**"
            - "${base-path}/internal/guards/**"
            - "${base-path}/internal/limits/**"
            - "${base-path}/internal/lint/**"
            - "${base-path}/internal/stored/**"
            - "${base-path}/internal/services/**"
            - "${base-path}/internal/resolve/*.go"
            - "${base-path}/cmd/cairn/**"
            - "!${base-path}/cfn/cfntest/**"
            - "!$test"
          deny:
            - {pkg: github.com/cairn-operator/cairn/cfn/cfntest, desc: the simulator is never linked into cairn}
            - {pkg: github.com/cairn-operator/cairn/internal/simtypes, desc: the simulator is never linked into cairn}
            - {pkg: github.com/cairn-operator/cairn/internal/testtool, desc: test support is never linked into cairn}
            - {pkg: github.com/cairn-operator/cairn/internal/worst, desc: test support is never linked into cairn}
            - {pkg: github.com/cairn-operator/cairn/templates/internal/fixture, desc: test support is never linked into cairn}
            - {pkg: github.com/cairn-operator/cairn/e2e, desc: test support is never linked into cairn}
            - {pkg: github.com/cairn-operator/cairn/reconciler/internal/kubetest, desc: test support is never linked into cairn}
            - {pkg: github.com/cairn-operator/cairn/reconciler/internal/report/reporttest, desc: test support is never linked into cairn}
            - {pkg: github.com/cairn-operator/cairn/internal/resolve/resolvetest, desc: test support is never linked into cairn}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
