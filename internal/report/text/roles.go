package text

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/marker"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// neededRule is a rule with the condition under which it is needed.
type neededRule struct {
	rbac.Rule
	when string
}

// scopedRules returns one owner's needs as rules by scope, the unconditional ones first.
// A run-time namespace becomes home, unless that is "".
func scopedRules(records []needs.Record, home string) (scopes []rbac.Scope, rules map[rbac.Scope][]neededRule) {
	// A logged need has no name, and would undo a name that the source gives.
	inSource := rbac.NewSet(lists.Map(slices.DeleteFunc(slices.Clone(records), func(r needs.Record) bool { return r.Program == "" || r.When != "" }),
		func(r needs.Record) rbac.Permission { return withRunTimeNamespace(r.Permission(), home) })...)
	byWhen := map[string][]rbac.Permission{}
	for _, r := range records {
		n := needs.Need{Permission: withRunTimeNamespace(r.Permission(), home), Evidence: r.Evidence}
		if !needs.IsPublic(n.Permission) && (r.Program != "" || !n.MetBy(inSource)) {
			byWhen[r.When] = append(byWhen[r.When], n.Permission)
		}
	}
	certain := rbac.NewSet(byWhen[""]...)
	rules = map[rbac.Scope][]neededRule{}
	for _, when := range slices.Sorted(maps.Keys(byWhen)) {
		set := certain
		if when != "" {
			set = rbac.NewSet(byWhen[when]...).Difference(certain)
		}
		for scope, permissions := range lists.GroupBy(set.Slice(), func(p rbac.Permission) rbac.Scope { return p.Scope }).Items {
			for _, rule := range rbac.NewSet(permissions...).Rules() {
				rules[scope] = append(rules[scope], neededRule{rule, when})
			}
		}
	}
	return slices.SortedFunc(maps.Keys(rules), rbac.Scope.Compare), rules
}

func withRunTimeNamespace(p rbac.Permission, home string) rbac.Permission {
	if p.Scope == rbac.RunTimeNamespace && home != "" {
		p.Scope = rbac.InNamespace(home)
	}
	return p
}

// deniedOnly returns the denied requests that are not also required, as one is that was allowed later.
func deniedOnly(found *report.Needs) []needs.Record {
	byOwner, required := lists.GroupBy(found.Needs, recordOwner).Items, map[owner]rbac.Set{}
	return lists.Filter(found.Denied, func(r needs.Record) bool {
		o := recordOwner(r)
		if _, known := required[o]; !known {
			required[o] = rbac.NewSet(lists.Map(byOwner[o], func(need needs.Record) rbac.Permission {
				return withRunTimeNamespace(need.Permission(), o.subject.Namespace)
			})...)
		}
		return !needs.Need{Permission: r.Permission(), Evidence: r.Evidence}.MetBy(required[o])
	})
}

// caveats are what a generated role leaves out, as lines for comments.
func caveats(needs *report.Needs) []string {
	var lines []string
	for _, log := range needs.Logs {
		lines = append(lines, fmt.Sprintf("From an audit log of %s.", log.Window()))
	}
	for _, r := range deniedOnly(needs) {
		lines = append(lines, fmt.Sprintf("Denied in the log, and not granted here: %s, for %s", r.Permission(), r.Subject))
	}
	for _, r := range needs.Needs {
		for _, e := range r.Evidence {
			if e.AllowedBy.OnlyOthers() {
				lines = append(lines, fmt.Sprintf("Allowed by %s in the log, and also granted here: %s, for %s", e.AllowedBy.Describe(), r.Permission(), r.Subject))
			}
		}
	}
	for _, gap := range needs.Gaps {
		lines = append(lines, Join("Gap: ", gap.Message, At(gap.Position)).String())
	}
	return lines
}

