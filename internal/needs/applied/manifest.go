package applied

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/split"
	"leastwise/internal/load/tree"
)

// manifest is one object of a stream. It is valid only during the visit.
type manifest struct {
	tree.Value
	group, kind string
	at          diag.Position
	listed      bool
	stream      *load.Stream
}

func (m manifest) name() string      { return m.Get("metadata", "name").Text() }
func (m manifest) namespace() string { return m.Get("metadata", "namespace").Text() }

func (m manifest) annotation(key string) string { return m.Get("metadata", "annotations", key).Text() }

// marked reports whether a label or an annotation has the value, which is how Flux looks for one.
func (m manifest) marked(key, value string) bool {
	return strings.EqualFold(m.annotation(key), value) || strings.EqualFold(m.Get("metadata", "labels", key).Text(), value)
}

// eachManifest visits the objects of every kind, which a Snapshot does not keep. It returns the names of
// the streams that it could not read whole.
func eachManifest(streams []load.Stream, visit func(manifest)) (unread []string) {
	var parser tree.Parser
	for i := range streams {
		stream := &streams[i]
		text, _ := stream.Decoded()
		if bytes.IndexByte(text, '\n') < 0 {
			text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
		}
		document := func(v tree.Value) error { return eachItem(manifest{Value: v, stream: stream}, "", visit) }
		var err error
		// YAML's flow style starts as JSON does, so nothing is visited until the text is known to be JSON.
		if split.LooksLikeJSON(text) && parser.JSON(text, 1, func(tree.Value) error { return nil }) == nil {
			err = parser.JSON(text, 1, document)
		} else {
			// A document that cannot be read does not hide the next one.
			var failed error
			err = split.YAML(bytes.NewReader(text), len(text)+1, split.PieceBytes, func(piece split.Piece) error {
				failed = cmp.Or(failed, parser.YAML(piece.Text, piece.Line, document))
				return nil
			})
			err = cmp.Or(err, failed)
		}
		if err != nil {
			unread = append(unread, stream.Name)
		}
	}
	return unread
}

var errUntyped = errors.New("an object has only one of apiVersion and kind")

// eachItem takes the kind and apiVersion that a typed List gives to items which state none.
func eachItem(m manifest, apiVersion string, visit func(manifest)) (err error) {
	apiVersion, m.kind = cmp.Or(m.Get("apiVersion").Text(), apiVersion), cmp.Or(m.Get("kind").Text(), m.kind)
	items := m.Value
	if m.Kind() == tree.Map {
		items = m.Get("items")
	}
	switch {
	case items.Kind() == tree.List:
		for item := range items.Items() {
			err = cmp.Or(err, eachItem(manifest{Value: item, kind: strings.TrimSuffix(m.kind, "List"), listed: true, stream: m.stream}, apiVersion, visit))
		}
		return err
	case apiVersion+m.kind == "", m.name()+m.Get("metadata", "generateName").Text() == "":
		return nil
	case apiVersion == "", m.kind == "":
		return errUntyped
	}
	m.group, m.at = groupOf(apiVersion), diag.Position{File: m.stream.Name, Line: m.Line()}
	if m.stream.Lines != nil {
		m.at.Line = m.stream.Lines[m.at.Line]
	}
	visit(m)
	return nil
}

func groupOf(apiVersion string) string {
	group, _, found := strings.Cut(apiVersion, "/")
	if !found {
		return ""
	}
	return group
}
