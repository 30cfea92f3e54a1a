package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// An embedded field takes the name of its type, which flatten changes. So this file writes it as a plain field, and
// writes out the fields and methods that it promotes.

func (f *flattener) structBody(named types.Type, t *types.Struct) string {
	var lines []string
	for field := range t.Fields() {
		if field.Exported() {
			lines = append(lines, field.Name()+" "+f.spell(field.Type()))
		}
	}
	if promoted := promotedFields(named, t); len(promoted) > 0 {
		lines = append(lines, f.declarePromoted(named, promoted))
	}
	if !types.Comparable(named) {
		lines = append(lines, "_ func() // cannot be compared")
	}
	return "struct {\n" + strings.Join(lines, "\n") + "\n}"
}

// declarePromoted puts promoted fields in a struct for the caller to embed, since a struct literal cannot set them.
func (f *flattener) declarePromoted(named types.Type, fields []*types.Var) string {
	object := named.(*types.Named).Obj()
	name := "promotedTo" + f.flatName(object)
	var lines []string
	for _, field := range fields {
		lines = append(lines, field.Name()+" "+f.spell(field.Type()))
	}
	f.declarations[name] = "type promotedTo" + f.spell(named) + " struct {\n" + strings.Join(lines, "\n") + "\n}"
	return name + typeArguments(object)
}

func promotedFields(named types.Type, t *types.Struct) []*types.Var {
	var promoted []*types.Var
	structs := []*types.Struct{t}
	for i := 0; i < len(structs); i++ {
		for field := range structs[i].Fields() {
			selected, _, _ := types.LookupFieldOrMethod(named, true, field.Pkg(), field.Name())
			if i > 0 && field.Exported() && selected == field {
				promoted = append(promoted, field)
			}
			if inner := embeddedStruct(field); inner != nil && !slices.Contains(structs, inner) {
				structs = append(structs, inner)
			}
		}
	}
	return promoted
}

func embeddedStruct(field *types.Var) *types.Struct {
	if !field.Embedded() {
		return nil
	}
	t := field.Type().Underlying()
	if pointer, isPointer := t.(*types.Pointer); isPointer {
		t = pointer.Elem().Underlying()
	}
	inner, _ := t.(*types.Struct)
	return inner
}

func (f *flattener) methods(name string, object *types.TypeName) string {
	ofValue := types.NewMethodSet(object.Type())
	var text strings.Builder
	for selection := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		method := selection.Obj().(*types.Func)
		if !method.Exported() {
			continue
		}
		receiver := name + typeArguments(object)
		if ofValue.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + receiver
		}
		fmt.Fprintf(&text, "\nfunc (%s) %s%s", receiver, method.Name(), f.signature(method))
	}
	return text.String()
}

// typeArguments is like [K, V] for a generic type, and otherwise empty.
func typeArguments(object *types.TypeName) string {
	var parameters []string
	for parameter := range object.Type().(*types.Named).TypeParams().TypeParams() {
		parameters = append(parameters, parameter.Obj().Name())
	}
	if len(parameters) == 0 {
		return ""
	}
	return "[" + strings.Join(parameters, ", ") + "]"
}
