// Package model holds what is known about libraries without reading them: which packages to read,
// and what the functions of the others return, change and ask of the API server.
// docs/source-models.md describes the format.
package model

import (
	"slices"

	"golang.org/x/mod/semver"

	"leastwise/internal/needs"
)

// Function says what some library functions do. It stands in for their bodies.
type Function struct {
	// Match lists patterns for "import/path.Func" and "import/path.Type.Method".
	Match    []Pattern `yaml:"match"`
	Versions `yaml:",inline"`
	// Unread limits the model to functions whose bodies are not read.
	Unread bool `yaml:"unread"`

	// New makes the result a new handle with these attributes. It inherits the others from the receiver.
	New Assignments `yaml:"new"`
	// Returns makes the result an existing value.
	Returns *Expr `yaml:"returns"`
	// Sets adds values to attributes of the receiver, an argument or the result.
	Sets Assignments `yaml:"sets"`
	// Fills says that the call writes an API object or a list that it has fetched.
	Fills *Fill `yaml:"fills"`
	// Does names a behaviour that the analyser implements, and With lists its operands.
	Does Behaviour `yaml:"does"`
	With []*Expr   `yaml:"with"`
	// Short is a flag's one-letter name, and Variables are the environment variables that replace its default.
	Short     *Expr `yaml:"short"`
	Variables *Expr `yaml:"variables"`
	// Appends is set for a list flag that adds each value, with its commas, to what the variable holds.
	Appends bool `yaml:"appends"`
	// SetsWhenParsed marks the declarations and the parsing of a library that writes variables only while it parses.
	SetsWhenParsed bool `yaml:"setsWhenParsed"`
	// Discovers is set if the results that no other key gives say which APIs the cluster serves.
	Discovers bool `yaml:"discovers"`

	Requests []Request `yaml:"requests"`
}

// Versions limits a model to some versions of the function's module.
type Versions struct {
	Since  string `yaml:"since"`
	Before string `yaml:"before"`
}

// Fill says which object a call overwrites, and with what identity.
type Fill struct {
	Object    *Expr `yaml:"object"`
	Namespace *Expr `yaml:"namespace"`
	Name      *Expr `yaml:"name"`
	// Sent is set if the program sent the object, so that its content is still the program's.
	Sent bool `yaml:"sent"`
}

// Request is something that a call asks of the API server. Exactly one of Object, Resource and URL
// says what it concerns.
type Request struct {
	Versions `yaml:",inline"`
	// Verbs are RBAC verbs; VerbsOf gives HTTP methods instead.
	Verbs   []string `yaml:"verbs"`
	VerbsOf *Expr    `yaml:"verbsOf"`
	// Client is the handle or configuration that makes the request. The default is the receiver.
	Client *Expr `yaml:"client"`

	Object      *Expr `yaml:"object"`
	Group       *Expr `yaml:"group"`
	Resource    *Expr `yaml:"resource"`
	URL         *Expr `yaml:"url"`
	Subresource *Expr `yaml:"subresource"`
	Namespace   *Expr `yaml:"namespace"`
	Name        *Expr `yaml:"name"`
	// Body is the object that is written, where Object only gives its kind.
	Body *Expr `yaml:"body"`

	// Via says how the client's cache takes part.
	Via Route `yaml:"via"`
	// The request is made only where If may be true or set, Unless is not set, and Where may match Is.
	If     *Expr     `yaml:"if"`
	Unless *Expr     `yaml:"unless"`
	Where  *Expr     `yaml:"where"`
	Is     []Pattern `yaml:"is"`
	// IsNot, with Where, leaves the request out where every value certainly matches.
	IsNot []Pattern `yaml:"isNot"`
	// When is a condition outside the program.
	When *needs.Condition `yaml:"when"`
	// Applies is a patch or its type. A server-side apply also creates an object that does not exist.
	Applies *Expr `yaml:"applies"`
	// Maybe makes the request a gap with this message, in place of a need.
	Maybe string `yaml:"maybe"`
	// OnlyIdentity is set if another model reports the request, and this one only says who sends it.
	OnlyIdentity bool `yaml:"onlyIdentity"`
	// Assumption is the ID of one that rules the request out.
	Assumption string `yaml:"assumption"`
	// IfNoNamespace is where the request goes if its namespace is empty, as an event does.
	IfNoNamespace string `yaml:"ifNoNamespace"`
	// Mapped is set if the client looks up whether the kind has namespaces, and ignores the namespace if not.
	Mapped bool `yaml:"mapped"`
	// Prefix is a path that stands before the resource, in place of the client's group.
	Prefix *Expr `yaml:"prefix"`
	// Suffix is set where more may follow the URL.
	Suffix *Expr `yaml:"suffix"`
	// Watch is set where a read becomes a watch.
	Watch *Expr `yaml:"watch"`
	// Reason is shown with the evidence. The default is the function's name.
	Reason string `yaml:"reason"`
	// Unlock is the change to the code that would make less than a cluster-wide grant enough.
	Unlock string `yaml:"unlock"`
}

// Route says how a client's cache takes part in a request.
type Route string

// The routes. The zero Route goes straight to the API server.
const (
	// Cache starts an informer: list and watch in the cache's scope.
	Cache Route = "cache"
	// CacheIfAny is a read that the client's cache serves, unless it has none or bypasses it for the kind.
	CacheIfAny Route = "cache-if-any"
)

// Behaviour is something that a function does which expressions cannot say.
type Behaviour string

