package text

import (
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// mostObjects is how many roles and bindings a list has without --all.
const mostObjects = 40

// Fix shows what each subject loses and what stays, then the changes and how to apply them.
func Fix(fix *report.Fix, all bool) *Page {
	page := &Page{}
	if len(fix.Changes) == 0 {
		page.Line(0, Strong("Nothing to change."))
	}
	lost := fix.Lost.BySubject()
	assumed := lists.GroupBy(fix.Assumptions, func(a report.Assumption) rbac.Subject { return a.Subject }).Items
	hasMore := func(s report.FixedSubject) bool { return len(s.Missing)+len(assumed[s.Subject]) > 0 }
	keepsAtHome := map[rbac.Subject]bool{}
	groups := foldSubjects(fix.Subjects, func(s report.FixedSubject) (_ rbac.Subject, key lists.Key) {
		keepsAtHome[s.Subject] = slices.ContainsFunc(slices.Concat(s.Needed, s.Reserved), func(kept report.Kept) bool {
			return !kept.Permissions.At(rbac.InNamespace(s.Subject.Namespace)).IsEmpty()
		})
		if !hasMore(s) && len(s.Members)+len(s.Offers) == 0 {
			key = likeness(s).With(lost[s.Subject].Like())
		}
		return s.Subject, key
	})
	writeSubjects(page, groups, all, hasMore, func(s rbac.Subject) bool { return keepsAtHome[s] || atHome(lost)(s) }, func(s report.FixedSubject) { fixedSubject(page, fix, s, lost[s.Subject], all) })
	for _, removed := range fix.Removed {
		removedSubject(page, removed, lost[removed.Subject], all)
	}
	notSeen(page, fix.NotSeen, all)
	// A way to cluster-admin is in the part of a narrowed subject already.
	isShown := lists.SetOf(lists.Map(lists.Filter(fix.Subjects, func(s report.FixedSubject) bool { return s.Path != nil }), func(s report.FixedSubject) rbac.Subject { return s.Subject }))
	waysBack(page, lists.Filter(fix.WaysBack, func(way report.WayBack) bool { return way.Subject.IsPeople() || !isShown[way.Subject] }), all)
	pathChanges(page, fix.PathChanges, all)
	if len(fix.Changes) == 0 {
		return page
	}
	page.Heading("Changes")
	objectChanges(page, fix, all)
	page.Break()
	proof(page, fix)
	if !fix.Written {
		page.Break()
		page.Code(0, "diff", strings.Join(lists.Map(fix.Files, func(file report.ChangedFile) string { return file.Diff }), ""))
	}
	page.Heading("Next")
	nextSteps(page, fix)
	staleMarkers(page, fix.Markers, all)
	deletions(page, fix)
	return page
}

func proof(page *Page, fix *report.Fix) {
	var claims []string
	if len(fix.Subjects) > 0 {
		claims = append(claims, "it keeps all that the evidence shows or leaves possible")
	}
	if len(fix.Removed) > 0 {
		claims = append(claims, "no binding that it may change names a removed subject")
	}
	page.Line(0, Good("Proved"), " on the edited text, read back: ", strings.Join(claims, ", "), ", it grants nothing new, and the ",
		words.Count(fix.Bystanders, "other subject has", "other subjects have"), " the same access.")
	if len(fix.Subjects) > 0 {
		page.Line(0, proofBasis(fix))
	}
}

// FixBeside is what must still be said when the fixed manifests themselves are the output.
func FixBeside(fix *report.Fix, all bool) *Page {
	page := &Page{}
	if len(fix.Changes) == 0 {
		page.Line(0, "Nothing to change; run without -o to see why.")
	}
	if offered := lists.Filter(fix.Assumptions, func(a report.Assumption) bool { return !a.Accepted }); len(offered) > 0 {
		page.Line(0, "More can go if you accept an assumption; run without -o to see which.")
	}
	deletions(page, fix)
	for _, subject := range fix.Subjects {
		if !subject.Dropped.IsEmpty() || len(subject.MembersNotSeen) > 0 {
			page.Heading(Name(subject.Subject))
			judgedBy(page, subject.JudgedBy, all)
			dropped(page, subject.Dropped, all)
		}
	}
	for _, removed := range fix.Removed {
		page.Heading(Name(removed.Subject))
		remainsOfRemoved(page, removed, all)
	}
	notSeen(page, fix.NotSeen, all)
	waysBack(page, fix.WaysBack, all)
	return page
}

// likeness is equal for subjects that keep the same for the same reasons.
func likeness(s report.FixedSubject) lists.Key {
	key := lists.Key{}.With(s.Before, s.After, len(s.Needed), s.Path != nil, s.Path != nil && s.Path.Assumed)
	for _, kept := range slices.Concat(s.Needed, s.Reserved) {
		key = key.With(kept.Permissions.KeyFor(rbac.InNamespace(s.Subject.Namespace)), kept.Reason, kept.Position)
	}
	for _, left := range s.Left {
		key = key.With(left.Grant.BindingTitle(), left.Message)
	}
	return key
}

func fixedSubject(page *Page, fix *report.Fix, subject report.FixedSubject, rows report.Rows[report.Change], all bool) {
	page.Heading(Name(subject.Subject))
	judgedBy(page, subject.JudgedBy, all)
	if !fix.Written {
		offers(page, subject, all)
	}
	lost, at := foldNamespaces(rows, all)
	if len(lost) == 0 {
		page.Line(1, "keeps its ", counted(subject.Before))
	} else {
		page.Line(1, "goes from ", counted(subject.Before), " to ", Strong(counted(subject.After)), ", and loses")
		changeTables(page, 2, Good("-"), lost, at, "keeps", all)
	}
	dropped(page, subject.Dropped, all)
	if len(fix.Only) > 0 {
		keptList(page, "Kept, because it is needed", "for ", subject.Needed, atMost(6, all))
	} else {
		keptList(page, "Kept, but a change to the code would make less enough", "for ", subject.Needed, atMost(2, all))
	}
	certain := lists.Filter(subject.Reserved, func(kept report.Kept) bool { return all || len(kept.Assumptions) == 0 })
	keptList(page, "Kept, because it may be needed", "", certain, atMost(4, all))
	assumptions(page, fix.Assumptions, subject.Subject, all)
	leftovers(page, "Not narrowed", subject.Left, all)
	if len(subject.Missing) > 0 {
		page.Break()
		page.Line(1, Warn("Needed but not granted"), ", and a fix never grants: ", permissionsInBrief(subject.Missing, atMost(3, all)))
	}
	if subject.Path != nil {
		page.Break()
		page.Line(1, Warn("Still reaches cluster-admin"), assumedMark(subject.Path.Assumed))
		if all {
			Steps(page, 2, subject.Path.Steps)
			return
		}
		page.Line(2, subject.Path.Steps[0].Text)
		page.Line(2, Hint("--all shows every step"))
	}
}

func leftovers(page *Page, title string, list []report.Leftover, all bool) {
	if len(list) > 0 {
		page.Break()
		page.Line(1, Warn(title))
	}
	for i, left := range list {
		if i == mostObjects && !all {
			page.Line(2, Hidden("and "+words.Count(len(list)-i, "more binding")))
			break
		}
		page.Item(2, Binding(left.Grant), At(left.Grant.Position), ": ", left.Message)
		if left.Remedy != "" {
			page.Line(3, Dim(left.Remedy))
		}
	}
}

func counted(count report.Count) string {
	return fmt.Sprintf("%s (%d cluster-wide)", words.Count(count.Permissions, "permission"), count.ClusterWide)
}

// keptList shows at most so many reasons, each after the lead, and all of them in full for 0.
func keptList(page *Page, title, lead string, list []report.Kept, most int) {
	for i, kept := range list {
		if i == 0 {
			page.Break()
			page.Line(1, Strong(title))
		}
		if i == most && most > 0 {
			page.Line(2, Hidden("and "+words.Count(len(list)-most, "more reason")))
			return
		}
		permissions, at := foldSet(kept.Permissions, most == 0)
		page.Item(2, foldedInBrief(permissions, at, atMost(3, most == 0)))
		page.Line(3, lead, kept.Reason, At(kept.Position))
		if kept.Unlock != "" {
			page.Line(3, Good("To narrow it:"), " ", kept.Unlock)
		}
	}
}

func objectChanges(page *Page, fix *report.Fix, all bool) {
	rendered := lists.SetOf(lists.Map(lists.Filter(fix.Files, report.ChangedFile.IsRendered), func(f report.ChangedFile) string { return f.File }))
	for i, change := range fix.Changes {
		if i == mostObjects && !all {
			page.Line(1, Hidden("and "+words.Count(len(fix.Changes)-i, "more change")))
			return
		}
		object := Join(change.Kind, " ", Name(change.QualifiedName()))
		switch {
		case change.Action == report.ActionDelete:
			page.Item(1, "delete ", object, At(change.Position))
		case change.Action == report.ActionAdd && len(change.Subjects) > 0:
			page.Item(1, "add ", object, " for ", Names(change.Subjects, 0))
		case change.Action == report.ActionAdd:
			page.Item(1, "add ", object, " with ", words.Count(len(change.Rules[0].After), "rule"))
		case len(change.Subjects) > 0:
			page.Item(1, "take ", Names(change.Subjects, atMost(mostObjects, all)), " out of ", object, At(change.Position))
		default:
			page.Item(1, "change ", words.Count(len(change.Rules), "rule"), " of ", object, At(change.Position))
			// The diff of a rendering does not show where to edit, so these lines do.
			if rendered[change.File] {
				ruleChanges(page, change.Rules)
			}
		}
	}
}

func ruleChanges(page *Page, changes []report.RuleChange) {
	for _, change := range changes {
		if len(change.After) == 0 {
			page.Item(2, "remove ", ruleInBrief(*change.Before), At(change.Position))
			continue
		}
		page.Item(2, "replace ", ruleInBrief(*change.Before), At(change.Position))
		for _, rule := range change.After {
			page.Line(3, "with ", ruleInBrief(rule))
		}
	}
}

func ruleInBrief(rule rbac.Rule) Text {
	text := Join(strings.Join(rule.Verbs, ", "), " on ", Names(slices.Concat(rule.Resources, rule.NonResourceURLs), 0))
	if len(rule.ResourceNames) > 0 {
		text = Join(text, " named ", Names(rule.ResourceNames, 0))
	}
	return text
}

func nextSteps(page *Page, fix *report.Fix) {
	files := map[string][]string{}
	for _, file := range fix.Files {
		if !slices.Contains(files[file.Origin], file.File) {
			files[file.Origin] = append(files[file.Origin], file.File)
		}
	}
	const component = "-o kustomize prints a component to lay over the install"
	switch {
	case fix.Written:
		page.Item(1, "Wrote ", Names(files[report.OriginFile], 0), ". Review and apply as usual.")
	case len(files[report.OriginHelm]) > 0:
		page.Item(1, "Make these changes in ", Names(files[report.OriginHelm], 0), ": a template is never edited from its rendering. Or ", component, ".")
	case len(files[report.OriginKustomize]) > 0:
		page.Item(1, "Make these changes in ", Names(files[report.OriginKustomize], 0), ". Or ", component, ".")
	case len(files[report.OriginCluster]) > 0:
		page.Item(1, "-o yaml prints these roles and bindings, for kubectl apply. If a chart or a GitOps tool installs them, change them there too.")
	case len(files[report.OriginStdin])+len(files[report.OriginCompressed]) > 0:
		page.Item(1, "-o yaml prints the whole input, fixed, and ", component, ".")
	default:
		page.Item(1, "--write edits ", Names(files[report.OriginFile], 3), " in place, -o yaml prints the whole input, and ", component, ".")
	}
}

func staleMarkers(page *Page, markers []report.StaleMarker, all bool) {
	const most = 8
	if len(markers) > 0 {
		page.Item(1, "Change ", words.Count(len(markers), "marker"), " too, or controller-gen will write the permissions back:")
	}
	for i, stale := range markers {
		switch {
		case i == most && !all:
			page.Line(2, Hidden("and "+words.Count(len(markers)-most, "more marker")))
			return
		case len(stale.Replacement) == 0:
			page.Line(2, "remove ", Name(stale.Position))
		default:
			page.Line(2, "replace ", Name(stale.Position), " with")
			page.Code(3, "go", strings.Join(stale.Replacement, "\n"))
		}
	}
}

func deletions(page *Page, fix *report.Fix) {
	if len(fix.Delete) == 0 {
		return
	}
	page.Item(1, Warn("After applying, delete "+words.Count(len(fix.Delete), "object")), ", which kubectl apply leaves in force:")
	commands := lists.Map(fix.Delete, func(object report.Object) string {
		words := []string{"kubectl", "delete", strings.ToLower(object.Kind), diag.ShellWord(object.Name)}
		if strings.HasPrefix(object.Name, "-") {
			words = []string{"kubectl", "delete", diag.ShellWord(strings.ToLower(object.Kind) + "/" + object.Name)}
		}
		if object.Namespace != "" {
			words = append(words, "-n", diag.ShellWord(object.Namespace))
		}
		return strings.Join(words, " ")
	})
	page.Code(2, "sh", strings.Join(commands, "\n"))
}
