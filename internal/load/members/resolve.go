package members

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Source is how a membership from a file says where it came from.
const Source = "the members file"

// Resolved is what files say, in the cluster's names.
type Resolved struct {
	Members []snapshot.Member
	// Listed are the users whose groups the files give, even if those are none. There is none if the files have a hole.
	Listed   map[rbac.Subject]bool
	Warnings []diag.Warning
}

// Resolve reads the files together, because a group of one may be a member in another.
func Resolve(files []*File, cluster Cluster) (Resolved, error) {
	r := &resolver{Resolved: Resolved{Listed: map[rbac.Subject]bool{}}, described: map[string]bool{},
		users: newNames(rbac.KindUser, cluster.UserPrefix, cluster.Known), groups: newNames(rbac.KindGroup, cluster.GroupPrefix, cluster.Known)}
	for _, f := range files {
		if err := r.read(f); err != nil {
			return Resolved{}, err
		}
	}
	r.nestUntyped()
	r.checkGroups(files)
	r.Members = throughNestedGroups(r.Members)
	return r.Resolved, nil
}

type resolver struct {
	Resolved
	users, groups *names
	// described are the groups whose members the files give, even if those are none.
	described map[string]bool
	// given has the group of each --members GROUP=FILE.
	given []snapshot.Member
}

func (r *resolver) read(f *File) error {
	rows, err := r.oriented(f)
	if err != nil {
		return err
	}
	r.Warnings = append(r.Warnings, f.warnings...)
	users := r.choose(f, r.users, lists.Filter(rows, func(x row) bool { return !x.nested }), func(x row) []cell { return x.users })
	groups := r.choose(f, r.groups, rows, func(x row) []cell { return x.groups })
	var in []spelled
	if f.group != "" {
		in = []spelled{groups.readGiven()}
		r.given = append(r.given, snapshot.Member{Group: in[0].name, Position: f.at(0)})
	}
	for _, x := range rows {
		if f.group == "" {
			in = groups.readGroups(x)
		} else if hasText(x.groups) {
			return f.errorf(x.line, "the file names its groups itself").WithRemedy("give --members only the file, without %s=", f.group)
		}
		for _, group := range in {
			r.described[group.name] = r.described[group.name] || len(x.users) > 0
		}
		for _, member := range r.membersOf(x, users, groups) {
			if f.group == "" && len(x.groups) > 0 {
				r.Listed[member.Subject] = true
			}
			for _, group := range in {
				if !utf8.ValidString(member.Subject.Name + group.name) {
					return f.errorf(x.line, "a name is not in UTF-8").WithRemedy(`save the file as "CSV UTF-8"`)
				}
				r.Members = append(r.Members, snapshot.Member{Subject: member.Subject, Group: group.name, Source: Source, Position: f.at(x.line), Unsure: member.Unsure || group.isGuess})
			}
		}
	}
	r.Warnings = slices.Concat(r.Warnings, users.warnings(), groups.warnings())
	if f.group == "" && groups.matches == 0 && len(groups.prefixed)+len(groups.aside) == 0 {
		r.Warnings = append(r.Warnings, diag.Warnf(f.at(0), "no binding names a group of this file"))
	}
	return nil
}

// nestUntyped takes a member with the name of another group for that group too. A user's own group is not one.
func (r *resolver) nestUntyped() {
	hasOwnGroup := map[rbac.Subject]bool{}
	asGroup := func(m snapshot.Member) string {
		return r.groups.prefixed(strings.TrimPrefix(m.Subject.Name, r.users.prefix))
	}
	doubtful := lists.Filter(r.Members, func(m snapshot.Member) bool {
		return m.Subject.Kind == rbac.KindUser && !r.users.known[m.Subject.Name] && r.described[asGroup(m)]
	})
	for _, m := range doubtful {
		hasOwnGroup[m.Subject] = hasOwnGroup[m.Subject] || m.Group == asGroup(m)
	}
	for i, m := range lists.Filter(doubtful, func(m snapshot.Member) bool { return !hasOwnGroup[m.Subject] }) {
		if m.Subject = rbac.Group(asGroup(m)); i == 0 {
			r.Warnings = append(r.Warnings, diag.Warnf(m.Position, "the member %q is also a group, so Leastwise takes it for both; for a nested group, write %s", m.Subject.Name, m.Subject))
		}
		r.Members = append(r.Members, m)
	}
}

// checkGroups warns of what only all files together can show.
func (r *resolver) checkGroups(files []*File) {
	nested := lists.Filter(r.Members, func(m snapshot.Member) bool { return m.Subject.Kind == rbac.KindGroup })
	for _, given := range r.given {
		if !r.groups.known[given.Group] && !slices.ContainsFunc(nested, func(m snapshot.Member) bool { return m.Subject.Name == given.Group }) {
			r.Warnings = append(r.Warnings, diag.Warnf(given.Position, "no binding names group:%s; in --members GROUP=FILE, write GROUP as the bindings do", given.Group))
		}
	}
	holes := lists.Filter(nested, func(m snapshot.Member) bool { return !r.described[m.Subject.Name] })
	if len(holes) > 0 {
		first, inner := holes[0], lists.Distinct(lists.Map(holes, func(m snapshot.Member) string { return m.Subject.String() }))
		r.Warnings = append(r.Warnings, diag.Warnf(first.Position,
			"no file has the members of %s (%s), so anyone may be in group:%s; add --members GROUP=FILE for each, or correct the type if it is a user",
			words.Count(len(inner), "nested group"), words.Few(inner, 3), first.Group))
	}
	if len(holes) > 0 || slices.ContainsFunc(files, func(f *File) bool { return f.partial }) {
		clear(r.Listed)
	}
}

