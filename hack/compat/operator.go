package main

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// addOperatorNames finds reasons and metrics in the source of the reconciler and of all that it imports from the module.
// No run of the operator would show them all.
func addOperatorNames(found names, m *module) error {
	operator := m.find(m.path + "/reconciler")
	for _, p := range m.packages {
		isLinked := p.ImportPath == operator.ImportPath || slices.Contains(operator.Deps, p.ImportPath)
		if !isLinked || m.folders(p.ImportPath) == nil {
			continue
		}
		files, info, err := m.typeCheck(p)
		if err != nil {
			return err
		}
		s := source{module: m, files: files, info: info}
		s.declaredWith = s.findDeclarations()
		s.addReasons(found)
		s.addMetrics(found)
	}
	return nil
}

// source is one package, with its types.
type source struct {
	module *module
	files  []*ast.File
	info   *types.Info
	// declaredWith holds the first value of each variable.
	declaredWith map[types.Object]ast.Expr
}

func (s source) inspect(visit func(ast.Node)) {
	for _, file := range s.files {
		for node := range ast.Preorder(file) {
			visit(node)
		}
	}
}

var (
	reasonConstant = regexp.MustCompile(`^([Rr]eason|[Ee]vent)[A-Z]`)
	reasonValue    = regexp.MustCompile(`^[A-Z][A-Za-z0-9]+$`)
)

// addReasons adds the module's constants whose names begin with Reason or Event, in either case. One that is declared
// and never used does not count.
func (s source) addReasons(found names) {
	for _, object := range s.info.Uses {
		c, isConstant := object.(*types.Const)
		if !isConstant || !reasonConstant.MatchString(c.Name()) || s.module.folders(c.Pkg().Path()) == nil {
			continue
		}
		if value := stringValue(c.Val()); reasonValue.MatchString(value) {
			found.add("the operator", "reason", value)
		}
	}
}

// addMetrics adds each call with a constant that names a metric of ours, directly or as the Name of its options. The
// labels are the call's list of strings. That covers Prometheus's constructors, and helpers with arguments like theirs.
func (s source) addMetrics(found names) {
	s.inspect(func(node ast.Node) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return
		}
		name := s.metricName(call.Args[0])
		if !metricName.MatchString(name) {
			return
		}
		found.add("the operator", "metric", name)
		for _, label := range s.labels(call) {
			found.add("the metric "+name, "label", label)
		}
	})
}

var metricName = regexp.MustCompile(`^cairn_[a-z0-9_]+$`)

func (s source) metricName(argument ast.Expr) string {
	options, isLiteral := s.definition(argument).(*ast.CompositeLit)
	if !isLiteral {
		return s.text(argument)
	}
	parts := map[string]string{}
	for _, element := range options.Elts {
		if pair, isPair := element.(*ast.KeyValueExpr); isPair {
			parts[types.ExprString(pair.Key)] = s.text(pair.Value)
		}
	}
	words := []string{parts["Namespace"], parts["Subsystem"], parts["Name"]}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "_")
}

func (s source) labels(call *ast.CallExpr) []string {
	var items []ast.Expr
	for _, argument := range call.Args[1:] {
		if list, isLiteral := s.definition(argument).(*ast.CompositeLit); isLiteral {
			items = append(items, list.Elts...)
		}
	}
	if signature, isFunction := s.info.TypeOf(call.Fun).(*types.Signature); isFunction && signature.Variadic() {
		items = append(items, call.Args[min(len(call.Args), signature.Params().Len()-1):]...)
	}
	var labels []string
	for _, item := range items {
		if label := s.text(item); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}

// definition returns the expression that a variable of this package is declared with, and any other expression as it is.
func (s source) definition(expression ast.Expr) ast.Expr {
	name, isName := expression.(*ast.Ident)
	if !isName {
		return expression
	}
	if value, isDeclared := s.declaredWith[s.info.Uses[name]]; isDeclared {
		return value
	}
	return expression
}

func (s source) findDeclarations() map[types.Object]ast.Expr {
	declaredWith := map[types.Object]ast.Expr{}
	note := func(target, value ast.Expr) {
		if name, isName := target.(*ast.Ident); isName && s.info.Defs[name] != nil {
			declaredWith[s.info.Defs[name]] = value
		}
	}
	s.inspect(func(node ast.Node) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i, value := range node.Rhs {
				note(node.Lhs[i], value)
			}
		case *ast.ValueSpec:
			for i, value := range node.Values {
				note(node.Names[i], value)
			}
		}
	})
	return declaredWith
}

// text is the value of a constant string, and empty for any other expression.
func (s source) text(expression ast.Expr) string {
	return stringValue(s.info.Types[expression].Value)
}

func stringValue(value constant.Value) string {
	if value == nil || value.Kind() != constant.String {
		return ""
	}
	return constant.StringVal(value)
}
