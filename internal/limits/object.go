package limits

import "regexp"

// CheckObject returns an *Excess if an object of one of Cairn's kinds, in JSON, must not be decoded. Only the spec counts
// towards its size, since the API server and Cairn write the rest.
func CheckObject(kind string, object []byte) error {
	for key, value := range Members(object) {
		var err error
		switch string(key) {
		case "spec":
			err = CheckSpec(kind, value)
		case "status":
			err = checkDepth("status", value, Measure(value))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// CheckSpec is CheckObject for a spec alone.
func CheckSpec(kind string, spec []byte) error {
	size, maxBytes := Measure(spec), SpecBytes
	if kind == "Stack" || kind == "Blueprint" {
		maxBytes = TemplateSpecBytes
	}
	const fix = "split it between objects"
	switch {
	case size.Bytes > maxBytes:
		return &Excess{largest("spec", spec, func(s Size) int { return s.Bytes }), "the spec " + Past(size.Bytes, "bytes", maxBytes, fix)}
	case size.Values > Values:
		field := largest("spec", spec, func(s Size) int { return s.Values })
		return &Excess{field, "the spec " + Past(size.Values, "keys and values", Values, fix)}
	case size.Mappings > Mappings:
		field := largest("spec", spec, func(s Size) int { return s.Mappings })
		return &Excess{field, "the spec " + Past(size.Mappings, "mappings", Mappings, fix)}
	default:
		return checkDepth("spec", spec, size)
	}
}

func checkDepth(field string, value []byte, size Size) error {
	depth := size.Depth + 1 // with the object around it
	if depth <= Depth {
		return nil
	}
	field = largest(field, value, func(s Size) int { return s.Depth })
	return &Excess{field, "the object " + Past(depth, "levels of nesting", Depth, "flatten it")}
}

var fieldName = regexp.MustCompile(`^[A-Za-z]{1,40}$`)

// largest returns the path of the member that is most to blame. A key that no schema could have is not shown.
func largest(field string, object []byte, by func(Size) int) string {
	var name []byte
	most := 0
	for key, value := range Members(object) {
		if amount := by(Measure(value)); amount > most {
			name, most = key, amount
		}
	}
	if !fieldName.Match(name) {
		return field
	}
	return field + "." + string(name)
}
