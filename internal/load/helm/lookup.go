package helm

import (
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"leastwise/internal/diag"
	"leastwise/internal/load"
)

// lookups returns every call of lookup in the chart's text. A rendering would miss those that only
// an upgrade reaches. Values count too, since tpl runs them.
func (r *release) lookups() []load.Lookup {
	found := lookupsInValue(r.values, diag.Position{File: r.path})
	for _, c := range withDependencies(r.chart) {
		found = append(found, lookupsInValue(c.Values, diag.Position{File: r.path})...)
	}
	r.eachTemplate(func(file string, text []byte) {
		found = append(found, lookupsInText(string(text), diag.Position{File: file, Line: 1})...)
	})
	return found
}

func withDependencies(root *chart.Chart) []*chart.Chart {
	charts := []*chart.Chart{root}
	for i := 0; i < len(charts); i++ {
		charts = append(charts, charts[i].Dependencies()...)
	}
	return charts
}

func (r *release) eachTemplate(visit func(file string, text []byte)) {
	for _, c := range withDependencies(r.chart) {
		for _, template := range c.Templates {
			visit(r.file(path.Join(c.ChartFullPath(), template.Name)), template.Data)
		}
	}
}

func lookupsInValue(value any, at diag.Position) []load.Lookup {
	var found []load.Lookup
	switch value := value.(type) {
	case string:
		return lookupsInText(value, at)
	case []any:
		for _, item := range value {
			found = append(found, lookupsInValue(item, at)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, lookupsInValue(value[key], at)...)
		}
	}
	return found
}

// lookupsInText takes the position of the text's start. A text that does not parse is never run.
func lookupsInText(text string, start diag.Position) []load.Lookup {
	if !strings.Contains(text, "lookup") {
		return nil
	}
	tree, trees := parse.New(start.File), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil
	}
	var found []load.Lookup
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		eachCommand(trees[name].Root, func(command *parse.CommandNode) {
			if function, ok := command.Args[0].(*parse.IdentifierNode); ok && function.Ident == "lookup" {
				call := newLookup(command.Args[1:])
				if call.Position = start; start.Line > 0 {
					call.Line += strings.Count(text[:command.Pos], "\n")
				}
				found = append(found, call)
			}
		})
	}
	return found
}

func newLookup(arguments []parse.Node) load.Lookup {
	var texts [4]string
	var literal [4]bool
	for i, argument := range arguments[:min(len(arguments), len(texts))] {
		if text, ok := argument.(*parse.StringNode); ok {
			texts[i], literal[i] = text.Text, true
		}
	}
	return load.Lookup{
		APIVersion: texts[0], Kind: texts[1], Namespace: texts[2], AllNamespaces: literal[2] && texts[2] == "", Lists: literal[3] && texts[3] == "",
		ReleaseNamespace: len(arguments) > 2 && strings.HasSuffix(arguments[2].String(), ".Release.Namespace") && arguments[2].Type() != parse.NodePipe,
	}
}

func eachCommand(node parse.Node, visit func(*parse.CommandNode)) {
	var children []parse.Node
	branch := func(b *parse.BranchNode) []parse.Node { return []parse.Node{b.Pipe, b.List, b.ElseList} }
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			children = node.Nodes
		}
	case *parse.PipeNode:
		for i := 0; node != nil && i < len(node.Cmds); i++ {
			visit(node.Cmds[i])
			children = append(children, node.Cmds[i].Args...)
		}
	case *parse.ActionNode:
		children = []parse.Node{node.Pipe}
	case *parse.TemplateNode:
		children = []parse.Node{node.Pipe}
	case *parse.ChainNode:
		children = []parse.Node{node.Node}
	case *parse.IfNode:
		children = branch(&node.BranchNode)
	case *parse.RangeNode:
		children = branch(&node.BranchNode)
	case *parse.WithNode:
		children = branch(&node.BranchNode)
	}
	for _, child := range children {
		eachCommand(child, visit)
	}
}
