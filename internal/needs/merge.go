package needs

import (
	"cmp"
	"slices"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
)

// Merge returns all that the profiles say, sorted and with each fact once. It is associative and
// commutative, so evidence can be summarised piece by piece. Counts of requests add up.
func Merge(profiles ...Profile) Profile {
	var all Profile
	for _, p := range profiles {
		all.Requests = append(all.Requests, p.Requests...)
		all.Needs = append(all.Needs, p.Needs...)
		all.Denied = append(all.Denied, p.Denied...)
		all.Gaps = append(all.Gaps, p.Gaps...)
		all.Programs = append(all.Programs, p.Programs...)
		all.Installs = append(all.Installs, p.Installs...)
		all.Logs = append(all.Logs, p.Logs...)
	}
	return Profile{
		Requests: MergeRequests(all.Requests),
		Needs:    MergeNeeds(all.Needs),
		Denied:   MergeNeeds(all.Denied),
		Gaps:     diag.SortGaps(all.Gaps),
		Programs: joinEqual(all.Programs, comparePrograms, joinPrograms),
		Installs: joinEqual(all.Installs, compareInstalls, func(a, _ Install) Install { return a }),
		Logs:     joinEqual(all.Logs, func(a, b Log) int { return cmp.Compare(a.Kind, b.Kind) }, Log.Join),
	}
}

// MergeNeeds sorts needs and joins those that differ only in their evidence. It drops a need whose
// permission is also needed under only some of its conditions.
func MergeNeeds(needs []Need) []Need {
	needs = slices.Clone(needs)
	for i := range needs {
		needs[i].When = joinEqual(needs[i].When, compareConditions, func(a, _ Condition) Condition { return a })
	}
	needs = joinEqual(needs, compareNeeds, func(a, b Need) Need {
		a.Evidence = append(slices.Clip(a.Evidence), b.Evidence...)
		a.FromRequests, a.GuessedPlural = a.FromRequests && b.FromRequests, a.GuessedPlural || b.GuessedPlural
		a.UnknownNamespace, a.UnknownName = a.UnknownNamespace && b.UnknownNamespace, a.UnknownName && b.UnknownName
		if b.Instead == nil {
			a.Instead = nil
		}
		return a
	})
	var kept []Need
	for _, n := range needs {
		if !impliedBy(kept, n) {
			n.Evidence = MergeEvidence(n.Evidence)
			kept = append(kept, n)
		}
	}
	return kept
}

// impliedBy relies on the order of compareNeeds, which puts fewer conditions first.
func impliedBy(earlier []Need, n Need) bool {
	for _, other := range slices.Backward(earlier) {
		if other.Subject != n.Subject || other.Permission != n.Permission || other.Program != n.Program || other.Applied != n.Applied {
			break
		}
		if !slices.ContainsFunc(other.When, func(c Condition) bool { return !slices.Contains(n.When, c) }) {
			return true
		}
	}
	return false
}

// MergeEvidence puts call sites first, each once, and sums the audit events into one record.
func MergeEvidence(evidence []Evidence) []Evidence {
	return joinEqual(evidence, compareEvidence, func(a, b Evidence) Evidence {
		if a.Kind == FromAuditLog {
			return joinLogged(a, b)
		}
		if cmp.Or(cmp.Compare(len(b.Path), len(a.Path)), slices.CompareFunc(b.Path, a.Path, compareFrames)) < 0 {
			return b
		}
		return a
	})
}

// joinEqual returns a sorted copy of items in which those that compare equal are joined.
func joinEqual[T any](items []T, compare func(a, b T) int, join func(a, b T) T) []T {
	sorted := slices.Clone(items)
	slices.SortStableFunc(sorted, compare)
	if len(sorted) == 0 {
		return nil
	}
	joined := sorted[:0]
	for _, item := range sorted {
		if last := len(joined) - 1; last >= 0 && compare(joined[last], item) == 0 {
			joined[last] = join(joined[last], item)
		} else {
			joined = append(joined, item)
		}
	}
	if len(joined) < len(sorted) {
		return slices.Clone(joined) // That frees the rest.
	}
	return slices.Clip(joined)
}

func compareNeeds(a, b Need) int {
	if order := a.Subject.Compare(b.Subject); order != 0 {
		return order
	}
	return cmp.Or(a.Permission.Compare(b.Permission), cmp.Compare(a.Program, b.Program), lists.FalseFirst(a.Applied, b.Applied),
		cmp.Compare(len(a.When), len(b.When)), slices.CompareFunc(a.When, b.When, compareConditions))
}

func compareEvidence(a, b Evidence) int {
	if a.Kind == FromAuditLog || b.Kind == FromAuditLog {
		return lists.FalseFirst(a.Kind == FromAuditLog, b.Kind == FromAuditLog)
	}
	return cmp.Or(lists.FalseFirst(a.Indirect, b.Indirect), a.Compare(b.Position), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Unlock, b.Unlock))
}

func compareFrames(a, b Frame) int {
	return cmp.Or(a.Compare(b.Position), cmp.Compare(a.Function, b.Function))
}

func comparePrograms(a, b Program) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), a.Subject.Compare(b.Subject))
}

func joinPrograms(a, b Program) Program {
	if b.Dir > a.Dir {
		a, b = b, a
	}
	a.Analysis = min(a.Analysis, b.Analysis)
	a.Module, a.Folder = max(a.Module, b.Module), max(a.Folder, b.Folder)
	a.Applier = a.Applier || b.Applier
	a.Impersonates = a.Impersonates || b.Impersonates
	return a
}

func joinLogged(a, b Evidence) Evidence {
	names := lists.SortedUnion(a.Names, b.Names)
	return Evidence{
		Kind:      FromAuditLog,
		Reason:    max(a.Reason, b.Reason),
		Time:      earliest(a.Time, b.Time),
		Last:      latest(a.Last, b.Last),
		Count:     a.Count + b.Count,
		Names:     names[:min(len(names), MaxNames)],
		MoreNames: a.MoreNames || b.MoreNames || len(names) > MaxNames,
		Unnamed:   a.Unnamed || b.Unnamed,
		AllowedBy: a.AllowedBy.join(b.AllowedBy),
	}
}

// Join returns what l and another log of its kind covered together.
func (l Log) Join(other Log) Log {
	return Log{
		Kind:     l.Kind,
		From:     earliest(l.From, other.From),
		To:       latest(l.To, other.To),
		Requests: l.Requests + other.Requests,
		HasReads: l.HasReads || other.HasReads,
		Partial:  l.Partial || other.Partial,
		Subjects: joinEqual(slices.Concat(l.Subjects, other.Subjects),
			func(a, b LoggedSubject) int { return a.Subject.Compare(b.Subject) },
			func(a, b LoggedSubject) LoggedSubject {
				return LoggedSubject{a.Subject, lists.SortedUnion(a.Groups, b.Groups)}
			}),
		OtherAuthorizers: lists.SortedUnion(l.OtherAuthorizers, other.OtherAuthorizers),
	}
}

// earliest passes over the zero time, which an event without a time has.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
