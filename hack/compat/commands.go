package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// addCommands asks a build of cairn, since the promise is about what --help shows.
func addCommands(found names, root string) error {
	dir, err := os.MkdirTemp("", "compat")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "cairn")
	if _, err := output(root, "go", "build", "-buildvcs=false", "-o", binary, "./cmd/cairn"); err != nil {
		return err
	}
	return addCommand(found, nil, func(words []string) (string, error) {
		return output(dir, binary, slices.Concat(words, []string{"--help"})...)
	})
}

var (
	commandSection = regexp.MustCompile(`(?m)^[A-Za-z ]*Commands:\n(?:  .*\n)+`)
	commandLine    = regexp.MustCompile(`(?m)^  (\S+)`)
	flagSection    = regexp.MustCompile(`(?m)^(?:Global )?Flags:\n(?: .*\n)+`)
	flagLine       = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?`)
)

// addCommand adds a command and those below it. A flag that takes a value ends in "=", and -f/--filename is a shorthand.
func addCommand(found names, words []string, help func(words []string) (string, error)) error {
	text, err := help(words)
	if err != nil {
		return err
	}
	owner := strings.Join(append([]string{"cairn"}, words...), " ")
	for _, match := range matchLines(text, flagSection, flagLine) {
		shorthand, flag, value := match[1], match[2], match[3]
		if shorthand != "" {
			found.add(owner, "flag", shorthand+"/"+flag)
		}
		if value != "" {
			flag += "="
		}
		found.add(owner, "flag", flag)
	}
	for _, match := range matchLines(text, commandSection, commandLine) {
		found.add(owner, "command", match[1])
		if err := addCommand(found, slices.Concat(words, match[1:]), help); err != nil {
			return err
		}
	}
	return nil
}

func matchLines(text string, section, line *regexp.Regexp) [][]string {
	return line.FindAllStringSubmatch(strings.Join(section.FindAllString(text, -1), ""), -1)
}
