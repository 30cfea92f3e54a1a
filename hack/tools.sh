#!/usr/bin/env bash
# Fills .tools/bin with pinned builds of the programs that the tests, the demo and the generators run.
#
# Usage: hack/tools.sh [GROUP...]    (every group by default)
set -euo pipefail

ALL_GROUPS="cluster helm helm3 kustomize argocd kubeconform python lint codegen apidiff"
NEVER_FROM_CONDA="kubeconform codegen apidiff"

KUBERNETES=1.34.3
ETCD=3.4.16 # conda-forge's build; without conda, etcd is the one in the envtest bundle
ENVTEST_BUNDLE=1.34.1
SETUP_ENVTEST=0.25.3
HELM=4.2.0
HELM3=3.19.0
KUSTOMIZE=5.8.1
ARGOCD=3.4.3
KUBECONFORM=0.8.0
MOTO=5.1.22
CFN_LINT=1.47.1
GOLANGCI_LINT=2.12.2
CONTROLLER_TOOLS=0.23.0
APIDIFF=0.0.0-20260410095643-746e56fc9e2f # a commit of golang.org/x/exp, which has no releases

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
conda=$(command -v micromamba || command -v mamba || command -v conda || true)

fail() {
	echo "tools: $*" >&2
	exit 1
}

need() {
	command -v "$1" >/dev/null || fail "$1 is needed to get $group. Install it, or install micromamba, mamba or conda."
}

# describe sets what a group provides, and the conda-forge packages that hold it.
describe() {
	case $1 in
	cluster)
		programs="etcd kube-apiserver kube-controller-manager kubectl"
		packages="kubernetes-server=$KUBERNETES kubernetes-client=$KUBERNETES etcd=$ETCD"
		;;
	helm) programs=helm packages="kubernetes-helm=$HELM" ;;
	helm3) programs=helm3 packages="kubernetes-helm=$HELM3" ;;
	kustomize) programs=kustomize packages="kustomize=$KUSTOMIZE" ;;
	argocd) programs=argocd packages="argocd-cli=$ARGOCD" ;;
	kubeconform) programs=kubeconform packages="kubeconform=$KUBECONFORM" ;;
	python) programs="python moto_server cfn-lint" packages="moto=$MOTO cfn-lint=$CFN_LINT" ;;
	lint) programs=golangci-lint packages="golangci-lint=$GOLANGCI_LINT" ;;
	codegen) programs=controller-gen packages="controller-tools=$CONTROLLER_TOOLS" ;;
	apidiff) programs=apidiff packages="apidiff=$APIDIFF" ;;
	*) fail "there is no group '$1'. Choose from: $ALL_GROUPS" ;;
	esac
}

go_install() {
	need go
	GOBIN=$prefix/bin go install "$1"
}

# download PROGRAM URL CHECKSUMS. The checksums are one bare sum, or a line of sum and name for each file.
download() {
	local want got
	need curl
	need sha256sum
	curl -fsSL --retry 3 -o "$prefix/bin/$1" "$2"
	want=$(curl -fsSL --retry 3 "$3" | awk -v file="${2##*/}" 'NF == 1 || $2 == file { print $1 }')
	got=$(sha256sum "$prefix/bin/$1")
	[ "${got%% *}" = "$want" ] || fail "$2 does not match its published checksum."
	chmod +x "$prefix/bin/$1"
}

# Argo CD's module has replace directives, so go install refuses it.
argocd_from_makers() {
	local release=https://github.com/argoproj/argo-cd/releases/download/v$ARGOCD
	need go
	download argocd "$release/argocd-$(go env GOHOSTOS)-$(go env GOHOSTARCH)" "$release/cli_checksums.txt"
}