func (r *resolver) membersOf(x row, users, groups *column) []snapshot.Member {
	if x.nested {
		return lists.Map(groups.readNested(x), func(s spelled) snapshot.Member {
			return snapshot.Member{Subject: rbac.Group(s.name), Unsure: s.isGuess}
		})
	}
	return lists.Map(users.read(x.users, x.line), func(s spelled) snapshot.Member {
		if subject, err := rbac.ParseSubject(s.written); err == nil && subject.Kind != rbac.KindUser && !r.users.known[s.name] {
			if subject.Kind == rbac.KindGroup {
				subject.Name, s.isGuess = r.groups.spell(subject.Name)
			}
			return snapshot.Member{Subject: subject, Unsure: s.isGuess}
		}
		return snapshot.Member{Subject: rbac.FromUsername(s.name), Unsure: s.isGuess}
	})
}

// oriented lets the cluster's names say whether the keys of a plain map are groups or users.
func (r *resolver) oriented(f *File) ([]row, error) {
	if !f.unoriented {
		return f.rows, nil
	}
	swapped := lists.Map(f.rows, func(x row) row { return row{line: x.line, users: x.groups, groups: x.users} })
	fits := func(rows []row) bool {
		return slices.ContainsFunc(rows, func(x row) bool {
			return slices.ContainsFunc(x.groups, func(c cell) bool { return slices.ContainsFunc(r.groups.in(c), r.groups.recognises) })
		})
	}
	switch asIs := fits(f.rows); {
	case asIs == fits(swapped):
		return nil, f.errorf(f.rows[0].line, "neither the file nor the bindings show whether these keys are users or groups").
			WithRemedy(`put them under the key "groups:" or "users:"`)
	case asIs:
		return f.rows, nil
	default:
		return swapped, nil
	}
}

// choose takes the field that has most of the cluster's names, and of equals the likeliest.
func (r *resolver) choose(f *File, n *names, rows []row, side func(row) []cell) *column {
	byKey := lists.GroupBy(slices.Concat(lists.Map(rows, side)...), func(c cell) string { return c.key })
	var columns []*column
	for _, key := range byKey.Keys {
		c := &column{file: f, names: n, field: byKey.Items[key][0].field}
		for _, one := range byKey.Items[key] {
			written, _ := n.guessIn(one)
			c.all = append(c.all, written...)
		}
		if c.matches = len(lists.Filter(lists.Distinct(slices.Clone(c.all)), n.recognises)); len(c.all) > 0 {
			columns = append(columns, c)
		}
	}
	if len(columns) == 0 {
		return &column{file: f, names: n}
	}
	slices.SortStableFunc(columns, func(a, b *column) int {
		return cmp.Or(b.matches-a.matches, slices.Index(preference, a.key)-slices.Index(preference, b.key))
	})
	best := columns[0]
	best.order = lists.Map(columns, func(c *column) string { return c.key })
	for _, other := range columns[1:] {
		if n.kind == rbac.KindGroup && (other.matches > 0 || other.field.isIn(furtherGroupKeys)) {
			continue // readGroups takes these too.
		}
		together := slices.ContainsFunc(rows, func(x row) bool { return best.isIn(side(x)) && other.isIn(side(x)) })
		if together && other.matches == best.matches && !other.field.isIn(plainKeys) && !slices.Equal(other.all, best.all) {
			r.Warnings = append(r.Warnings, diag.Warnf(f.at(0), "%q and %q have different names, and nothing shows which of them the cluster uses; Leastwise takes %q, so remove that if it is wrong",
				best.title, other.title, best.title))
			break
		}
	}
	return best
}

// throughNestedGroups puts the members of a group also in the groups that this group is in.
func throughNestedGroups(members []snapshot.Member) []snapshot.Member {
	bySubject := lists.GroupBy(members, func(m snapshot.Member) rbac.Subject { return m.Subject })
	var all []snapshot.Member
	for _, subject := range bySubject.Keys {
		if subject.Kind == rbac.KindGroup {
			continue
		}
		seen := map[string]bool{}
		for queue := slices.Clone(bySubject.Items[subject]); len(queue) > 0; queue = queue[1:] {
			if m := queue[0]; !seen[m.Group] {
				seen[m.Group], all = true, append(all, m)
				for _, outer := range bySubject.Items[rbac.Group(m.Group)] {
					// Not every provider puts the outer groups in a token.
					outer.Subject, outer.Source, outer.Unsure = subject, Source+", through group:"+m.Group, true
					queue = append(queue, outer)
				}
			}
		}
	}
	return all
}
