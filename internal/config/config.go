// Package config reads .leastwise.yaml: a project's inputs and evidence, the risks that it has
// accepted and the invariants that it wants checked.
package config

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/needs/assume"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

const (
	// FileName is the file that is looked for in the working folder.
	FileName = ".leastwise.yaml"
	// Version is the newest version of the format.
	Version = 1

	largestFile = 16 << 20
)

// Config is a configuration file. Its paths are relative to the working folder, as flags' are.
type Config struct {
	Inputs Inputs
	// Sources, AuditLogs, Needs and Applies are the evidence.
	Sources          []Source
	AuditLogs, Needs []string
	// Applies holds SUBJECT=PATH.
	Applies []string
	// Models and Operators are files that extend the built-in tables.
	Models, Operators []string
	// Members holds [GROUP=]FILE.
	Members                               []string
	MembersUserPrefix, MembersGroupPrefix string
	// Assume holds the IDs of the accepted assumptions.
	Assume []string
	// FailOn is a severity, "never" or "".
	FailOn       string
	Acceptances  []risk.Acceptance
	AcceptedGaps diag.GapAcceptances
	Invariants   []risk.Invariant
	Installs     origin.Choices
}

// Inputs mean what the flags of the same names do.
type Inputs struct {
	Files, Kustomizations, Values, Set     []string
	Exclude, Charts, Repositories, Cloud   []string
	Release, InstallNamespace, KubeVersion string
	Destination                            string
}

// Source is a Go program's folder, and the subject that runs it if that has to be said.
type Source struct {
	Dir     string
	Subject rbac.Subject
}

// SourceArguments returns Sources as --source takes them.
func (c *Config) SourceArguments() []string {
	arguments := make([]string, len(c.Sources))
	for i, source := range c.Sources {
		arguments[i] = source.Dir
		if !source.Subject.IsZero() {
			arguments[i] = source.Subject.String() + "=" + source.Dir
		}
	}
	return arguments
}

// Read reads a configuration file. The error wraps fs.ErrNotExist if there is none.
func Read(path string) (*Config, error) {
	file, err := textfile.Open(path, strings.NewReader(""))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	text, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if err != nil {
		return nil, textfile.ReadError(path, err)
	}
	if len(text) > largestFile {
		return nil, diag.Errorf(diag.Position{File: path}, "the configuration is larger than %d MiB", largestFile>>20)
	}
	return Parse(path, text)
}

// Parse reads the text of a configuration file, whose path its own paths are relative to. An
// unknown key is an error, because a misspelt one would silently loosen the gate.
func Parse(path string, text []byte) (*Config, error) {
	r := newReader(path)
	root := r.document(text)
	r.checkVersion(root)
	c := &Config{}
	r.fields(root, "the configuration", fields{
		"version":            func(*yaml.Node) {},
		"inputs":             func(n *yaml.Node) { c.Inputs = r.inputs(n) },
		"sources":            func(n *yaml.Node) { c.Sources = each(r, n, r.source) },
		"auditLogs":          func(n *yaml.Node) { c.AuditLogs = each(r, n, r.path) },
		"needs":              func(n *yaml.Node) { c.Needs = each(r, n, r.path) },
		"applies":            func(n *yaml.Node) { c.Applies = each(r, n, r.applied) },
		"models":             func(n *yaml.Node) { c.Models = each(r, n, r.path) },
		"operators":          func(n *yaml.Node) { c.Operators = each(r, n, r.path) },
		"members":            func(n *yaml.Node) { c.Members = each(r, n, r.membersFile) },
		"membersUserPrefix":  func(n *yaml.Node) { c.MembersUserPrefix = r.word(n) },
		"membersGroupPrefix": func(n *yaml.Node) { c.MembersGroupPrefix = r.word(n) },
		"assume":             func(n *yaml.Node) { c.Assume = each(r, n, r.assumption) },
		"failOn":             func(n *yaml.Node) { c.FailOn = r.failOn(n) },
		"accept":             func(n *yaml.Node) { c.Acceptances = slices.Concat(each(r, n, r.acceptance)...) },
		"installs":           func(n *yaml.Node) { c.Installs = r.installs(n) },
		"acceptGaps":         func(n *yaml.Node) { c.AcceptedGaps = each(r, n, r.gapAcceptance) },
		"invariants":         func(n *yaml.Node) { c.Invariants = r.invariants(n) },
	})
	if r.err != nil {
		return nil, r.err
	}
	return c, nil
}

