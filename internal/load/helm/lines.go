package helm

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// A rendered line is traced to its template by rendering a second time with a mark before each
// line's literal text. Matching the texts instead would credit a rule to its look-alike in a
// branch that was not taken.

// editTemplates changes the templates of a chart and of its dependencies.
func editTemplates(c *chart.Chart, edit func(name string, source []byte) []byte) {
	edited := make([]*common.File, len(c.Templates))
	for i, file := range c.Templates {
		edited[i] = &common.File{Name: file.Name, Data: edit(file.Name, file.Data)}
	}
	c.Templates = edited
	for _, dependency := range c.Dependencies() {
		editTemplates(dependency, edit)
	}
}

// markTemplate leaves the text of a define alone, since that is output elsewhere.
func markTemplate(name string, source []byte) []byte {
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(string(source), "", "", map[string]*parse.Tree{}); err != nil {
		return source
	}
	var marked []byte
	copied, line := 0, 1
	eachNode(tree.Root, func(visited parse.Node) {
		node, isText := visited.(*parse.TextNode)
		if !isText {
			return
		}
		offset := int(node.Pos)
		for text := range bytes.Lines(node.Text) {
			if content := bytes.TrimLeft(text, " \t\r\n"); len(content) > 0 {
				before := source[copied : offset+len(text)-len(content)]
				copied, line = copied+len(before), line+bytes.Count(before, []byte("\n"))
				marked = fmt.Appendf(marked, "%s\x00%s\x00%d\x00", before, name, line)
			}
			offset += len(text)
		}
	})
	return append(marked, source[copied:]...)
}

// eachNode visits a template's texts and actions in the order that they are written.
func eachNode(list *parse.ListNode, visit func(parse.Node)) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		visit(node)
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		eachNode(branch.List, visit)
		eachNode(branch.ElseList, visit)
	}
}

// traceLines maps the lines of a template's output that start with its own literal text.
func traceLines(name, output, marked string) map[int]int {
	lines := map[int]int{}
	outputLines, markedLines := strings.Split(output, "\n"), strings.Split(marked, "\n")
	if len(outputLines) != len(markedLines) {
		return lines
	}
	mark := regexp.MustCompile("\x00([^\x00]+)\x00([0-9]+)\x00")
	for i, line := range markedLines {
		first := mark.FindStringSubmatch(line)
		if first != nil && strings.HasPrefix(strings.TrimSpace(line), first[0]) && strings.HasSuffix(name, "/"+first[1]) &&
			mark.ReplaceAllString(line, "") == outputLines[i] {
			lines[i+1], _ = strconv.Atoi(first[2])
		}
	}
	return lines
}
