package programs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// Share counts the cases that went badly.
type Share struct{ Bad, Of int }

// Good returns the percentage that went well, which is 100 with no cases.
func (s Share) Good() float64 {
	if s.Of == 0 {
		return 100
	}
	return 100 * float64(s.Of-s.Bad) / float64(s.Of)
}

func (s Share) String() string { return fmt.Sprintf("%d/%d", s.Bad, s.Of) }

func (s *Share) count(bad bool) {
	s.Of++
	if bad {
		s.Bad++
	}
}

func (s *Share) add(other Share) { s.Bad, s.Of = s.Bad+other.Bad, s.Of+other.Of }

// Figures measure the narrowed RBAC of some programs.
type Figures struct {
	// Broken counts programs.
	Broken Share
	// Unremoved counts the permissions on resources that a program never names.
	Unremoved Share
	// Unconfined counts the operations whose namespace is a constant, the pod's own, or set by the
	// Deployment. One is unconfined if any of its requests is still granted cluster-wide.
	Unconfined Share
}

// Score has the figures for all programs, and for those with each part.
type Score struct {
	Figures
	ByPart map[string]*Figures
}

func (s *Score) add(p *Program, granted policy, broken bool) {
	var unremoved Share
	for _, resource := range p.NeverNamed() {
		for _, verb := range allVerbs {
			anywhere, _ := granted.grants(verb, resource)
			unremoved.count(anywhere)
		}
	}
	for _, figures := range s.figuresFor(p.AllParts()) {
		figures.Broken.count(broken)
		figures.Unremoved.add(unremoved)
	}
	for _, task := range p.Tasks {
		if !p.confinable(task) {
			continue
		}
		unconfined := slices.ContainsFunc(task.Requests, func(r Request) bool {
			_, clusterWide := granted.grants(r.Verb, r.Resource)
			return clusterWide
		})
		for _, figures := range s.figuresFor(slices.Concat(p.Parts, task.Parts)) {
			figures.Unconfined.count(unconfined)
		}
	}
}

// confinable leaves out a task whose resource another task may need cluster-wide.
func (p *Program) confinable(task Task) bool {
	for _, other := range p.Tasks {
		isWide := !other.Origin.confinable() || slices.ContainsFunc(other.later, func(r Request) bool { return r.Namespace == "" })
		for _, r := range task.Requests {
			resource, _, _ := strings.Cut(r.Resource, "/")
			if isWide && slices.Contains(other.resources, resource) {
				return false
			}
		}
	}
	return task.Origin.confinable() && len(task.Requests) > 0
}

func (s *Score) figuresFor(parts []string) []*Figures {
	all := []*Figures{&s.Figures}
	for _, part := range parts {
		if s.ByPart[part] == nil {
			s.ByPart[part] = &Figures{}
		}
		all = append(all, s.ByPart[part])
	}
	return all
}

// Table lists the parts that have something to improve, worst first. A program's broken and
// unremoved counts go to all of its parts, so look for the parts with the highest shares.
func (s *Score) Table() string {
	badness := func(part string) float64 {
		f := s.ByPart[part]
		return 300 - f.Broken.Good() - f.Unremoved.Good() - f.Unconfined.Good()
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "broken\tunconfined\tunremoved\tpart")
	for _, part := range slices.SortedFunc(maps.Keys(s.ByPart), func(a, b string) int {
		return cmp.Or(cmp.Compare(badness(b), badness(a)), cmp.Compare(a, b))
	}) {
		if f := s.ByPart[part]; badness(part) > 0 {
			fmt.Fprintf(table, "%v\t%v\t%v\t%s\n", f.Broken, f.Unconfined, f.Unremoved, part)
		}
	}
	_ = table.Flush() // a strings.Builder does not fail
	return text.String()
}
