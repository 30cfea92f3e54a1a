// Imagebuild packs built binaries into a multi-architecture image. It needs no daemon and no base image.
//
// Usage: imagebuild [flags] ARCH=BINARY...
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

type options struct {
	version, out, push, certificates string
	binaries                         []string
}

func main() {
	var o options
	flag.StringVar(&o.version, "version", "dev", "the image's version label")
	flag.StringVar(&o.out, "out", "dist/image", "the folder for the OCI layout")
	flag.StringVar(&o.push, "push", "", "also push to this REGISTRY/REPOSITORY:TAG, with Docker's saved credentials")
	flag.StringVar(&o.certificates, "ca-certificates", systemCertificates(), "the PEM bundle that the image trusts (also SSL_CERT_FILE)")
	flag.Parse()
	o.binaries = flag.Args()

	if err := run(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "imagebuild:", err)
		os.Exit(1)
	}
}

func run(o options, stdout io.Writer) error {
	index, err := buildIndex(o)
	if err != nil {
		return err
	}
	if err := writeLayout(o.out, o.version, index); err != nil {
		return err
	}
	if o.push != "" {
		// Strict, so that a name without a registry does not go to Docker Hub.
		tag, err := name.NewTag(o.push, name.StrictValidation)
		if err != nil {
			return fmt.Errorf("--push takes REGISTRY/REPOSITORY:TAG: %w", err)
		}
		if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
			return err
		}
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(stdout, digest)
	return err
}

// writeLayout replaces an earlier layout, and no other folder that has files.
func writeLayout(dir, version string, index v1.ImageIndex) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, "oci-layout")); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s holds files and is not an image: choose another --out", dir)
	}
	if err := os.RemoveAll(filepath.Join(dir, "blobs")); err != nil {
		return err
	}
	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	return path.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": version}))
}

func systemCertificates() string {
	usual := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}
	for _, path := range append([]string{os.Getenv("SSL_CERT_FILE")}, usual...) {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}
