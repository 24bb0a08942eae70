package load

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/load/limit"
	"leastwise/internal/snapshot"
)

// FileStatus says what became of a file.
type FileStatus struct {
	File   string
	Status Status
	Reason string
}

// Status is the end of a file. There is no fourth.
type Status string

// The statuses.
const (
	StatusRead Status = "read"
	// StatusSkipped is for a file that is known to grant nothing, or that the user left out.
	StatusSkipped Status = "skipped"
	StatusGap     Status = "gap"
)

// ledger holds every file that was met, by its real path. A file that nothing has accounted for when the
// reading ends is opened, and is a gap unless it is shown to grant nothing.
type ledger map[string]*FileStatus

func (l ledger) add(path string) *FileStatus {
	realPath := RealPath(path)
	if l[realPath] == nil {
		l[realPath] = &FileStatus{File: path}
	}
	return l[realPath]
}

func (l ledger) skip(path, reason string) { l.add(path).set(StatusSkipped, reason) }

// set keeps the first status, and does nothing for a file that is not in the ledger.
func (f *FileStatus) set(status Status, reason string) {
	if f != nil && f.Status == "" {
		f.Status, f.Reason = status, reason
	}
}

// enter records the files of a part that counts.
func (l ledger) enter(part *Part) {
	switch {
	case part.Kind == FilePart && part.sources[0].holdsObjects():
		l.add(part.Path).set(StatusRead, words.Count(part.sources[0].found.count, "object"))
	case part.Kind == FilePart:
		l.skip(part.Path, "it has no Kubernetes object")
	case part.err != nil && !part.isSkipped:
		reason, folder := part.Path+" does not render", RealPath(part.Path)
		for realPath, file := range l {
			if slices.Contains(part.Files, realPath) || realPath == part.MainFile() || part.Kind == ChartPart && IsWithin(folder, realPath) {
				file.set(StatusGap, reason)
			}
		}
	case part.err != nil:
	default:
		reason := "for " + map[PartKind]string{ChartPart: "chart ", KustomizationPart: "kustomization "}[part.Kind] + part.Path
		l[part.MainFile()].set(StatusRead, reason)
		for _, realPath := range part.Files {
			l[realPath].set(StatusRead, reason)
		}
	}
}

// examineRest gives a status to each file that has none, and adds the gaps to the objects that were read.
func (l ledger) examineRest(ctx context.Context, read *snapshot.Objects) error {
	var unused []*source
	for _, realPath := range slices.Sorted(maps.Keys(l)) {
		switch file := l[realPath]; {
		case file.Status != "":
		case IsManifestFile(withoutCompression(file.File)):
			unused = append(unused, fileSource(file.File, true))
		case isPackageOfItsFolder(file.File):
			file.set(StatusSkipped, "it is a package of the chart around it")
		case isTemplateFile(file.File):
			read.Gaps = append(read.Gaps, examineOther(file.File)...)
			file.set(StatusSkipped, "it mentions no binding")
		case isArchive(file.File):
			read.Gaps = append(read.Gaps, examineOther(file.File)...)
			file.set(StatusSkipped, "no tool applies an archive that is not a chart")
		}
	}
	if err := readSources(ctx, unused, Options{}); err != nil {
		return err
	}
	unbound := map[string][]string{}
	for _, s := range unused {
		gaps := leftOut(s, read)
		if len(gaps) == 0 && len(s.found.Roles) > 0 {
			unbound[filepath.Dir(s.Name)] = append(unbound[filepath.Dir(s.Name)], filepath.Base(s.Name))
		}
		read.Gaps = append(read.Gaps, gaps...)
		l.skip(s.Name, "nothing includes it, and it would grant nothing")
	}
	for _, folder := range slices.Sorted(maps.Keys(unbound)) {
		read.Warnings = append(read.Warnings, diag.Warnf(diag.Position{File: folder},
			"roles that nothing includes or binds were not read: %s", words.Few(unbound[folder], 3)))
	}
	return nil
}

// isPackageOfItsFolder recognises what `helm package` leaves in a chart's folder.
func isPackageOfItsFolder(path string) bool {
	if !isArchive(path) {
		return false
	}
	packed, _, isChart := ChartIdentity(path)
	around, _, _ := ChartIdentity(filepath.Dir(path))
	return isChart && packed == around
}

// examineOther looks at a template, or at an archive that no chart was read from.
func examineOther(path string) []diag.Gap {
	at := diag.Position{File: path}
	text, err := readStart(path, limit.ObjectBytes)
	switch gap, isStandIn := standIn(at, text); {
	case err != nil:
		return []diag.Gap{diag.GapStandIn.New(at, "this file cannot be read")}
	case isArchive(path) && isChartArchive(path):
		return []diag.Gap{diag.GapLeftOut.New(at, "this chart was not rendered, because it is inside a chart or a kustomization")}
	case isArchive(path) && isStandIn && !strings.HasPrefix(string(text), "\x1f\x8b"):
		return []diag.Gap{gap}
	case !isArchive(path) && mentionsBinding(text):
		return []diag.Gap{diag.GapNotRendered.New(at, "this %s file defines a binding, and Leastwise does not render it", filepath.Ext(path)).
			WithRemedy("give its output with -f, and leave the file out with --exclude")}
	}
	return nil
}

