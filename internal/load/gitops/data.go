package gitops

import (
	"cmp"
	"encoding/base64"
	"strings"
)

// encryptedMark starts each value that SOPS has encrypted.
const encryptedMark = "ENC[AES256_GCM,"

// dataReference names a ConfigMap or a Secret in the object's own namespace.
type dataReference struct {
	reference
	Optional bool `json:"optional"`
}

// addData records a source, a ConfigMap or a Secret. An object that makes a Secret or an artifact stands for that.
func (r *run) addData(o *object) {
	id := o.identity
	if o.becomesSecret() {
		id = identity{o.cluster, "Secret", o.namespace, cmp.Or(o.text("spec", "target", "name"), o.name)}
	}
	for _, id := range append(o.generatedArtifacts(), id) {
		r.define(id, o)
	}
}

func (r *run) define(id identity, o *object) {
	switch other := r.known[id]; {
	case other == nil || o.authority() > other.authority():
		r.known[id] = o
	case o.authority() == other.authority() && o.contents() != other.contents():
		other.doubt = cmp.Or(other.doubt, "values that differ from those at "+o.document.Position.String())
	}
}

func (o *object) becomesSecret() bool { return o.kind == "ExternalSecret" || o.kind == "SealedSecret" }

// authority ranks the definitions of one object. What is installed beats a file that nothing installs, unless
// only that file can be read: it is then the user's decrypted copy.
func (o *object) authority() int {
	switch {
	case o.becomesSecret():
		return 0
	case strings.Contains(o.contents(), encryptedMark):
		return 1
	case o.parent == nil:
		return 2
	default:
		return 3
	}
}

// contents is the part of an object that another object can take from it. o may be nil.
func (o *object) contents() string {
	if o == nil {
		return ""
	}
	spec, _ := o.document.Fields["spec"].(fields)
	taken := []any{o.kind, o.document.Fields["data"], o.document.Fields["stringData"]}
	for _, key := range []string{"url", "ref", "ignore", "include", "chart", "version", "valuesFiles", "sourceRef", "sources", "artifacts"} {
		taken = append(taken, spec[key])
	}
	return jsonText(taken)
}

// find returns the best definition so far, from this run or the one before it, or nil.
func (r *run) find(id identity) *object {
	known, earlier := r.known[id], r.earlier(id)
	if known == nil || earlier != nil && (earlier.authority() > known.authority() || earlier.authority() == known.authority() && earlier.doubt != "") {
		return earlier
	}
	return known
}

// lookup is find for something that the install depends on.
func (res *result) lookup(id identity) *object {
	if _, asked := res.seen[id]; !asked {
		if res.seen[id] = nil; res.find(id) != nil {
			res.seen[id] = new(*res.find(id))
		}
	}
	return res.seen[id]
}

// isOutdated reports whether something that the install depends on came or changed after it was rendered.
func (res *result) isOutdated() bool {
	for id, seen := range res.seen {
		if last := res.known[id]; seen.contents() != last.contents() || seen != nil && seen.taint != last.taint {
			return true
		}
	}
	return false
}

// data returns the keys of a ConfigMap or a Secret, or else why they are unknown. An optional one that
// nothing in the input creates has none.
func (res *result) data(from dataReference) (data map[string]string, unknown string) {
	id := res.resolve(from.reference)
	found := res.lookup(id)
	switch {
	case found == nil && from.Optional:
		res.warn("also takes values from %s, if that exists; it is not in the input", id)
		return nil, ""
	case found == nil:
		return nil, id.String() + ", which is not in the input"
	case found.kind != id.kind:
		return nil, id.String() + ", whose values are not in " + found.String()
	}
	data = map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		values, _ := found.document.Fields[field].(map[string]any)
		for key, value := range values {
			text, isText := value.(string)
			if !isText && value != nil {
				text = jsonText(value)
			}
			if field == "data" && id.kind == "Secret" && !strings.HasPrefix(text, encryptedMark) {
				decoded, err := base64.StdEncoding.DecodeString(text)
				if err != nil {
					return nil, id.String() + ", whose data is not base64"
				}
				text = string(decoded)
			}
			data[key] = text
		}
	}
	return data, ""
}
