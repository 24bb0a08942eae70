package tree

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/load/limit"
)

// yamlBooleans are those of YAML 1.1, which is what Kubernetes reads.
var yamlBooleans = map[string]bool{
	"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false,
	"yes": true, "Yes": true, "YES": true, "no": false, "No": false, "NO": false,
	"on": true, "On": true, "ON": true, "off": false, "Off": false, "OFF": false,
	"y": true, "Y": true, "n": false, "N": false,
}

// YAML calls visit with each document of a YAML stream that starts on the given line. Scalars,
// aliases and merges mean what they mean to kubectl. A Value is valid until visit returns.
func (p *Parser) YAML(text []byte, line int, visit func(Value) error) error {
	if mayExceedValues(text) {
		return explainTooLarge(text, line)
	}
	p.nodes, p.scalars = p.nodes[:0], p.scalars[:0]
	if p.scanBlocks(text, line) {
		p.text, p.isJSON = p.scalars, false
		return visit(Value{p, 0})
	}
	return p.anyYAML(text, line, visit)
}

func (p *Parser) anyYAML(text []byte, line int, visit func(Value) error) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return explainYAML(err, text, line)
		}
		p.nodes, p.scalars = p.nodes[:0], p.scalars[:0]
		c := yamlCopier{Parser: p, linesBefore: line - 1}
		if err := c.value(document.Content[0], 0); err != nil {
			return err
		}
		p.text, p.isJSON = p.scalars, false
		if err := visit(Value{p, 0}); err != nil {
			return err
		}
	}
}

// yamlCopier copies the YAML library's nodes into a Parser, expanding aliases.
type yamlCopier struct {
	*Parser
	linesBefore int
	// aliasLine is the line of the outermost alias that is being expanded, or 0.
	aliasLine   int
	aliasValues int
}

func (c *yamlCopier) line(n *yaml.Node) int { return c.linesBefore + n.Line }

func (c *yamlCopier) checkLimits(n *yaml.Node, depth int) error {
	if c.aliasLine > 0 {
		c.aliasValues++
		if c.aliasValues > limit.AliasValues || len(c.scalars) > limit.ObjectBytes || depth > limit.Nesting {
			return limit.AliasExpansion(c.aliasLine)
		}
	}
	if depth > limit.Nesting {
		return limit.TooDeep(c.line(n))
	}
	return nil
}

// expand calls copyNode with what an alias stands for.
func (c *yamlCopier) expand(alias *yaml.Node, depth int, copyNode func(*yaml.Node, int) error) error {
	if c.aliasLine == 0 {
		c.aliasLine = c.line(alias)
		defer func() { c.aliasLine = 0 }()
	}
	return copyNode(alias.Alias, depth)
}

func (c *yamlCopier) value(n *yaml.Node, depth int) error {
	if len(n.Content) > 0 {
		depth++
	}
	if err := c.checkLimits(n, depth); err != nil {
		return err
	}
	switch n.Kind {
	case yaml.AliasNode:
		return c.expand(n, depth, c.value)
	case yaml.MappingNode:
		defer c.finish(c.add(Map, c.line(n), 0, 0))
		return c.fields(n, depth, false)
	case yaml.SequenceNode:
		defer c.finish(c.add(List, c.line(n), 0, 0))
		for _, item := range n.Content {
			if err := c.value(item, depth); err != nil {
				return err
			}
		}
	default:
		c.scalar(n)
	}
	return nil
}

func (c *yamlCopier) fields(n *yaml.Node, depth int, merged bool) error {
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag == "!!merge" {
			if err := c.merge(value, depth); err != nil {
				return err
			}
			continue
		}
		if key.Kind == yaml.MappingNode && key.Style&n.Style&yaml.FlowStyle != 0 {
			return Unrendered(c.line(key))
		}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		// A key that is no scalar reads as "", since no Kubernetes object has one.
		c.nodes[c.addBytes(String, c.line(key), []byte(key.Value))].merged = merged
		if err := c.value(value, depth); err != nil {
			return err
		}
	}
	return nil
}

// merge copies the fields of the maps that "<<" names. The last of a repeated key counts, so as
// with kubectl the first of several maps wins, and a merge replaces the keys written above it.
func (c *yamlCopier) merge(n *yaml.Node, depth int) error {
	depth++
	if err := c.checkLimits(n, depth); err != nil {
		return err
	}
	switch n.Kind {
	case yaml.AliasNode:
		return c.expand(n, depth, c.merge)
	case yaml.MappingNode:
		return c.fields(n, depth, true)
	case yaml.SequenceNode:
		for _, item := range slices.Backward(n.Content) {
			if err := c.merge(item, depth); err != nil {
				return err
			}
		}
		return nil
	default:
		return invalidYAML(c.line(n), `"<<" merges only maps`)
	}
}

func (c *yamlCopier) scalar(n *yaml.Node) {
	kind, text := String, n.Value
	switch n.Tag {
	case "!!null":
		kind, text = Null, ""
	case "!!bool":
		kind = Bool
	case "!!int", "!!float":
		kind = Number
	case "!!binary":
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
	default:
		if _, boolean := yamlBooleans[text]; boolean && n.Style == 0 {
			kind = Bool
		}
	}
	c.addBytes(kind, c.line(n), []byte(text))
}
