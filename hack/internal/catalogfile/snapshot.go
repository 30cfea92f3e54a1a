package catalogfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// ReleasedPath is the snapshot of the last release's catalog, from the top of the checkout.
// No release drops anything from the catalog, so one snapshot stands for them all.
const ReleasedPath = "hack/releases/catalog.txt.gz"

// ReadText joins the files in a folder such as api/catalog/data into the text that Parse takes.
func ReadText(dataDir string) (string, error) {
	services, err := filepath.Glob(filepath.Join(dataDir, "services", "*.txt"))
	if err != nil {
		return "", err
	}
	var text []byte
	for _, path := range append([]string{filepath.Join(dataDir, "index.txt")}, services...) {
		content, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		text = append(text, content...)
	}
	return string(text), nil
}

// WriteSnapshot saves the text of a whole catalog in one gzip file.
func WriteSnapshot(path, text string) error {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	if _, err := io.WriteString(writer, text); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, compressed.Bytes(), 0o644)
}

// ReadSnapshot returns the types that WriteSnapshot saved.
func ReadSnapshot(path string) ([]*Type, error) {
	compressed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	types, err := Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return types, nil
}
