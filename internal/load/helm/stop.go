package helm

import (
	"bytes"
	"regexp"
	"slices"
	"text/template/parse"
)

// A template cannot be interrupted. So each loop first calls a function, which fails once the rendering is
// past a limit. The other charts of the input can then still be read.

const stopFunction = "leastwiseStop"

// actionEnd matches the rest of an action, and captures its mark for trimming.
var actionEnd = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|[^"'` + "`" + `])*?(\s-)?\}\}`)

// stoppable adds that call to each loop of a template, without changing its lines or its output.
func stoppable(name string, source []byte) []byte {
	if !bytes.Contains(source, []byte("range")) {
		return source
	}
	tree, trees := parse.New(name), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(string(source), "", "", trees); err != nil {
		return source
	}
	var loops []int
	for _, defined := range trees {
		eachNode(defined.Root, func(node parse.Node) {
			if node.Type() == parse.NodeRange {
				loops = append(loops, int(node.Position()))
			}
		})
	}
	slices.Sort(loops)
	var edited []byte
	copied := 0
	for _, start := range loops {
		if end := actionEnd.FindSubmatchIndex(source[start:]); end != nil {
			call := "{{" + stopFunction + "}}"
			if end[2] >= 0 {
				call = "{{" + stopFunction + " -}}"
			}
			edited = append(append(edited, source[copied:start+end[1]]...), call...)
			copied = start + end[1]
		}
	}
	return append(edited, source[copied:]...)
}
