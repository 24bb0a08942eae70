package reach

import (
	"bytes"
	_ "embed"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"

	"leastwise/internal/diag"
	"leastwise/internal/reach/route"
)

//go:embed operators.yaml
var operatorTable []byte

// builtInOperators leaves the checks of ParseOperators to a test, since they parse the table a second time.
var builtInOperators = sync.OnceValue(func() []Operator {
	var table struct {
		Operators []Operator `yaml:"operators"`
	}
	if err := yaml.Unmarshal(operatorTable, &table); err != nil {
		panic(err) // The table is part of the program, and every test reads it.
	}
	return table.Operators
})

func withBuiltInOperators(extra []Operator) []Operator {
	all := slices.Clone(builtInOperators())
	for _, operator := range extra {
		all = append(slices.DeleteFunc(all, func(o Operator) bool { return o.Name == operator.Name }), operator)
	}
	return all
}

const operatorTableVersion = 1

// ParseOperators reads a table of operators. file is for messages.
func ParseOperators(file string, data []byte) ([]Operator, error) {
	var outline struct {
		Version   int         `yaml:"version"`
		Operators []yaml.Node `yaml:"operators"`
	}
	if err := yaml.Unmarshal(data, &outline); err != nil {
		return nil, tableError(file, err)
	}
	switch {
	case outline.Version > operatorTableVersion:
		return nil, diag.Errorf(diag.Position{File: file}, "this table of operators has version %d, but this Leastwise reads only up to version %d",
			outline.Version, operatorTableVersion).WithRemedy("upgrade leastwise")
	case outline.Version != operatorTableVersion || len(outline.Operators) == 0:
		return nil, diag.Errorf(diag.Position{File: file}, "not a table of operators").
			WithRemedy("it needs \"version: %d\" and a list under \"operators\"", operatorTableVersion)
	}
	var table struct {
		Version   int        `yaml:"version"`
		Operators []Operator `yaml:"operators"`
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&table); err != nil {
		return nil, tableError(file, err)
	}
	if more := new(any); !errors.Is(decoder.Decode(more), io.EOF) && *more != nil {
		return nil, diag.Errorf(diag.Position{File: file}, "a table of operators must be one YAML document, but this file has several")
	}
	for i := range table.Operators {
		if problem := table.Operators[i].problem(); problem != "" {
			return nil, diag.Errorf(diag.Position{File: file, Line: outline.Operators[i].Line}, "operator %q %s", table.Operators[i].Name, problem)
		}
	}
	return table.Operators, nil
}

var (
	yamlLine     = regexp.MustCompile(`line (\d+): (.*)`)
	unknownField = regexp.MustCompile(`field (\S+) not found in type .*`)
	wrongType    = regexp.MustCompile(`cannot unmarshal !!(\w+).* into .*`)
)

func tableError(file string, err error) error {
	at, message := diag.Position{File: file}, err.Error()
	if found := yamlLine.FindStringSubmatch(message); found != nil {
		at.Line, _ = strconv.Atoi(found[1])
		message = unknownField.ReplaceAllString(found[2], `unknown field "$1"`)
		message = wrongType.ReplaceAllString(message, "a value of the wrong type ($1)")
	}
	return diag.Errorf(at, "%s", message).WithRemedy("docs/escalation-paths.md describes the table of operators")
}

func isSwitch(flags ...string) bool {
	return !slices.ContainsFunc(flags, func(flag string) bool {
		return flag != "" && !strings.HasSuffix(flag, "=true") && !strings.HasSuffix(flag, "=false")
	})
}

func (o *Operator) problem() string {
	switch r := o.Recognise; {
	case o.Name == "":
		return "has no name"
	case len(r.Images)+len(r.Names)+len(r.Labels) == 0 || slices.Contains(r.Images, ""):
		return "needs images, names or labels under recognise"
	case !isSwitch(o.Flags.OwnNamespace, o.Flags.LocalSources):
		return "needs ownNamespace and localSources written as NAME=true or NAME=false"
	case slices.ContainsFunc(o.Harmless, func(resource string) bool { return !strings.Contains(resource, ".") }):
		return "needs each harmless resource written as resource.group"
	case o.Acts == "" && (len(o.Objects) > 0 || len(o.Actions)+len(o.Harmless) == 0):
		return o.Action.problem()
	}
	for _, action := range o.allActions() {
		problem := action.problem()
		switch {
		case problem != "":
			return problem
		case action != &o.Action && (action.Acts == route.Applies || action.Acts == route.SyncsProjects):
			return "needs acts: " + action.Acts + " beside its name, not under actions"
		case action.Acts == route.SuppliesManifests && o.Acts != route.Applies:
			return "needs acts: " + route.Applies + " beside its name, to use " + action.Acts
		case len(o.Recognise.BuiltInto) > 0 && action.Acts != route.GrantsRole:
			return "can have builtInto only with acts: " + route.GrantsRole
		}
	}
	return ""
}

func (a *Action) problem() string {
	kinds := slices.Concat(a.Objects, a.With, a.Through.Objects)
	_, badPattern := regexp.Compile(a.Watches.ExceptIn.Pattern)
	switch {
	case !slices.Contains(route.Acts, a.Acts):
		return "needs acts, which is one of " + strings.Join(route.Acts, ", ")
	case len(a.Objects) == 0 || slices.ContainsFunc(kinds, func(k ObjectKind) bool {
		return k.Kind == "" || !strings.Contains(k.Resource, ".") && len(k.Names) == 0
	}):
		return "needs objects, each with a kind and a resource written as resource.group"
	case !isSwitch(a.OffWith, a.OnlyWith) || !isSwitch(a.Through.OffWith...):
		return "needs offWith and onlyWith written as NAME=true or NAME=false"
	case slices.ContainsFunc(a.FixedIn, func(version string) bool { return !semver.IsValid(version) }):
		return "needs each version under fixedIn written as v1.2.3"
	case a.Creates != "" && !isWorkloadResource(a.Creates):
		return "needs under creates one of Kubernetes' own workloads, such as pods or statefulsets.apps"
	case a.Acts == route.SuppliesManifests && len(a.ReferenceFields) == 0:
		return "needs referenceFields with acts: " + a.Acts
	case a.NamespaceFlag != "" && !strings.Contains(a.NamespaceFlag, "="):
		return "needs namespaceFlag written as NAME=DEFAULT"
	case badPattern != nil:
		return "needs a regular expression as its pattern: " + badPattern.Error()
	default:
		return ""
	}
}

func isWorkloadResource(resource string) bool {
	found := resource == "pods" || resource == "jobs.batch"
	for _, template := range templateResources {
		found = found || resource == template.resource
	}
	return found
}