// WriteMarkers writes needs as kubebuilder markers. A run-time namespace is the subject's, or else
// the placeholder "system" that kubebuilder's kustomization replaces.
func WriteMarkers(w io.Writer, needs *report.Needs) error {
	var out strings.Builder
	comment := func(text string) { out.WriteString("// " + Printable(text) + "\n") }
	byOwner := lists.GroupBy(needs.Needs, recordOwner).Items
	for _, o := range ownersOf(needs) {
		comment("What " + o.String() + " needs")
		scopes, rules := scopedRules(byOwner[o], cmp.Or(o.subject.Namespace, "system"))
		when := ""
		for _, scope := range scopes {
			for _, rule := range rules[scope] {
				switch rule.when {
				case when:
				case "":
					comment("Always:")
				default:
					comment("When " + rule.when + ":")
				}
				when = rule.when
				out.WriteString(marker.Format(rule.Rule, scope.Namespace()) + "\n")
			}
		}
		out.WriteString("\n")
	}
	for _, line := range caveats(needs) {
		comment(line)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteRoles writes needs as roles, with bindings where the subject is known. A run-time namespace
// is the subject's, or else home; without either, the Role names none and goes where it is applied.
func WriteRoles(w io.Writer, needs *report.Needs, home string) error {
	var out strings.Builder
	for _, line := range caveats(needs) {
		out.WriteString("# " + Printable(line) + "\n")
	}
	byOwner := lists.GroupBy(needs.Needs, recordOwner).Items
	taken := map[string]int{}
	for _, o := range ownersOf(needs) {
		name := roleName(o)
		taken[name]++
		if taken[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, taken[name])
		}
		scopes, rules := scopedRules(byOwner[o], cmp.Or(o.subject.Namespace, home))
		for _, scope := range scopes {
			writeRole(&out, name, scope, rules[scope], o.subject)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var notInNames = regexp.MustCompile(`[^a-z0-9.]+`)

// roleName ends in "-needs" so that applying the role cannot overwrite one such as "admin".
func roleName(o owner) string {
	name := o.subject.Namespace + "-" + o.subject.Name
	if o.program != "" {
		parent, _, _ := strings.Cut(o.program, "/cmd/")
		name = path.Base(o.program)
		if parent != o.program && path.Base(parent) != name {
			name = path.Base(parent) + "-" + name
		}
	}
	return strings.TrimLeft(notInNames.ReplaceAllString(strings.ToLower(name)+"-needs", "-"), "-.")
}

func writeRole(out *strings.Builder, name string, scope rbac.Scope, rules []neededRule, subject rbac.Subject) {
	kind := "Role"
	if scope == rbac.ClusterWide {
		kind = "ClusterRole"
	}
	if scope == rbac.RunTimeNamespace {
		// It may be applied in a namespace that has a Role of its own here.
		name += "-own"
	}
	head := func(kind string) {
		fmt.Fprintf(out, "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: %s\nmetadata:\n  name: %s\n", kind, name)
		if scope == rbac.RunTimeNamespace {
			out.WriteString("  # Apply this in the namespace that the program works in. That is often the namespace where it runs.\n")
		} else if scope != rbac.ClusterWide {
			fmt.Fprintf(out, "  namespace: %s\n", yamlWord(scope.Namespace()))
		}
	}
	head(kind)
	out.WriteString("rules:\n")
	when := ""
	for _, rule := range rules {
		if rule.when != when {
			out.WriteString("# When " + Printable(rule.when) + ":\n")
		}
		when = rule.when
		writeRule(out, rule.Rule)
	}
	if subject.IsZero() {
		return
	}
	head(kind + "Binding")
	fmt.Fprintf(out, "roleRef:\n  apiGroup: rbac.authorization.k8s.io\n  kind: %s\n  name: %s\nsubjects:\n", kind, name)
	if subject.Kind == rbac.KindServiceAccount {
		fmt.Fprintf(out, "- kind: ServiceAccount\n  name: %s\n  namespace: %s\n", yamlWord(subject.Name), yamlWord(subject.Namespace))
		return
	}
	subjectKind := "User"
	if subject.Kind == rbac.KindGroup {
		subjectKind = "Group"
	}
	fmt.Fprintf(out, "- apiGroup: rbac.authorization.k8s.io\n  kind: %s\n  name: %s\n", subjectKind, yamlWord(cmp.Or(subject.Username(), subject.Name)))
}

func writeRule(out *strings.Builder, rule rbac.Rule) {
	bullet := "- "
	for _, field := range []struct {
		name   string
		values []string
	}{
		{"apiGroups", rule.APIGroups}, {"resources", rule.Resources}, {"resourceNames", rule.ResourceNames},
		{"nonResourceURLs", rule.NonResourceURLs}, {"verbs", rule.Verbs},
	} {
		if len(field.values) > 0 {
			fmt.Fprintf(out, "%s%s: [%s]\n", bullet, field.name, strings.Join(lists.Map(field.values, yamlWord), ", "))
			bullet = "  "
		}
	}
}

var (
	plainYAML = regexp.MustCompile(`^[a-z/][a-z0-9./-]*$`)
	// yamlKeywords are those of YAML 1.1, which Kubernetes reads.
	yamlKeywords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// yamlWord quotes all but plain names. Go's escapes for valid UTF-8 are YAML's too.
func yamlWord(text string) string {
	if plainYAML.MatchString(text) && !slices.Contains(yamlKeywords, text) {
		return text
	}
	return strconv.Quote(text)
}
