package replay

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
)

const batchSize = 512

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// document is one value of the input, as JSON.
type document struct {
	text jsontext.Value
	line int
}

// eachBatch reads JSON values one after another, or YAML documents, until yield returns false.
func eachBatch(name string, in io.Reader, yield func(*batch) bool) {
	buffered := bufio.NewReader(in)
	start, _ := buffered.Peek(buffered.Size()) // An error comes again with the next read.
	next := yamlDocuments(buffered)
	if start = bytes.TrimSpace(start); bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) {
		next = jsonDocuments(buffered)
	}
	b := &batch{}
	for {
		d, err := next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				b.unread = diag.Errorf(diag.Position{File: name, Line: d.line}, "%w", err)
			}
			yield(b)
			return
		}
		b.documents = append(b.documents, d)
		if len(b.documents) == batchSize {
			if !yield(b) {
				return
			}
			b = &batch{}
		}
	}
}

// lineCounter counts the line feeds that have been read.
type lineCounter struct {
	io.Reader
	feeds int
}

func countFeeds(text []byte) int { return bytes.Count(text, []byte("\n")) }

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.feeds += countFeeds(p[:n])
	return n, err
}

func jsonDocuments(in io.Reader) func() (document, error) {
	counter := &lineCounter{Reader: in}
	decoder := jsontext.NewDecoder(counter, lenient)
	return func() (document, error) {
		text, err := decoder.ReadValue()
		unread := decoder.UnreadBuffer()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			unread = unread[min(max(syntax.ByteOffset-decoder.InputOffset(), 0), int64(len(unread))):]
			err = errors.New("not valid JSON: " + syntax.Err.Error())
		}
		return document{text.Clone(), 1 + counter.feeds - countFeeds(unread) - countFeeds(text)}, err
	}
}

func yamlDocuments(in io.Reader) func() (document, error) {
	decoder := yaml.NewDecoder(in)
	return func() (d document, err error) {
		var value any
		for value == nil {
			var node yaml.Node
			if err := decoder.Decode(&node); err != nil {
				return document{}, err
			}
			d.line = node.Content[0].Line
			if err := node.Decode(&value); err != nil {
				return d, err
			}
		}
		d.text, err = json.Marshal(value, json.Deterministic(true), lenient)
		return d, err
	}
}