cluster_from_makers() {
	local bundle program url
	[ "$(uname -s)" = Linux ] || fail "Kubernetes publishes kube-controller-manager for Linux only. Install micromamba, mamba or conda."
	go_install "sigs.k8s.io/controller-runtime/tools/setup-envtest@v$SETUP_ENVTEST"
	bundle=$("$prefix/bin/setup-envtest" use "$ENVTEST_BUNDLE" --bin-dir "$prefix/envtest" -p path)
	cp "$bundle/etcd" "$prefix/bin/etcd"
	chmod -R u+w "$prefix/envtest"
	rm -rf "$prefix/envtest"
	for program in kube-apiserver kube-controller-manager kubectl; do
		url=https://dl.k8s.io/release/v$KUBERNETES/bin/linux/$(go env GOHOSTARCH)/$program
		download "$program" "$url" "$url.sha256"
	done
}

from_makers() {
	mkdir -p "$prefix/bin"
	case $group in
	cluster) cluster_from_makers ;;
	helm) go_install "helm.sh/helm/v4/cmd/helm@v$HELM" ;;
	helm3) go_install "helm.sh/helm/v3/cmd/helm@v$HELM3" ;;
	kustomize) go_install "sigs.k8s.io/kustomize/kustomize/v5@v$KUSTOMIZE" ;;
	argocd) argocd_from_makers ;;
	kubeconform) go_install "github.com/yannh/kubeconform/cmd/kubeconform@v$KUBECONFORM" ;;
	lint) go_install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$GOLANGCI_LINT" ;;
	codegen) go_install "sigs.k8s.io/controller-tools/cmd/controller-gen@v$CONTROLLER_TOOLS" ;;
	apidiff) go_install "golang.org/x/exp/cmd/apidiff@v$APIDIFF" ;;
	python)
		need python3
		python3 -m venv "$prefix"
		"$prefix/bin/python" -m pip install --quiet "moto[server]==$MOTO" "cfn-lint==$CFN_LINT"
		;;
	esac
}

explain_failure() {
	echo "tools: could not get $packages. Most tools come from conda-forge when micromamba, mamba or conda is on PATH." \
		"Otherwise they come from their makers, which needs Go, curl and Python 3 with venv." \
		"Mend the error above and run \`make tools\`." >&2
}

install_group() {
	echo "tools: getting $programs" >&2
	trap explain_failure EXIT
	rm -rf "$prefix"
	if [ -n "$conda" ] && [[ " $NEVER_FROM_CONDA " != *" $group "* ]]; then
		# shellcheck disable=SC2086 # one word for each package
		"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge $packages >&2
	else
		from_makers
	fi
	if [ "$group" = helm3 ]; then
		ln -s helm "$prefix/bin/helm3"
	fi
	if [ "$group" = python ]; then
		"$prefix/bin/python" -W ignore::UserWarning -c 'import boto3, cfnlint.runner, moto.server'
	else
		for program in $programs; do test -x "$prefix/bin/$program"; done
	fi
	touch "$prefix/.complete"
	trap - EXIT
}

# publish renames into place, so that a test that is running never finds a program missing.
publish() {
	local next=$tools/bin/.$1.$$
	# A link would lead Python out of its virtual environment, and conda-forge's cfn-lint launcher is broken.
	case $1 in
	python) launcher "$next" "" ;;
	moto_server) launcher "$next" "-m moto.server" ;;
	cfn-lint)
		local start='import sys; from cfnlint.runner import main; sys.argv[0] = "cfn-lint"; sys.exit(main())'
		launcher "$next" "-W ignore::UserWarning -c '$start'"
		;;
	*) ln -s "$prefix/bin/$1" "$next" ;;
	esac
	mv -f "$next" "$tools/bin/$1"
}

launcher() {
	printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$prefix/bin/python" "$2" >"$1"
	chmod +x "$1"
}

mkdir -p "$tools/bin" "$tools/env"
if command -v flock >/dev/null; then
	exec 9>"$tools/lock"
	flock 9
fi

for group in ${*:-$ALL_GROUPS}; do
	describe "$group"
	# Environments cannot be moved, so the checkout's path is part of the name, as the versions are.
	prefix=$tools/env/$group-$(echo "$tools $packages" | cksum | cut -d' ' -f1)
	[ -e "$prefix/.complete" ] || install_group
	for program in $programs; do
		publish "$program"
	done
done
