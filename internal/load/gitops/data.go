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

// addData records a source, a ConfigMap or a Secret. An object that becomes a Secret stands for that Secret,
// unless the input has the Secret itself.
func (r *run) addData(o *object) {
	if o.kind == "ExternalSecret" || o.kind == "SealedSecret" {
		secret := identity{o.cluster, "Secret", o.namespace, cmp.Or(o.text("spec", "target", "name"), o.name)}
		r.known[secret] = cmp.Or(r.known[secret], o)
		return
	}
	r.known[o.identity] = o
}

// data returns the keys of a ConfigMap or a Secret, or else why they are unknown. An optional one that
// nothing in the input creates has none.
func (res *result) data(from dataReference) (data map[string]string, unknown string) {
	id := res.resolve(from.reference)
	found := res.known[id]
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