// checkVersion comes first, so that a newer file is refused as that and not for its keys.
func (r *reader) checkVersion(root *yaml.Node) {
	for i := 0; root.Kind == yaml.MappingNode && i+1 < len(root.Content); i += 2 {
		if root.Content[i].Value != "version" {
			continue
		}
		value := root.Content[i+1]
		switch version, err := strconv.Atoi(r.text(value)); {
		case err != nil, version < 1:
			r.fail(value, "the version must be a whole number, such as %d", Version)
		case version > Version:
			r.fail(value, "this file is version %d, but this Leastwise reads only versions up to %d", version, Version).advise("upgrade Leastwise")
		}
		return
	}
	r.fail(root, "the configuration has no version").advise("start the file with \"version: %d\"", Version)
}

func (r *reader) inputs(node *yaml.Node) (inputs Inputs) {
	r.fields(node, "inputs", fields{
		"files":            func(n *yaml.Node) { inputs.Files = each(r, n, r.path) },
		"kustomizations":   func(n *yaml.Node) { inputs.Kustomizations = each(r, n, r.path) },
		"values":           func(n *yaml.Node) { inputs.Values = each(r, n, r.path) },
		"set":              func(n *yaml.Node) { inputs.Set = each(r, n, r.word) },
		"exclude":          func(n *yaml.Node) { inputs.Exclude = each(r, n, r.word) },
		"charts":           func(n *yaml.Node) { inputs.Charts = each(r, n, r.path) },
		"cloud":            func(n *yaml.Node) { inputs.Cloud = each(r, n, r.path) },
		"repositories":     func(n *yaml.Node) { inputs.Repositories = each(r, n, r.repository) },
		"destination":      func(n *yaml.Node) { inputs.Destination = r.word(n) },
		"release":          func(n *yaml.Node) { inputs.Release = r.word(n) },
		"installNamespace": func(n *yaml.Node) { inputs.InstallNamespace = r.word(n) },
		"kubeVersion": func(n *yaml.Node) {
			inputs.KubeVersion = r.word(n)
			parsed(r, n, snapshot.ParseVersion)
		},
	})
	return inputs
}

func (r *reader) installs(node *yaml.Node) (choices origin.Choices) {
	r.fields(node, "installs", fields{
		"own":    func(n *yaml.Node) { choices.Own = each(r, n, r.word) },
		"addOns": func(n *yaml.Node) { choices.AddOns = each(r, n, r.word) },
	})
	return choices
}

// repository returns [URL=]DIR.
func (r *reader) repository(node *yaml.Node) string {
	return r.labelledPath(node, "a repository", "url", "dir")
}

func (r *reader) applied(node *yaml.Node) string {
	var subject, path string
	r.fields(node, "an entry of applies", fields{
		"subject": func(n *yaml.Node) { subject = parsed(r, n, rbac.ParseSubject).String() },
		"path":    func(n *yaml.Node) { path = r.path(n) },
	}, "subject", "path")
	return subject + "=" + path
}

// membersFile returns [GROUP=]FILE.
func (r *reader) membersFile(node *yaml.Node) string {
	return r.labelledPath(node, "an entry of members", "group", "file")
}

// labelledPath reads a path, or a mapping with a word and a path, which it returns as WORD=PATH.
func (r *reader) labelledPath(node *yaml.Node, what, wordKey, pathKey string) string {
	if node.Kind == yaml.ScalarNode {
		return r.path(node)
	}
	var word, path string
	r.fields(node, what, fields{
		wordKey: func(n *yaml.Node) { word = r.word(n) },
		pathKey: func(n *yaml.Node) { path = r.path(n) },
	}, wordKey, pathKey)
	return word + "=" + path
}

func (r *reader) source(node *yaml.Node) (source Source) {
	if node.Kind == yaml.ScalarNode {
		return Source{Dir: r.path(node)}
	}
	r.fields(node, "a source", fields{
		"dir":     func(n *yaml.Node) { source.Dir = r.path(n) },
		"subject": func(n *yaml.Node) { source.Subject = parsed(r, n, rbac.ParseSubject) },
	}, "dir")
	return source
}

func (r *reader) failOn(node *yaml.Node) string {
	if r.text(node) == "never" {
		return "never"
	}
	return parsed(r, node, diag.ParseSeverity).String()
}

func (r *reader) assumption(n *yaml.Node) string {
	id := r.text(n)
	if _, err := assume.Lookup(id); err != nil {
		r.fail(n, "%v", err)
	}
	return id
}
