package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/source/syntax"
)

// object is an exported Kubernetes object.
type object struct {
	objectName
	owner   services.Owner
	content map[string]any
}

type objectName struct{ group, kind, namespace, name string }

// owners are keyed by an API group, less its first word.
var owners = map[string]services.Owner{
	"services.k8s.aws":  services.ACK,
	"aws.upbound.io":    services.Upbound,
	"aws.m.upbound.io":  services.Upbound,
	"aws.crossplane.io": services.Contrib,
}

const whatIsRead = "--from reads Terraform's state as JSON, or ACK or Crossplane objects from `kubectl get -o yaml`"

func readObjects(text []byte) ([]*entry, error) {
	if len(text) > limits.FileBytes {
		return nil, fmt.Errorf("exported objects are larger than the limit of %d MiB; export a kind or a namespace at a time",
			limits.FileBytes>>20)
	}
	documents, err := manifest.ParseUnlocated(manifest.File{Text: text})
	if err != nil {
		return nil, withoutQuotes(err)
	}
	objects := make([]*object, len(documents))
	byName := map[objectName]*object{}
	for i, d := range documents {
		if objects[i], err = newObject(d); err != nil {
			return nil, err
		}
		if objects[i].owner != "" {
			byName[objects[i].objectName] = objects[i]
		}
	}
	if len(byName) == 0 && len(documents) > 0 {
		return nil, errors.New("no object here stands for an AWS resource; " + whatIsRead)
	}
	entries := make([]*entry, len(objects))
	for i, o := range objects {
		entries[i] = o.entry(byName)
	}
	return entries, nil
}

var quotation = regexp.MustCompile("(?s)[\"'`].*\\w.*[\"'`]")

// withoutQuotes drops what the parser quotes from the text: a password that starts with * is an unknown anchor to it.
func withoutQuotes(err error) error {
	var fault *syntax.Error
	if !errors.As(err, &fault) {
		return errors.New("this cannot be read; " + whatIsRead)
	}
	message := fault.Message
	if !strings.Contains(message, "cannot start any token") {
		message = quotation.ReplaceAllString(message, "(not shown)")
	}
	return &syntax.Error{Line: fault.Line, Column: fault.Column, Message: message + "; " + whatIsRead}
}

const badName = "this object's kind, name or namespace is missing, or not one that a cluster stores; export it again"

var nameForm = regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9.-]{0,252})?$`)

func newObject(d manifest.Document) (*object, error) {
	o := &object{objectName: objectName{groupOf(d.APIVersion), d.Kind, d.Namespace, d.Name}}
	_, rest, _ := strings.Cut(o.group, ".")
	o.owner = owners[rest]
	if !isPlain(o.address()) || o.owner != "" && !o.isValid() {
		return nil, &syntax.Error{Line: d.Line, Column: 1, Message: badName}
	}
	if o.owner == "" {
		return o, nil
	}
	if json.Unmarshal(d.JSON, &o.content) != nil {
		return nil, &syntax.Error{Line: d.Line, Column: 1, Message: "this object has a number that is out of range; export it again"}
	}
	return o, nil
}

func groupOf(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); found {
		return group
	}
	return ""
}

// isValid is true of a name that kubectl cannot take for a flag, or for several objects.
func (n objectName) isValid() bool {
	return n.name != "" && n.kind != "" &&
		nameForm.MatchString(n.group) && nameForm.MatchString(n.kind) && nameForm.MatchString(n.namespace) && nameForm.MatchString(n.name)
}

// address is the object's name as kubectl takes it.
func (n objectName) address() string {
	address := strings.TrimSuffix(strings.ToLower(n.kind)+"."+n.group, ".") + "/" + n.name
	if n.namespace != "" {
		address += " -n " + n.namespace
	}
	return address
}

func (o *object) entry(others map[objectName]*object) *entry {
	e := &entry{address: o.address(), name: o.name, namespace: o.namespace, field: func(string) string { return "" }}
	service, _, _ := strings.Cut(o.group, ".")
	e.counterparts = services.CounterpartsNamed(o.owner, service+"/"+o.kind)
	if o.text("metadata.deletionTimestamp") != "" {
		e.leave("the object is being deleted")
	}
	switch o.owner {
	case "":
		e.leave("not an AWS resource of ACK's or Crossplane's")
	case services.ACK:
		o.readACK(e, others)
	default:
		o.readCrossplane(e)
	}
	return e
}

func (o *object) get(path string) any { return dig(o.content, path) }

func dig(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

func (o *object) list(path string) []any {
	items, _ := o.get(path).([]any)
	return items
}

func (o *object) text(path string) string { return textOf(o.get(path)) }

func textOf(value any) string {
	size := 0
	switch value := value.(type) {
	case string:
		return value
	case []any:
		size = len(value)
	case map[string]any:
		size = len(value)
	}
	if size > 0 {
		return nonEmpty
	}
	return ""
}

// annotation also takes a boolean, which someone who edits an export may leave unquoted.
func (o *object) annotation(key string) string {
	annotations, _ := o.get("metadata.annotations").(map[string]any)
	if annotations[key] == true {
		return "true"
	}
	return textOf(annotations[key])
}

// condition returns a field of one of the object's conditions.
func (o *object) condition(conditionType, field string) string {
	for _, c := range o.list("status.conditions") {
		if textOf(dig(c, "type")) == conditionType {
			return textOf(dig(c, field))
		}
	}
	return ""
}

const notCreated = "its status shows no resource: it is not created yet, or the object was not exported from the cluster"
