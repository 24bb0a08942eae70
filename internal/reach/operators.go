package reach

import (
	"bytes"
	_ "embed"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// Operator is a controller that acts for whoever can write its objects.
type Operator struct {
	Name      string      `yaml:"name"`
	Product   string      `yaml:"product"`
	Recognise Recognition `yaml:"recognise"`
	// Acts is Applies, RunsPods or SyncsProjects.
	Acts    string       `yaml:"acts"`
	Objects []ObjectKind `yaml:"objects"`
	// AccountField is where an object names an account of its own namespace to be applied as.
	AccountField string `yaml:"accountField"`
	// RemoteFields are set in an object that is applied to another cluster.
	RemoteFields []string `yaml:"remoteFields"`
	// Sources are the resources that objects take their manifests from.
	Sources []string      `yaml:"sources"`
	Flags   OperatorFlags `yaml:"flags"`
	// RestrictedBy is a setting beside the controller that limits objects in ways not evaluated here.
	RestrictedBy struct {
		ConfigMap string `yaml:"configMap"`
		Key       string `yaml:"key"`
	} `yaml:"restrictedBy"`
	// Lockdown lists the flags that keep tenants apart.
	Lockdown []Setting `yaml:"lockdown"`
}

// Recognition picks out an Operator's workload. Any one of Images, Names and Labels is enough.
type Recognition struct {
	// Images are parts of an image's name, and NotImages those that rule a container out.
	Images    []string `yaml:"images"`
	NotImages []string `yaml:"notImages"`
	// Names are those of the workload, the container or its program.
	Names []string `yaml:"names"`
	// Labels must all be on the workload.
	Labels map[string]string `yaml:"labels"`
}

// ObjectKind is a kind of object that an Operator acts on.
type ObjectKind struct {
	// Resource is written resource.group.
	Resource string `yaml:"resource"`
	Kind     string `yaml:"kind"`
	// Editable is set where changing an existing object is as good as creating one.
	Editable bool `yaml:"editable"`
}

// OperatorFlags name the container flags that change what an Operator does, without their dashes.
type OperatorFlags struct {
	// DefaultAccount holds the account for objects that name none.
	DefaultAccount string `yaml:"defaultAccount"`
	// Namespace holds the only namespace that it watches.
	Namespace string `yaml:"namespace"`
	// OwnNamespace is a switch, as NAME=true or NAME=false, that keeps it to its own namespace.
	OwnNamespace string `yaml:"ownNamespace"`
	// LocalSources is a switch that keeps an object to the sources of its own namespace.
	LocalSources string `yaml:"localSources"`
}

// Setting is a flag to set, and what it does.
type Setting struct {
	Flag   string `yaml:"flag"`
	Effect string `yaml:"effect"`
}

//go:embed operators.yaml
var operatorTable []byte

var builtInOperators = sync.OnceValue(func() []Operator {
	operators, err := ParseOperators("operators.yaml", operatorTable)
	if err != nil {
		panic(err) // The table is part of the program, and every test reads it.
	}
	return operators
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

func (o *Operator) problem() string {
	isSwitch := func(flag string) bool {
		return flag == "" || strings.HasSuffix(flag, "=true") || strings.HasSuffix(flag, "=false")
	}
	switch r := o.Recognise; {
	case o.Name == "":
		return "has no name"
	case len(r.Images)+len(r.Names)+len(r.Labels) == 0 || slices.Contains(r.Images, ""):
		return "needs images, names or labels under recognise"
	case !slices.Contains([]string{route.Applies, route.RunsPods, route.SyncsProjects}, o.Acts):
		return "needs acts: " + route.Applies + ", " + route.RunsPods + " or " + route.SyncsProjects
	case len(o.Objects) == 0 || slices.ContainsFunc(o.Objects, func(k ObjectKind) bool { return k.Kind == "" || !strings.Contains(k.Resource, ".") }):
		return "needs objects, each with a kind and a resource written as resource.group"
	case !isSwitch(o.Flags.OwnNamespace) || !isSwitch(o.Flags.LocalSources):
		return "needs ownNamespace and localSources written as NAME=true or NAME=false"
	default:
		return ""
	}
}

// container returns the workload's container that is the operator, if any.
func (r *Recognition) container(w *snapshot.Workload) *snapshot.Container {
	var first *snapshot.Container
	for i := range w.Pod.Containers {
		c := &w.Pod.Containers[i]
		inImage := func(part string) bool { return strings.Contains(c.Image, part) }
		if slices.ContainsFunc(r.NotImages, inImage) {
			continue
		}
		if slices.ContainsFunc(r.Images, inImage) || slices.Contains(r.Names, c.Name) || slices.Contains(r.Names, program(c)) {
			return c
		}
		if i == 0 {
			first = c
		}
	}
	labelled := len(r.Labels) > 0
	for key, value := range r.Labels {
		labelled = labelled && w.Labels[key] == value
	}
	if labelled || slices.Contains(r.Names, w.Name) {
		return first
	}
	return nil
}

func program(c *snapshot.Container) string {
	for _, words := range [...][]string{c.Command, c.Args} {
		if len(words) > 0 {
			return path.Base(words[0])
		}
	}
	return ""
}

// commandLine is a container's words.
type commandLine []string

// value returns the last value that a flag is given.
func (c commandLine) value(flag string) string {
	last := ""
	c.each(flag, func(value string, hasValue bool, next string) {
		if hasValue {
			last = value
		} else {
			last = next
		}
	})
	return last
}

// switched reports whether a switch, written NAME=true or NAME=false, is given so.
func (c commandLine) switched(setting string) bool {
	flag, wanted, _ := strings.Cut(setting, "=")
	matches := false
	c.each(flag, func(value string, hasValue bool, _ string) {
		on, err := strconv.ParseBool(value)
		matches = !hasValue && wanted == "true" || err == nil && strconv.FormatBool(on) == wanted
	})
	return matches
}

// has reports whether a flag of a lockdown is set: a switch as written, any other to some value.
func (c commandLine) has(setting Setting) bool {
	flag, value, hasValue := strings.Cut(strings.TrimLeft(setting.Flag, "-"), "=")
	switch {
	case !hasValue:
		return c.switched(flag + "=true")
	case value == "true" || value == "false":
		return c.switched(flag + "=" + value)
	default:
		return c.value(flag) != ""
	}
}

func (c commandLine) each(flag string, visit func(value string, hasValue bool, next string)) {
	for i, word := range c {
		name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if flag == "" || name != flag || !strings.HasPrefix(word, "-") {
			continue
		}
		next := ""
		if i+1 < len(c) {
			next = c[i+1]
		}
		visit(value, hasValue, next)
	}
}
