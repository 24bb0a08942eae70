package report

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/diag"
	"leastwise/internal/fix"
	"leastwise/internal/fix/edit"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/load"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// Fix is the result of "fix". There is one only for a fix that has passed its proof.
type Fix struct {
	Header
	// Only lists the resources that were selected, if any were.
	Only     []string       `json:"only"`
	Subjects []FixedSubject `json:"subjects"`
	// Lost is all that changes in anyone's access.
	Lost    []Change       `json:"lost"`
	Changes []ObjectChange `json:"changes"`
	// Delete lists the objects that applying the result leaves in force.
	Delete []Object `json:"delete"`
	PathChanges
	// Markers are those in the source that would bring back what is lost.
	Markers []StaleMarker `json:"markers"`
	// Files are those that change, and Written says whether they were saved.
	Files   []ChangedFile `json:"files"`
	Written bool          `json:"written"`
	// Bystanders counts the other subjects whose access was proved to be the same.
	Bystanders int `json:"bystanders"`
}

// FixedSubject says how far one subject was narrowed, and what stood in the way.
type FixedSubject struct {
	Subject rbac.Subject  `json:"subject"`
	Before  compare.Count `json:"before"`
	After   compare.Count `json:"after"`
	// Needed are the calls that a change to the code would make narrower or, with --only, all
	// that need the selected resources.
	Needed []Kept `json:"needed"`
	// Reserved is what stays although nothing is known to need it.
	Reserved []Kept     `json:"reserved"`
	Left     []Leftover `json:"left"`
	// Missing is what it needs or was denied and does not have. A fix never grants it.
	Missing []rbac.Permission `json:"missing"`
	// Path is the way to cluster-admin that it still has.
	Path *Path `json:"path,omitempty"`
}

// Kept is permissions that stay for one reason.
type Kept struct {
	Permissions []rbac.Permission `json:"permissions"`
	Reason      string            `json:"reason"`
	diag.Position
	// Unlock is the change to the code that would make a narrower grant enough.
	Unlock string `json:"unlock,omitempty"`
}

