package gitops

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"leastwise/internal/diag"
	"leastwise/internal/load"
)

// postBuild is the variables of a Kustomization.
type postBuild struct {
	Substitute         map[string]any  `json:"substitute"`
	SubstituteFrom     []dataReference `json:"substituteFrom"`
	SubstituteStrategy string          `json:"substituteStrategy"`
}

// variable is the value of one, as far as it is known.
type variable struct {
	value string
	isSet bool
	// unknownFrom names what may give it another value, or is "".
	unknownFrom string
	isSecret    bool
}

// variables returns each variable that is named somewhere, and what is known of any other. A later source
// wins, so one that cannot be read casts doubt on all before it.
func (p *postBuild) variables(res *result) (named map[string]variable, other variable) {
	named = map[string]variable{}
	for _, from := range p.SubstituteFrom {
		id := res.resolve(from.reference)
		data, unknown := res.data(from)
		if unknown != "" {
			other.unknownFrom = unknown
			for name, v := range named {
				v.unknownFrom = unknown
				named[name] = v
			}
		}
		for name, value := range data {
			v := variable{value: strings.ReplaceAll(value, "\n", ""), isSet: true, isSecret: id.kind == "Secret" || res.lookup(id).hasSecret}
			if strings.Contains(value, encryptedMark) {
				v = variable{unknownFrom: id.String() + ", which is encrypted"}
			} else if doubt := res.lookup(id).doubt; doubt != "" {
				v.unknownFrom = id.String() + ", which contains " + doubt
			}
			named[name] = v
		}
	}
	for name, value := range p.Substitute {
		text, isText := value.(string)
		if !isText {
			text = jsonText(value)
		}
		named[name] = variable{value: strings.ReplaceAll(text, "\n", ""), isSet: true, isSecret: res.hasSecret}
	}
	return named, other
}

// These match the YAML that Kustomize writes for one object.
var (
	substitutionDisabled = regexp.MustCompile(`(?m)^    kustomize\.toolkit\.fluxcd\.io/substitute: disabled$`)
	rbacKind             = regexp.MustCompile(`(?m)^kind: (Cluster)?Role(Binding)?$`)
)

// substitute adds the built objects to the result, with their variables replaced. p may be nil.
func (p *postBuild) substitute(ctx context.Context, res *result, streams []load.Stream) {
	var (
		named map[string]variable
		other variable
	)
	if p != nil {
		p.addOwnData(ctx, res, streams)
		named, other = p.variables(res)
	}
	isOn := len(named) > 0 || other.unknownFrom != "" || p != nil && p.SubstituteStrategy == "Always"
	for _, stream := range streams {
		var note streamNote
		if isOn && bytes.IndexByte(stream.Text, '$') >= 0 && !substitutionDisabled.Match(stream.Text) {
			note.taint = res.replaceVariables(&stream, named, other)
		}
		res.addStream(stream, note)
	}
}

// addOwnData finds the variables that the Kustomization installs itself. It has them from its second run on.
func (p *postBuild) addOwnData(ctx context.Context, res *result, streams []load.Stream) {
	for _, from := range p.SubstituteFrom {
		id := res.resolve(from.reference)
		own := load.Install{}
		for _, stream := range streams {
			if res.find(id) == nil && bytes.Contains(stream.Text, []byte(id.name)) {
				own.Streams = append(own.Streams, load.Stream{Name: stream.Name, Text: stream.Text})
			}
		}
		documents, _ := own.Decode(ctx) // The streams are decoded again, with their errors, after the substitution.
		for _, inStream := range documents {
			for _, document := range inStream {
				if found := res.newObject(document, res.destination, res.start); found.identity == id {
					res.addData(found)
				}
			}
		}
	}
}

// replaceVariables leaves ${NAME} as it is where the value is not known, so that reading a role or a binding
// with it gives a gap. Where there is a default, it uses the default as a guess, and gives the gap itself.
func (res *result) replaceVariables(stream *load.Stream, named map[string]variable, other variable) (t taint) {
	written, isRBAC, guess := string(stream.Text), rbacKind.Match(stream.Text), ""
	text, err := envsubst.Eval(written, func(name string) (string, bool) {
		v, isNamed := named[name]
		if !isNamed {
			v = other
		}
		plain := "${" + name + "}"
		staysOpen := !v.isSet && (isRBAC || v.unknownFrom != "") && strings.Count(written, "${"+name) == strings.Count(written, plain)
		if v.isSecret {
			t.hasSecret = true
			if !slices.Contains(res.secrets, v.value) {
				res.secrets = append(res.secrets, v.value)
			}
		}
		if v.unknownFrom != "" {
			doubt := "the variable " + name + " from " + v.unknownFrom
			if t.doubt = cmp.Or(t.doubt, doubt); !staysOpen {
				guess = doubt
			}
		}
		if staysOpen {
			return plain, true
		}
		return v.value, true
	})
	res.sawSecret = res.sawSecret || t.hasSecret
	if err != nil {
		res.gap(diag.GapNotRendered, "does not render: %s contains a variable that Flux cannot parse", stream.Name).
			Remedy = "write $$ for a $ that starts no variable, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled"
		return t
	}
	res.Incomplete = res.Incomplete || guess != ""
	if isRBAC && guess != "" {
		res.gap(diag.GapUnresolvedVariable, "installs RBAC from %s that contains %s", stream.Name, guess).Remedy = diag.GapUnknownValues.Description().Remedy
	}
	stream.Text, stream.Shaped = []byte(text), stream.Shaped || isRBAC && text != written
	return t
}

// fluxVariable matches the usual way to write a variable, unless $$ escapes it.
var fluxVariable = regexp.MustCompile(`(?:^|[^$])\$\{([A-Z][A-Z0-9_]*)`)

// openVariable returns the doubt about a Flux object that no Kustomization in the input installs. The one
// that does may replace its variables.
func (o *object) openVariable() string {
	match := fluxVariable.FindStringSubmatch(o.specText)
	if match == nil || o.parent != nil || o.document.Group == load.ArgoGroup {
		return ""
	}
	return "the variable " + match[1] + ", which no Kustomization in the input sets"
}
