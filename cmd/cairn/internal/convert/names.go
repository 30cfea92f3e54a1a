package convert

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/source"
)

func capitalize(word string) string {
	if word == "" || word[0] < 'a' || word[0] > 'z' {
		return word
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// The lengths leave room for the kind that may be made from a template's name, and for the names of an object's targets.
const maxTemplateName, maxStem, maxObjectName, digestLength = 40, 24, 150, 8

// nameTemplate returns the name that everything made from a template starts with. Unless the user has chosen one, it ends
// in a digest: many files are called template.yaml, and applying one's output over another's would delete resources.
func (c *conversion) nameTemplate(file string, template *source.Template) (string, error) {
	if c.templates++; c.Name != "" {
		if c.templates > 1 {
			return "", fmt.Errorf("%s: --name is for one template, and this is a second; convert each by itself", file)
		}
		c.advise("applying the output overwrites any Blueprint in the cluster, and any object in the namespace, that has one of its names; " +
			"check with `kubectl diff`")
		return c.Name, nil
	}
	content, err := json.Marshal(template.Document)
	if err != nil {
		return "", manifest.Locate(file, err)
	}
	c.advise("the names hold a digest of the template, so an edited template gives other names, and other resources; " +
		"edit the output from now on, or pass --name to keep one name, or to use a template twice in a namespace")
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	if stem = strings.TrimLeft(manifest.Kebab(stem), "0123456789-"); stem == "" || file == manifest.StdinName {
		stem = "converted"
	}
	return withDigest(stem, maxStem, string(content)), nil
}

// objectName names the object for one resource of a template.
func objectName(template, logicalID string) string {
	name := template + "-" + manifest.Kebab(setHashesApart(logicalID))
	if len(name) > maxObjectName {
		return withDigest(name, maxObjectName-digestLength-1, logicalID)
	}
	return name
}

func withDigest(name string, maxLength int, content string) string {
	return strings.TrimRight(name[:min(len(name), maxLength)], "-") + "-" + stored.Digest(content)[:digestLength]
}