// The behaviours, with their operands.
const (
	Nothing        Behaviour = "nothing"         // keeps, changes and calls none of its arguments but functions
	Pure           Behaviour = "pure"            // computes its result from its arguments alone
	Format         Behaviour = "format"          // format, arguments
	Exit           Behaviour = "exit"            // ends the process
	Decode         Behaviour = "decode"          // source, target
	Copy           Behaviour = "copy"            // pointer
	CopyInto       Behaviour = "copy-into"       // source, target
	Reorder        Behaviour = "reorder"         // list
	Flag           Behaviour = "flag"            // name, default, and the variable if it is not the result
	Environment    Behaviour = "environment"     // name
	FeatureGate    Behaviour = "feature-gate"    // name
	Register       Behaviour = "register"        // group version, objects
	KindOf         Behaviour = "kind-of"         // object
	ContextStore   Behaviour = "context-store"   // key, value
	ContextLoad    Behaviour = "context-load"    // key
	Described      Behaviour = "described"       // does only what the model's expressions say
	FirstSet       Behaviour = "first-set"       // a list of values
	SplitKey       Behaviour = "split-key"       // a key of the form namespace/name
	ReadFile       Behaviour = "read-file"       // path
	SetFlag        Behaviour = "set-flag"        // name
	ParseFlags     Behaviour = "parse-flags"     // the arguments that flags are read from
	Remember       Behaviour = "remember"        // a table's name, key, values
	FlagMethod     Behaviour = "flag-method"     // what takes each value, name
	FlagValue      Behaviour = "flag-value"      // name
	ViperValue     Behaviour = "viper-value"     // key
	ViperVariables Behaviour = "viper-variables" // a list of a key and its variables
	Envconfig      Behaviour = "envconfig"       // prefix, target
	SetEnvironment Behaviour = "set-environment" // name, value
	Keep           Behaviour = "keep"            // container, values
	CallOnce       Behaviour = "call-once"       // what holds the functions that it calls, once in a process
	CallByName     Behaviour = "call-by-name"    // values, the names of methods
	Grammar        Behaviour = "grammar"         // a struct whose fields are commands and flags
	RunGrammar     Behaviour = "run-grammar"     // runs the chosen command of such a struct
	Compare        Behaviour = "compare"         // says whether its arguments are equal
	SetNested      Behaviour = "set-nested"      // the keys that lead into an unstructured object
	SetsOwner      Behaviour = "sets-owner"      // the object whose owner references it changes
	RunsPod        Behaviour = "runs-pod"        // the name of the pod's service account
)

// operands is the least number that each behaviour takes.
var operands = map[Behaviour]int{
	"": 0, Nothing: 0, Pure: 0, Format: 2, Exit: 0, Decode: 2, Copy: 1, CopyInto: 2, Reorder: 1, Flag: 2, Environment: 1, FeatureGate: 1,
	Register: 2, KindOf: 1, ContextStore: 2, ContextLoad: 1, Described: 0, FirstSet: 1, SplitKey: 1, ReadFile: 1, SetFlag: 1, ParseFlags: 1,
	Remember: 3, FlagMethod: 2, FlagValue: 1, ViperValue: 1, ViperVariables: 1, Envconfig: 2,
	SetEnvironment: 2, Keep: 2, CallOnce: 1, CallByName: 2, Grammar: 1, RunGrammar: 0, Compare: 0, SetNested: 1, SetsOwner: 1, RunsPod: 1,
}

// Packages says how packages are treated. Of Read and Unread, the longest matching pattern decides.
type Packages struct {
	// Seeds make every package that imports one, however indirectly, worth reading.
	Seeds []Pattern `yaml:"seeds"`
	// Clients are those that a library imports, however indirectly, if it can send a request.
	Clients []Pattern `yaml:"clients"`
	// Read are read in any case.
	Read []Pattern `yaml:"read"`
	// Unread are known by their models alone.
	Unread []Pattern `yaml:"unread"`
	// UnreadGenerators name the tools whose packages are known by the models for that tool.
	UnreadGenerators []string `yaml:"unreadGenerators"`
	// SkippedGenerators name the tools whose files make no requests.
	SkippedGenerators []string `yaml:"skippedGenerators"`
	// SkippedFiles are the names of other such files.
	SkippedFiles []Pattern `yaml:"skippedFiles"`
	// LeaveFlags set no flag of a FlagSet that they are given. Any other library may set all of them.
	LeaveFlags []Pattern `yaml:"leaveFlags"`
}

// Table is the built-in models with the user's laid over them.
type Table struct {
	Packages Packages
	// functions are in order of precedence.
	functions []*Function
}

// Reading says whether the table decides that a package is read, and which way.
func (t *Table) Reading(path string) (read, decided bool) {
	yes, no := longestMatch(t.Packages.Read, path), longestMatch(t.Packages.Unread, path)
	return yes >= no && yes > 0, yes+no > 0
}

// IsSeed reports whether importing the package makes another worth reading.
func (t *Table) IsSeed(path string) bool { return longestMatch(t.Packages.Seeds, path) > 0 }

// LeavesFlags reports whether a package is known to set no flag.
func (t *Table) LeavesFlags(path string) bool { return Matches(t.Packages.LeaveFlags, path) }

// Lookup returns the first model for any of a function's names, or nil. Version is that of the
// function's module.
func (t *Table) Lookup(names []string, version string, read bool) *Function {
	for _, f := range t.functions {
		matches := slices.ContainsFunc(names, func(name string) bool { return Matches(f.Match, name) })
		if matches && f.Include(version) && (!read || !f.Unread) {
			return f
		}
	}
	return nil
}

// Include reports whether a version is among v. An unknown one counts as the newest.
func (v Versions) Include(version string) bool {
	if !semver.IsValid(version) || semver.MajorMinor(version) == "v0.0" {
		return v.Before == ""
	}
	return (v.Since == "" || semver.Compare(version, v.Since) >= 0) && (v.Before == "" || semver.Compare(version, v.Before) < 0)
}
