package model

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/textfile"
)

// FormatVersion is the newest version of the model format that Load reads.
const FormatVersion = 1

//go:embed tables/*.yaml
var tables embed.FS

type file struct {
	Version   int         `yaml:"version"`
	Packages  Packages    `yaml:"packages"`
	Functions []*Function `yaml:"functions"`
}

// Load returns the built-in models and those in the user's files, which take precedence.
func Load(paths ...string) (*Table, error) {
	table := &Table{}
	for _, path := range paths {
		if err := table.read(path, readText); err != nil {
			return nil, err
		}
	}
	builtIn, err := fs.Glob(tables, "tables/*")
	if err != nil {
		return nil, err
	}
	for _, path := range builtIn {
		if err := table.read(path, tables.ReadFile); err != nil {
			return nil, err
		}
	}
	return table, nil
}

func readText(path string) ([]byte, error) {
	if path == textfile.StdinPath {
		return nil, diag.Errorf(diag.Position{}, "library models cannot be read from standard input").WithRemedy("give the path of a file")
	}
	file, err := textfile.Open(path, nil)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, textfile.ReadError(path, err)
	}
	return data, nil
}

func (t *Table) read(path string, readFile func(string) ([]byte, error)) error {
	at := diag.Position{File: path}
	data, err := readFile(path)
	if err != nil {
		return err
	}
	var outline struct {
		Version   int         `yaml:"version"`
		Functions []yaml.Node `yaml:"functions"`
	}
	if err := yaml.Unmarshal(data, &outline); err != nil {
		return located(path, err)
	}
	switch {
	case outline.Version > FormatVersion:
		return diag.Errorf(at, "library models are of version %d, and this build reads up to %d", outline.Version, FormatVersion).
			WithRemedy("upgrade leastwise")
	case outline.Version < 1:
		return diag.Errorf(at, "not a file of library models").WithRemedy("start it with \"version: %d\"", FormatVersion)
	}
	var content file
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&content); err != nil {
		return located(path, err)
	}
	if err := decoder.Decode(new(file)); !errors.Is(err, io.EOF) {
		return diag.Errorf(at, "library models are one YAML document").WithRemedy("put each document in a file of its own")
	}
	for i, f := range content.Functions {
		if err := f.validate(); err != nil {
			return diag.Errorf(diag.Position{File: path, Line: outline.Functions[i].Line}, "%w", err)
		}
	}
	t.add(content)
	return nil
}

func (t *Table) add(content file) {
	t.functions = append(t.functions, content.Functions...)
	have, added := &t.Packages, content.Packages
	have.Seeds = append(have.Seeds, added.Seeds...)
	have.Clients = append(have.Clients, added.Clients...)
	have.Read = append(have.Read, added.Read...)
	have.Unread = append(have.Unread, added.Unread...)
	have.UnreadGenerators = append(have.UnreadGenerators, added.UnreadGenerators...)
	have.SkippedGenerators = append(have.SkippedGenerators, added.SkippedGenerators...)
	have.SkippedFiles = append(have.SkippedFiles, added.SkippedFiles...)
	have.LeaveFlags = append(have.LeaveFlags, added.LeaveFlags...)
}

func (f *Function) validate() error {
	if f == nil || len(f.Match) == 0 {
		return errors.New("a model needs match: the functions that it describes")
	}
	wanted, known := operands[f.Does]
	switch {
	case !known:
		return fmt.Errorf("no behaviour is called %q", f.Does)
	case len(f.With) < wanted || slices.Contains(f.With, nil):
		return fmt.Errorf("%q takes %d expressions in with", f.Does, wanted)
	case !semver.IsValid(f.Since) && f.Since != "" || !semver.IsValid(f.Before) && f.Before != "":
		return errors.New("since and before are module versions, such as v0.15.0")
	case f.Fills != nil && f.Fills.Object == nil:
		return errors.New("fills needs an object")
	case slices.ContainsFunc(f.Sets, func(a Assignment) bool { return a.Owner == nil }):
		return errors.New("sets names whose attribute it sets, as in recv.namespace")
	}
	for _, r := range f.Requests {
		if err := r.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (r Request) validate() error {
	switch {
	case r.Object == nil && r.Resource == nil && r.URL == nil:
		return errors.New("a request needs an object, a resource or a url")
	case len(r.Verbs) == 0 && r.VerbsOf == nil:
		return errors.New("a request needs verbs")
	case r.Via != "" && r.Via != Cache && r.Via != CacheIfAny:
		return fmt.Errorf("via is %s or %s, not %q", Cache, CacheIfAny, r.Via)
	case r.When != nil && !slices.Contains([]needs.ConditionKind{needs.OnFlag, needs.OnFeatureGate, needs.OnAdmissionPlugin, needs.OnOther}, r.When.Kind):
		return fmt.Errorf("no kind of condition is called %q", r.When.Kind)
	case r.Assumption != "":
		_, err := assume.Lookup(r.Assumption)
		return err
	}
	return nil
}

func errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", node.Line, fmt.Errorf(format, args...))
}

// located moves the line number of a YAML error into a position, and drops the Go type that it names.
func located(path string, err error) error {
	at, message := diag.Position{File: path}, err.Error()
	if parts := regexp.MustCompile(`(?m)line (\d+): (.*?)( in type .*| into .*)?$`).FindStringSubmatch(message); parts != nil {
		at.Line, _ = strconv.Atoi(parts[1])
		message = parts[2]
	}
	return diag.Errorf(at, "%s", message).WithRemedy("see docs/source-models.md for the format")
}
