package main

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// The user is a number because the kubelet cannot check runAsNonRoot against a name.
const user = "65532:65532"

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

func buildIndex(o options) (v1.ImageIndex, error) {
	if len(o.binaries) == 0 {
		return nil, errors.New("give at least one ARCH=BINARY")
	}
	certificates, err := os.ReadFile(o.certificates)
	if err != nil || !x509.NewCertPool().AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("no CA certificates in %q: set --ca-certificates to a PEM bundle", o.certificates)
	}
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, argument := range o.binaries {
		arch, path, _ := strings.Cut(argument, "=")
		binary, err := readBinary(arch, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", argument, err)
		}
		image, err := buildImage(arch, o.version, binary, certificates)
		if err != nil {
			return nil, err
		}
		platform := &v1.Platform{OS: "linux", Architecture: arch}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return index, nil
}

// readBinary refuses a binary that could not start in the image.
func readBinary(arch, path string) ([]byte, error) {
	machine, ok := machines[arch]
	if !ok {
		return nil, errors.New("write amd64=BINARY or arm64=BINARY")
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(binary))
	if err != nil || file.Machine != machine {
		return nil, fmt.Errorf("not a binary for linux/%s", arch)
	}
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, errors.New("the image has no C library: build with CGO_ENABLED=0")
	}
	return binary, nil
}

func buildImage(arch, version string, binary, certificates []byte) (v1.Image, error) {
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       user,
			Entrypoint: []string{"/cairn"},
			Labels: map[string]string{
				"org.opencontainers.image.title":    "cairn",
				"org.opencontainers.image.version":  version,
				"org.opencontainers.image.licenses": "Apache-2.0",
			},
		},
	})
	if err != nil {
		return nil, err
	}
	layer, err := buildLayer(binary, certificates)
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

// buildLayer writes no times or owners, so the same inputs give the same digest.
func buildLayer(binary, certificates []byte) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, file := range []struct {
		name    string
		mode    int64
		content []byte
	}{
		{"cairn", 0o755, binary},
		{"etc/", 0o755, nil},
		{"etc/ssl/", 0o755, nil},
		{"etc/ssl/certs/", 0o755, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, certificates},
	} {
		if err := writer.WriteHeader(&tar.Header{Name: file.name, Mode: file.mode, Size: int64(len(file.content))}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(file.content); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}
