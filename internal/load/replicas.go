package load

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"strconv"

	"leastwise/internal/load/tree"
	"leastwise/internal/snapshot"
)

const usualKeyBytes = 1 << 10

// templateReader lets neighbours share an equal template, as replicas can. In JSON, it reads that template only once.
type templateReader struct {
	last *snapshot.PodTemplate
	// lastKey is how last was written. spare and spareKey are room for the next.
	lastKey, spareKey []byte
	spare             snapshot.PodTemplate
	environments      environmentReader
}

func (r *templateReader) read(spec tree.Value, keepsEnvironments bool) *snapshot.PodTemplate {
	var key []byte
	if spec.IsJSON() {
		key = appendTemplateKey(strconv.AppendBool(slices.Grow(r.spareKey[:0], usualKeyBytes), keepsEnvironments), spec)
	}
	isRepeated := key != nil && bytes.Equal(key, r.lastKey)
	r.lastKey, r.spareKey = key, r.lastKey
	if isRepeated {
		return r.last
	}
	r.spare = snapshot.PodTemplate{}
	pod := podReader{PodTemplate: &r.spare}
	if keepsEnvironments {
		pod.environments = &r.environments
	}
	pod.read(spec)
	if !reflect.DeepEqual(&r.spare, r.last) {
		r.last = new(r.spare)
	}
	return r.last
}

// appendTemplateKey adds the text of a pod spec, without the fields in which replicas differ. Each has its own node, and
// its own name for the token's volume.
func appendTemplateKey(key []byte, spec tree.Value) []byte {
	for name, value := range spec.Fields() {
		switch string(name.Bytes()) {
		case "nodeName", "hostname":
		case "containers", "initContainers":
			key = appendItemsWithout(appendSized(key, name.Bytes()), value, "volumeMounts")
		case "volumes":
			key = appendItemsWithout(appendSized(key, name.Bytes()), value, "name")
		default:
			key = appendSized(key, name.FieldSource())
		}
	}
	return key
}

func appendItemsWithout(key []byte, list tree.Value, ignored string) []byte {
	for item := range list.Items() {
		key = appendSized(key, []byte("-"))
		for name := range item.Fields() {
			if !name.Is(ignored) {
				key = appendSized(key, name.FieldSource())
			}
		}
	}
	return appendSized(key, nil)
}

func appendSized(key, text []byte) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}
