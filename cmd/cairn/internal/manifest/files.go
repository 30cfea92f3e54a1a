package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/limits"
)

// StdinName is the name that standard input has in documents and errors.
const StdinName = "<stdin>"

// File is an input, decoded to UTF-8.
type File struct {
	Name string
	Text []byte
}

// ReadFiles reads files, folders and "-" (standard input), each at most once.
// In a folder it reads the .yaml, .yml and .json files at any depth, in order
// of name, and passes over hidden files and folders.
func ReadFiles(paths []string, stdin io.Reader) ([]File, error) {
	var files []File
	seen := map[string]bool{}
	total := 0
	for _, path := range paths {
		names, err := fileNames(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if seen[filepath.Clean(name)] {
				continue
			}
			seen[filepath.Clean(name)] = true
			file, err := readFile(name, stdin)
			if err != nil {
				return nil, err
			}
			total += len(file.Text)
			if total > limits.InputBytes {
				return nil, fmt.Errorf("%s: the input is larger than %d MiB in all; pass fewer files", file.Name, limits.InputBytes>>20)
			}
			files = append(files, file)
		}
	}
	return files, nil
}

func fileNames(path string) ([]string, error) {
	if path == "-" {
		return []string{path}, nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var names []string
	// Unlike filepath.WalkDir, this enters path when it is a link to a folder.
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
			names = append(names, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s: the folder has no .yaml, .yml or .json file", path)
	}
	return names, err
}

func readFile(name string, stdin io.Reader) (File, error) {
	if name == "-" {
		return readAll(StdinName, stdin)
	}
	f, err := os.Open(name)
	if err != nil {
		return File{}, err
	}
	file, err := readAll(name, f)
	return file, errors.Join(err, f.Close())
}

func readAll(name string, r io.Reader) (File, error) {
	data, err := readUpTo(r, limits.FileBytes+1)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > limits.FileBytes {
		return File{}, fmt.Errorf("%s: larger than %d MiB; split it into several files", name, limits.FileBytes>>20)
	}
	text, err := DecodeText(data)
	if err != nil {
		return File{}, Locate(name, err)
	}
	return File{Name: name, Text: text}, nil
}

// readUpTo reads a file of known size into one buffer, where io.ReadAll would hold it twice.
func readUpTo(r io.Reader, limit int64) ([]byte, error) {
	if f, isFile := r.(*os.File); isFile {
		if info, err := f.Stat(); err == nil && info.Size() > 0 {
			buffer := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
			_, err := buffer.ReadFrom(io.LimitReader(f, limit))
			return buffer.Bytes(), err
		}
	}
	return io.ReadAll(io.LimitReader(r, limit))
}
