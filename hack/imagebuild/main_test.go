package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// standIn is an ELF file with one empty segment.
func standIn(t *testing.T, arch string, segment elf.ProgType) []byte {
	var file bytes.Buffer
	require.NoError(t, binary.Write(&file, binary.LittleEndian, struct {
		elf.Header64
		elf.Prog64
	}{
		elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Machine: uint16(machines[arch]),
			Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1,
		},
		elf.Prog64{Type: uint32(segment)},
	}))
	return file.Bytes()
}

func validOptions(t *testing.T) options {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	return options{
		version:      "v1.2.3",
		out:          filepath.Join(t.TempDir(), "image"),
		certificates: writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		binaries: []string{
			"amd64=" + writeFile(t, standIn(t, "amd64", elf.PT_LOAD)),
			"arm64=" + writeFile(t, standIn(t, "arm64", elf.PT_LOAD)),
		},
	}
}

func build(t *testing.T, o options) v1.Hash {
	var out strings.Builder
	require.NoError(t, run(o, &out))
	digest, err := v1.NewHash(strings.TrimSpace(out.String()))
	require.NoError(t, err)
	return digest
}

func filesOf(t *testing.T, image v1.Image) map[string][]byte {
	files := map[string][]byte{}
	reader := tar.NewReader(mutate.Extract(image))
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		require.NoError(t, err)
		files[header.Name], err = io.ReadAll(reader)
		require.NoError(t, err)
	}
}

func TestLayoutHoldsANonRootImageForEachArchitecture(t *testing.T) {
	o := validOptions(t)
	digest := build(t, o)
	assert.Equal(t, digest, build(t, o), "a second build gives the same image")

	top, err := layout.ImageIndexFromPath(o.out)
	require.NoError(t, err)
	index, err := top.ImageIndex(digest)
	require.NoError(t, err)
	require.NoError(t, validate.Index(index))
	manifest, err := index.IndexManifest()
	require.NoError(t, err)
	require.Len(t, manifest.Manifests, 2)

	for i, arch := range []string{"amd64", "arm64"} {
		assert.Equal(t, "linux/"+arch, manifest.Manifests[i].Platform.String())
		image, err := index.Image(manifest.Manifests[i].Digest)
		require.NoError(t, err)
		config, err := image.ConfigFile()
		require.NoError(t, err)
		assert.Equal(t, "65532:65532", config.Config.User)
		assert.Equal(t, []string{"/cairn"}, config.Config.Entrypoint)
		files := filesOf(t, image)
		assert.Equal(t, standIn(t, arch, elf.PT_LOAD), files["cairn"])
		assert.Contains(t, string(files["etc/ssl/certs/ca-certificates.crt"]), "BEGIN CERTIFICATE")
	}
}

func TestPushSendsTheSameImage(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	o := validOptions(t)
	o.push = server.Listener.Addr().String() + "/cairn:v1.2.3"
	digest := build(t, o)

	tag, err := name.NewTag(o.push)
	require.NoError(t, err)
	pushed, err := remote.Head(tag)
	require.NoError(t, err)
	assert.Equal(t, digest, pushed.Digest)
}

func TestInputThatWouldNotRunIsRefused(t *testing.T) {
	for want, change := range map[string]func(*options){
		"at least one":       func(o *options) { o.binaries = nil },
		"write amd64=BINARY": func(o *options) { o.binaries = []string{"cairn"} },
		"for linux/arm64":    func(o *options) { o.binaries = []string{"arm64=" + writeFile(t, standIn(t, "amd64", elf.PT_LOAD))} },
		"CGO_ENABLED=0":      func(o *options) { o.binaries = []string{"amd64=" + writeFile(t, standIn(t, "amd64", elf.PT_INTERP))} },
		"no CA certificates": func(o *options) { o.certificates = writeFile(t, []byte("text")) },
		"is not an image":    func(o *options) { o.out = filepath.Dir(writeFile(t, nil)) },
	} {
		o := validOptions(t)
		change(&o)
		assert.ErrorContains(t, run(o, io.Discard), want)
	}
}