// Leftover is a binding that gives more than is needed, and why it stays.
type Leftover struct {
	Grant   Grant  `json:"grant"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// Object names a role or a binding.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// The values of ObjectChange.Action.
const (
	ActionEdit   = "edit"
	ActionAdd    = "add"
	ActionDelete = "delete"
)

// ObjectChange is what happens to one role or binding.
type ObjectChange struct {
	Action string `json:"action"`
	Object
	// Position is the object's or, for a new one, that of the binding that it follows.
	diag.Position
	// Rules are those that change in a role. Subjects are those that leave a binding, or a new one's.
	Rules    []RuleChange   `json:"rules,omitempty"`
	Subjects []rbac.Subject `json:"subjects,omitempty"`
}

// RuleChange is a rule, absent for a new role, and the rules that take its place.
type RuleChange struct {
	diag.Position
	Before *rbac.Rule  `json:"before,omitempty"`
	After  []rbac.Rule `json:"after"`
}

// The values of ChangedFile.Origin.
const (
	OriginFile       = "file"
	OriginCompressed = "compressed-file"
	OriginStdin      = "stdin"
	OriginHelm       = "helm"
	OriginKustomize  = "kustomize"
	OriginCluster    = "cluster"
)

// ChangedFile is the change to one text. For a template or a kustomization's file, that is its rendering.
type ChangedFile struct {
	File   string `json:"file"`
	Origin string `json:"origin"`
	Diff   string `json:"diff"`
}

// NewFix reports a fix that was made from the usages.
func NewFix(result *fix.Result, usages *check.Result, only narrow.Selection) (*Fix, error) {
	f := &Fix{
		Header: NewHeader(result.Before.Snapshot, usages.Gaps...), Only: Map(only, rbac.Permission.Target),
		Lost: Map(result.Lost, newChange), Changes: objectChanges(result.Plan), Delete: Map(result.Plan.Deleted(), newObject),
		Files: []ChangedFile{}, Markers: []StaleMarker{},
	}
	f.Warnings = append(f.Warnings, usages.Warnings...)
	f.Subjects = Map(usages.Usages, func(usage *check.Usage) FixedSubject { return newFixedSubject(result, usage, only) })
	for _, subject := range result.Before.Subjects() {
		if usages.For(subject) == nil {
			f.Bystanders++
		}
	}
	for _, file := range result.Edited {
		if !file.Changed() {
			continue
		}
		changed, err := newChangedFile(file, result.Files == nil)
		if err != nil {
			return nil, err
		}
		f.Files = append(f.Files, changed)
	}
	slices.SortStableFunc(f.Files, func(a, b ChangedFile) int { return strings.Compare(a.File, b.File) })
	return f, nil
}

// AddPaths says which ways to cluster-admin the fix closes, and which its subjects still have.
func (f *Fix) AddPaths(before, after *reach.Graph) {
	f.PathChanges = NewPathChanges(before, after)
	for i := range f.Subjects {
		if path, found := after.Path(f.Subjects[i].Subject, reach.ClusterAdmin); found {
			f.Subjects[i].Path = new(NewPath(path))
		}
	}
}

func newChangedFile(file *edit.File, fromCluster bool) (changed ChangedFile, err error) {
	changed = ChangedFile{File: file.Name, Origin: map[load.Origin]string{
		load.FromFile: OriginFile, load.FromCompressedFile: OriginCompressed,
		load.FromStdin: OriginStdin, load.FromHelm: OriginHelm, load.FromKustomize: OriginKustomize,
	}[file.Origin]}
	if fromCluster {
		changed.Origin = OriginCluster
	}
	label := file.Name
	if changed.IsRendered() {
		label += " (rendered)"
	}
	changed.Diff, err = file.Diff(label)
	return changed, err
}

// IsRendered reports whether the text is made from the file, and so is not the file's own.
func (f ChangedFile) IsRendered() bool { return f.Origin == OriginHelm || f.Origin == OriginKustomize }

func newObject(meta *snapshot.Meta) Object { return Object{meta.Kind, meta.Namespace, meta.Name} }

func objectChanges(plan *narrow.Plan) []ObjectChange {
	action := map[bool]string{false: ActionEdit, true: ActionDelete}
	changes := []ObjectChange{}
	for _, role := range plan.Roles {
		change := ObjectChange{Action: action[role.Delete], Object: newObject(&role.Role.Meta), Position: role.Role.Position}
		for i, rules := range role.Rules {
			if written := &role.Role.Written[i]; role.Changes(i) {
				change.Rules = append(change.Rules, RuleChange{written.Position, &written.Rule, NonNil(rules)})
			}
		}
		changes = append(changes, change)
	}
	for _, binding := range plan.Bindings {
		changes = append(changes, ObjectChange{
			Action: action[binding.Delete], Object: newObject(&binding.Binding.Meta), Position: binding.Binding.Position, Subjects: binding.Remove,
		})
	}
	for _, added := range plan.Added {
		rules := Map(added.Role.Rules, func(rule snapshot.Rule) rbac.Rule { return rule.Rule })
		changes = append(changes,
			ObjectChange{Action: ActionAdd, Object: newObject(&added.Role.Meta), Position: added.Origin.Position, Rules: []RuleChange{{After: rules}}},
			ObjectChange{Action: ActionAdd, Object: newObject(&added.Binding.Meta), Position: added.Origin.Position, Subjects: []rbac.Subject{added.Subject}})
	}
	return changes
}

func newFixedSubject(result *fix.Result, usage *check.Usage, only narrow.Selection) FixedSubject {
	subject := FixedSubject{Subject: usage.Subject, Needed: neededBy(usage, only), Reserved: []Kept{}, Left: []Leftover{}, Missing: []rbac.Permission{}}
	subject.Before, subject.After = compare.Counts(result.Before, result.After, usage.Subject)
	explained := usage.Used
	for _, reserve := range usage.Reserves {
		if kept := reserve.Permissions.Difference(explained).Filter(only.Touches); !kept.IsEmpty() {
			subject.Reserved = append(subject.Reserved, Kept{Permissions: kept.Slice(), Reason: reserve.Reason, Position: reserve.Position})
			explained = explained.Union(kept)
		}
	}
	for _, left := range result.Plan.Left {
		if left.Subject == usage.Subject {
			subject.Left = append(subject.Left, Leftover{NewGrant(access.Attachment{Binding: left.Binding}.Grant(nil)), left.Message, left.Remedy})
		}
	}
	for _, missing := range usage.Missing() {
		if missing.When == "" && only.Touches(missing.Permission) {
			subject.Missing = append(subject.Missing, missing.Permission)
		}
	}
	return subject
}

// neededBy gathers granted needs by the call, or the log, that shows them. Those that the code
// could do without come first, and Secrets first among them.
func neededBy(usage *check.Usage, only narrow.Selection) []Kept {
	kept := []Kept{}
	for _, n := range usage.Needs {
		if len(n.Evidence) == 0 || !only.Touches(n.Permission) || !usage.Granted.Overlaps(n.Permission) {
			continue
		}
		if why := reasonFor(n); why.Unlock != "" || len(only) > 0 {
			i := slices.IndexFunc(kept, func(k Kept) bool {
				return k.Position == why.Position && k.Reason == why.Reason && k.Unlock == why.Unlock
			})
			if i < 0 {
				i, kept = len(kept), append(kept, why)
			}
			kept[i].Permissions = rbac.NewSet(append(kept[i].Permissions, n.Permission)...).Slice()
		}
	}
	rank := func(k Kept) int {
		switch {
		case k.Unlock == "":
			return 2
		case slices.ContainsFunc(k.Permissions, func(p rbac.Permission) bool { return p.Target() == "secrets" }):
			return 0
		default:
			return 1
		}
	}
	slices.SortStableFunc(kept, func(a, b Kept) int { return cmp.Compare(rank(a), rank(b)) })
	return kept
}

// reasonFor prefers evidence that names a change to the code.
func reasonFor(n needs.Need) Kept {
	evidence := n.Evidence[max(slices.IndexFunc(n.Evidence, func(e needs.Evidence) bool { return e.Unlock != "" }), 0)]
	why := Kept{Reason: cmp.Or(evidence.Reason, "a call"), Position: evidence.Position, Unlock: evidence.Unlock}
	if evidence.Kind == needs.FromAuditLog {
		why = Kept{Reason: "requests in the audit log"}
	}
	if n.Conditional() {
		why.Reason += ", when " + n.WhenText()
	}
	return why
}
