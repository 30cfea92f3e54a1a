package convert

import (
	"errors"
	"strings"
)

// publish makes a template's output a key in an object's ConfigMap.
func (s *splitter) publish(name string, fallback *object) {
	path := "Outputs." + name
	tracked := asMap(get(s.in.tree, path))
	leave(tracked["Export"], "Cairn makes no exports; stacks that import this one must get the value another way")
	leave(tracked["Description"], "a ConfigMap's keys have no description")

	owner, text, err := s.placeOutput(get(s.Document, path+".Value"), fallback)
	if err != nil {
		leave(tracked["Value"], err.Error())
		return
	}
	takeAll(tracked["Value"])
	if owner.Spec.Outputs.ConfigMap.Data == nil {
		owner.Spec.Outputs.ConfigMap.Data = map[string]string{}
	}
	owner.Spec.Outputs.ConfigMap.Data[name] = text
}

// placeOutput finds the one object that a value describes, and writes the value with that object as "self".
func (s *splitter) placeOutput(value any, fallback *object) (*object, string, error) {
	clear(s.referred)
	text, err := s.text(value)
	switch {
	case err != nil:
		return nil, "", err
	case strings.Contains(text, "$(Secret/"):
		return nil, "", errors.New("it would put a secret in a ConfigMap")
	case len(s.referred) > 1:
		return nil, "", errors.New("it joins values of several resources, and each object has its own ConfigMap")
	case len(s.referred) == 0:
		return fallback, text, nil
	}
	s.self = sortedKeys(s.referred)[0]
	defer func() { s.self = "" }()
	text, err = s.text(value)
	return s.objects[s.self], text, err
}