func readStart(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

// leftOut returns the gaps for a file that no chart or kustomization includes.
func leftOut(s *source, read *snapshot.Objects) []diag.Gap {
	gap := func(at diag.Position, what string) []diag.Gap {
		return []diag.Gap{diag.GapLeftOut.New(at, "%s was not read, because no chart or kustomization includes this file", what)}
	}
	if s.err != nil && s.mentionsRBAC {
		return gap(diag.Position{File: s.Name}, "the RBAC in this template")
	}
	for _, binding := range s.found.Bindings {
		if !slices.ContainsFunc(read.Bindings, func(other *snapshot.Binding) bool { return grantsTheSame(binding, other) }) {
			return gap(binding.Position, binding.Title())
		}
	}
	for _, role := range s.found.Roles {
		if isInUse(role, read) {
			return gap(role.Position, role.Title()+", which is bound or aggregated,")
		}
	}
	for _, document := range s.found.documents {
		if document.Installs() {
			return gap(document.Position, fmt.Sprintf("what %s %s installs", document.Kind, document.Name))
		}
	}
	return s.found.Gaps
}

// grantsTheSame recognises a binding that a chart has copied from one of its files.
func grantsTheSame(a, b *snapshot.Binding) bool {
	return a.Title() == b.Title() && a.RoleRef == b.RoleRef &&
		slices.EqualFunc(a.Subjects, b.Subjects, func(x, y snapshot.BoundSubject) bool { return x.Subject == y.Subject })
}

// isInUse reports whether a role that was not read would give its rules to someone.
func isInUse(role *snapshot.Role, read *snapshot.Objects) bool {
	named := snapshot.RoleRef{Kind: role.Kind, Name: role.Name}
	inScope := func(namespace string) bool {
		return role.Kind == snapshot.KindClusterRole || namespace == "" || cmp.Or(role.Namespace, namespace) == namespace
	}
	sameRules := func(other *snapshot.Role) bool {
		return other.Kind == role.Kind && other.Name == role.Name &&
			slices.EqualFunc(role.Rules, other.Rules, func(a, b snapshot.Rule) bool { return a.Equal(&b.Rule) })
	}
	if slices.ContainsFunc(read.Roles, sameRules) {
		return false
	}
	if slices.ContainsFunc(read.Bindings, func(b *snapshot.Binding) bool { return b.RoleRef == named && inScope(b.Namespace) }) {
		return true
	}
	if role.Kind != snapshot.KindClusterRole {
		return false
	}
	for _, other := range read.Roles {
		for i := range other.Aggregation {
			selector, err := metav1.LabelSelectorAsSelector(&other.Aggregation[i])
			if err == nil && selector.Matches(labels.Set(role.Labels)) && isBound(other.Name, read) {
				return true
			}
		}
	}
	// Each of these roles aggregates the one before it.
	defaults := snapshot.UserFacingRoles()
	for i, name := range defaults {
		if role.Labels["rbac.authorization.k8s.io/aggregate-to-"+name] == "true" {
			return slices.ContainsFunc(defaults[i:], func(name string) bool { return isBound(name, read) })
		}
	}
	return false
}

func isBound(clusterRole string, read *snapshot.Objects) bool {
	named := snapshot.RoleRef{Kind: snapshot.KindClusterRole, Name: clusterRole}
	return slices.ContainsFunc(read.Bindings, func(b *snapshot.Binding) bool { return b.RoleRef == named })
}

// close returns the statuses. Files whose names no tool reads as manifests get one row for all.
func (l ledger) close(gaps []diag.Gap) []FileStatus {
	for _, gap := range gaps {
		for _, place := range append([]diag.Warning{{Position: gap.Position}}, gap.Details...) {
			if file := l[RealPath(place.File)]; file != nil && (gap.Unreadable || gap.Accepted != "") {
				file.Status, file.Reason = StatusGap, string(gap.Kind)
			}
		}
	}
	var files []FileStatus
	others := 0
	for _, file := range l {
		if file.Status == "" {
			others++
		} else {
			files = append(files, *file)
		}
	}
	slices.SortFunc(files, func(a, b FileStatus) int { return strings.Compare(a.File, b.File) })
	if others > 0 {
		files = append(files, FileStatus{Status: StatusSkipped, Reason: words.Count(others, "other file") + ": no tool applies a file with such a name"})
	}
	return files
}
