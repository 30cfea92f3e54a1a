VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
CLOUD ?= simulator
FUZZTIME ?= 5m
SEEDS ?= 1,2,3,4,5
CLUSTERS ?= 3
SEED ?= 1
MISTAKES ?= 600
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

GET_TOOLS := hack/tools.sh
CLUSTER_TOOLS := cluster helm
CLOUD_TOOLS := $(if $(filter moto,$(CLOUD)),python)

.DEFAULT_GOAL := help
.PHONY: help tools build demo sandbox test race lint generate verify compat release-baseline bench fuzz soak crosscheck all-kinds e2e-aws dist image

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-17s %s\n", $$1, $$2 }' Makefile

tools: ## Get every pinned tool into .tools/bin
	@$(GET_TOOLS)

build: ## Build bin/cairn, and bin/kubectl-cairn as a link to it
	go build -ldflags "-X main.version=$(VERSION)" -o bin/cairn ./cmd/cairn
	@ln -sf cairn bin/kubectl-cairn

demo: ## Apply a sample to a local cluster with a simulated AWS (CLOUD=moto for moto)
	@$(GET_TOOLS) $(CLUSTER_TOOLS) $(CLOUD_TOOLS)
	@go run ./e2e/cmd/demo --cloud $(CLOUD)

sandbox: ## Like demo, but keep running until Ctrl-C
	@$(GET_TOOLS) $(CLUSTER_TOOLS) $(CLOUD_TOOLS)
	@go run ./e2e/cmd/demo --cloud $(CLOUD) --keep

test: ## Run every test
	@$(GET_TOOLS) $(CLUSTER_TOOLS) helm3 kustomize argocd kubeconform python apidiff
	go test -timeout 40m ./...

race: ## Run the concurrent packages under the race detector
	@$(GET_TOOLS) $(CLUSTER_TOOLS) python
	go test -race -vet=off -timeout 20m ./cfn/... ./reconciler/... ./e2e/chaos/...

lint: ## Run golangci-lint on code and tests
	@$(GET_TOOLS) lint
	.tools/bin/golangci-lint run ./...
	cd e2e/cmd/fluxsync && $(CURDIR)/.tools/bin/golangci-lint run ./...

generate: ## Rebuild the generated files from their pinned sources
	@$(GET_TOOLS) codegen python helm
	hack/generate.sh

verify: ## Fail if a generated file is out of date
	@$(GET_TOOLS) codegen python helm
	hack/verify.sh

compat: ## Fail if anything that a release gave its users has gone or changed
	@$(GET_TOOLS) apidiff
	go run ./hack/compat

release-baseline: ## Add the checkout, as RELEASE=NAME, to compat and to the upgrade test
	$(if $(RELEASE),,$(error Name the release: make release-baseline RELEASE=NAME))
	@$(GET_TOOLS) $(CLUSTER_TOOLS) apidiff
	go run ./hack/compat
	go run ./e2e/cmd/recordstate --release $(RELEASE)
	go run ./hack/compat -record $(RELEASE)

bench: ## Measure AWS calls, CPU and memory at scale (ARGS=--help)
	@$(GET_TOOLS) $(CLUSTER_TOOLS) python
	go run ./e2e/cmd/bench $(ARGS)

fuzz: ## Run every fuzz target, each for FUZZTIME
	hack/fuzz.sh $(FUZZTIME)

soak: ## Run 10,000 random operations with faults for each of five seeds (SEEDS=3 ROUND=7 repeats one round)
	@$(GET_TOOLS) $(CLUSTER_TOOLS)
	CAIRN_SEED=$(SEEDS) CAIRN_SOAK_OPERATIONS=10000 go test ./e2e/chaos -count 1 -timeout 3h -parallel $(CLUSTERS) -v \
		-run 'TestRandomOperations/round=$(or $(ROUND),.*)$$'

crosscheck: ## Compare cairn render with cfn-lint on spoilt samples (SEED, MISTAKES), and on a folder of TEMPLATES
	@$(GET_TOOLS) python
	CAIRN_SEED=$(SEED) CAIRN_MISTAKES=$(MISTAKES) CAIRN_TEMPLATES=$(abspath $(TEMPLATES)) \
		go test ./cmd/cairn/internal/crosscheck -count 1 -timeout 1h -v

all-kinds: ## Install the CRD of every kind in a real API server
	@$(GET_TOOLS) $(CLUSTER_TOOLS)
	CAIRN_ALL_KINDS=1 go test ./e2e -run TestKindsInstall -timeout 1h

e2e-aws: ## Run the lifecycle suite on a real AWS account (ARGS=--help)
	@$(GET_TOOLS) $(CLUSTER_TOOLS)
	go run ./e2e/cmd/awscheck $(ARGS)

dist: ## Build the binaries for PLATFORMS, with checksums, in dist/
	hack/dist.sh $(VERSION) $(PLATFORMS)

image: ## Build the amd64 and arm64 image in dist/image (PUSH=REPOSITORY:TAG to push it)
	hack/dist.sh $(VERSION) linux/amd64 linux/arm64
	go run ./hack/imagebuild --version $(VERSION) --out dist/image $(if $(PUSH),--push $(PUSH)) \
		amd64=dist/cairn-linux-amd64 arm64=dist/cairn-linux-arm64
