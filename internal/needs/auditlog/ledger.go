package auditlog

import (
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

// outcome is what a request shows about a permission.
type outcome uint8

const (
	// used, denied and impersonationDenied are a request's own outcome. Each request has one.
	used outcome = iota
	denied
	impersonationDenied
	// alsoUsed and alsoDenied are checks made within a request.
	alsoUsed
	alsoDenied
	// arrived is a request's arrival, and impersonating says that it was then made as someone else.
	arrived
	impersonating
)

// tallyKey says whose requests a tally counts, and for what.
type tallyKey struct {
	kind       needs.LogKind
	subject    rbac.Subject
	permission rbac.Permission
	outcome    outcome
}

// tally sums the events of one tallyKey.
type tally struct {
	tallyKey
	// stages counts events by stage. Audit IDs would take memory for each request, and clients
	// can choose them, so a request is counted once by taking the stage that was logged most.
	stages   [received + 1]int
	evidence needs.Evidence
	groups   []string
	// lastGroups is a hash of the latest event's groups as written, to save reading the same again.
	lastGroups uint64
}

// ledger holds tallies, which grow with the distinct permissions and not with the events.
type ledger struct {
	tallies map[string]*tally
	key     []byte
	seed    maphash.Seed
}

func newLedger() ledger { return ledger{tallies: map[string]*tally{}, seed: maphash.MakeSeed()} }

func (l *ledger) count(e *event, who *identity, how outcome, verb []byte, what *target, named bool) {
	// No byte of UTF-8 is 0xff.
	key := append(append(l.key[:0], byte(how)), e.kind...)
	for _, field := range [...][]byte{who.name, verb, what.group, what.resource, what.subresource, what.namespace, what.url} {
		key = append(append(key, 0xff), field...)
	}
	l.key = key
	t := l.tallies[string(key)]
	if t == nil {
		t = &tally{tallyKey: tallyKey{e.kind, rbac.FromUsername(validText(who.name)), what.permission(verb), how}}
		l.tallies[string(key)] = t
	}
	t.stages[e.stage] += e.weight
	// The event's reason is about the actor's request, and not about the caller's impersonation.
	if (how == used || how == alsoUsed) && (who == &e.impersonated || len(e.impersonated.name) == 0) {
		t.evidence.AllowedBy |= e.allowedBy(who)
	} else {
		t.evidence.AllowedBy |= needs.ByBuiltIn
	}
	t.noteTime(e.when)
	t.noteName(what.name)
	t.evidence.Unnamed = t.evidence.Unnamed || !named && len(what.url) == 0
	if hash := maphash.Bytes(l.seed, who.groups); hash != t.lastGroups {
		t.lastGroups = hash
		t.noteGroups(stringsIn(who.groups))
	}
}

func validText(text []byte) string { return strings.ToValidUTF8(string(text), "\uFFFD") }

func (t *target) permission(verb []byte) rbac.Permission {
	if len(t.url) > 0 {
		return rbac.Permission{Verb: validText(verb), URL: validText(t.url)}
	}
	p := rbac.Permission{Verb: validText(verb), Group: validText(t.group), Resource: validText(t.resource), Scope: rbac.InNamespace(validText(t.namespace))}
	if len(t.subresource) > 0 {
		p.Resource += "/" + validText(t.subresource)
	}
	return p
}

func (t *tally) noteTime(when time.Time) {
	if when.IsZero() {
		return
	}
	if t.evidence.Time.IsZero() || when.Before(t.evidence.Time) {
		t.evidence.Time = when
	}
	if when.After(t.evidence.Last) {
		t.evidence.Last = when
	}
}

// noteName keeps the names that sort first, which makes them independent of the events' order.
func (t *tally) noteName(name []byte) {
	names := t.evidence.Names
	if len(name) == 0 || t.evidence.MoreNames && names[len(names)-1] <= string(name) {
		return
	}
	i := len(names)
	for i > 0 && names[i-1] >= string(name) {
		i--
	}
	if i < len(names) && names[i] == string(name) {
		return
	}
	if len(names) == needs.MaxNames {
		t.evidence.MoreNames = true
		if i == len(names) {
			return
		}
		names = names[:len(names)-1]
	}
	t.evidence.Names = slices.Insert(names, i, string(name))
}

func (t *tally) noteGroups(groups []string) {
	for _, group := range groups {
		if i, found := slices.BinarySearch(t.groups, group); !found {
			t.groups = slices.Insert(t.groups, i, group)
		}
	}
}

// merge adds another worker's tallies to l's.
func (l *ledger) merge(other *ledger) {
	for key, theirs := range other.tallies {
		ours := l.tallies[key]
		if ours == nil {
			l.tallies[key] = theirs
			continue
		}
		for stage, count := range theirs.stages {
			ours.stages[stage] += count
		}
		ours.evidence = needs.MergeEvidence([]needs.Evidence{ours.summary(), theirs.summary()})[0]
		ours.noteGroups(theirs.groups)
	}
}

func (t *tally) summary() needs.Evidence {
	evidence := t.evidence
	evidence.Kind, evidence.Count = needs.FromAuditLog, slices.Max(t.stages[:])
	if evidence.AllowedBy.IsZero() {
		evidence.AllowedBy = 0
	}
	return evidence
}

// profile returns what the tallies say, unsorted.
func (l *ledger) profile() needs.Profile {
	var p needs.Profile
	for _, t := range l.tallies {
		n := needs.Need{Permission: t.permission, Subject: t.subject, Evidence: []needs.Evidence{t.summary()}}
		switch {
		case t.outcome == used && t.permission.HasWildcard():
			// Such a request can only have been a 404, and a role made from it would grant far more.
		case t.outcome == used || t.outcome == alsoUsed:
			p.Needs = append(p.Needs, n)
		case t.outcome == denied || t.outcome == alsoDenied:
			p.Denied = append(p.Denied, n)
		}
	}
	p.Logs, p.Gaps = l.coverage(), l.unanswered()
	return p
}

// coverage returns a Log for each kind of log. Each subject's tallies are joined first, so that
// the long lists of subjects are sorted only once.
func (l *ledger) coverage() []needs.Log {
	bySubject := map[tallyKey]needs.Log{}
	for _, t := range l.tallies {
		log := needs.Log{Kind: t.kind, From: t.evidence.Time, To: t.evidence.Last, Subjects: []needs.LoggedSubject{{Subject: t.subject, Groups: t.groups}}}
		log.OtherAuthorizers = t.evidence.AllowedBy.Others()
		if t.outcome <= impersonationDenied {
			log.Requests = t.summary().Count
			log.HasReads = t.permission.URL == "" && slices.Contains(rbac.ReadVerbs, t.permission.Verb)
		}
		key := tallyKey{kind: t.kind, subject: t.subject}
		bySubject[key] = log.Join(bySubject[key])
	}
	totals, subjects := map[needs.LogKind]needs.Log{}, map[needs.LogKind][]needs.LoggedSubject{}
	for _, log := range bySubject {
		subjects[log.Kind], log.Subjects = append(subjects[log.Kind], log.Subjects...), nil
		totals[log.Kind] = log.Join(totals[log.Kind])
	}
	var logs []needs.Log
	for kind, total := range totals {
		logs = append(logs, total.Join(needs.Log{Subjects: subjects[kind]}))
	}
	return logs
}

// unanswered returns a gap for each subject with requests that arrived and were never seen again.
func (l *ledger) unanswered() []diag.Gap {
	answered := map[tallyKey]bool{}
	for _, t := range l.tallies {
		if t.outcome <= impersonationDenied || t.outcome == impersonating {
			answered[tallyKey{subject: t.subject, permission: t.permission}] = true
		}
	}
	open := map[rbac.Subject][]rbac.Permission{}
	for _, t := range l.tallies {
		if t.outcome == arrived && !answered[tallyKey{subject: t.subject, permission: t.permission}] {
			open[t.subject] = append(open[t.subject], t.permission)
		}
	}
	var gaps []diag.Gap
	for subject, permissions := range open {
		concerns := rbac.NewSet(permissions...).Slice()
		shown := make([]string, len(concerns))
		for i, p := range concerns {
			shown[i] = p.String()
		}
		gaps = append(gaps, diag.GapLogUnanswered.New(diag.Position{},
			"the log shows that a request was received, but not its result or which user it impersonated, if any: %s", words.Few(shown, 3)).
			About(subject, "").Concerning(concerns...))
	}
	return gaps
}
