package edit

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// withNamespace writes a stream's own namespace into the objects that name none, since the stream is about
// to be joined with others. A text that needs no change stays as it is.
func withNamespace(text, namespace string, isNamespaced func(apiVersion, kind string) bool) string {
	if namespace == "" {
		return text
	}
	var (
		placed  strings.Builder
		changed bool
		place   func(object *yaml.Node)
	)
	place = func(object *yaml.Node) {
		for _, item := range field(object, "items").Content {
			place(item)
		}
		metadata := field(object, "metadata")
		written := field(metadata, "namespace")
		if field(metadata, "name").Value == "" || written.Value != "" && written.Tag != "!!null" || !isNamespaced(field(object, "apiVersion").Value, field(object, "kind").Value) {
			return
		}
		if changed = true; written.Kind == 0 {
			metadata.Content = append(metadata.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "namespace"}, written)
		}
		written.SetString(namespace)
	}
	encoder := yaml.NewEncoder(&placed)
	encoder.SetIndent(2)
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) && changed {
			return placed.String()
		} else if err != nil {
			return text // If that leaves an object in the wrong namespace, the proof says so.
		}
		place(document.Content[0])
		if encoder.Encode(&document) != nil {
			return text
		}
	}
}

// field returns a map's value for a key, or a new empty node.
func field(object *yaml.Node, key string) *yaml.Node {
	for i := 0; object.Kind == yaml.MappingNode && i+1 < len(object.Content); i += 2 {
		if object.Content[i].Value == key {
			return object.Content[i+1]
		}
	}
	return &yaml.Node{}
}
