// Package sarif writes the results of audit and check as SARIF 2.1.0, within the part of it
// that GitHub code scanning reads.
package sarif

import (
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/report"
	"leastwise/internal/report/text"
	"leastwise/internal/textfile"
)

// Writer describes the run whose results it writes.
type Writer struct {
	// Version is the program's.
	Version string
	// Dir is the working directory, and Root the top of its repository. Files within Root get addresses that are
	// relative to it, as code scanning needs.
	Dir, Root string
}

// mostResults is how many results code scanning shows of one run.
const mostResults = 5000

// leftOut is the ID of the notification that says what did not fit.
const leftOut = "results-left-out"

// log is a SARIF run under construction.
type log struct {
	Writer
	run *sarif.Run
}

func (w Writer) newLog(header *report.Header) *log {
	l := &log{w, sarif.NewRun().WithTool(sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("Leastwise").WithVersion(w.Version)))}
	complete := !diag.AnyUnreadable(header.Gaps)
	l.run.AddInvocation(sarif.NewInvocation().WithExecutionSuccessful(complete))
	input := header.Input
	input.Files = lists.Map(input.Files, l.uri)
	l.run.WithProperties(sarif.NewPropertyBag().Add("input", input))
	if !header.CreatedAt.IsZero() {
		l.run.Invocations[0].WithEndTimeUtc(header.CreatedAt.Format(time.RFC3339))
	}
	for _, gap := range header.Gaps {
		level, text := sarif.LevelWarning, gap.Message
		if gap.Unreadable {
			level, text = sarif.LevelError, "Incomplete: "+text
		}
		if gap.Accepted != "" {
			text += "; accepted: " + gap.Accepted
		} else if gap.Remedy != "" {
			text += "; " + gap.Remedy
		}
		l.notify(string(gap.Kind), level, text, gap.Position)
		for _, detail := range gap.Details {
			l.notify(string(gap.Kind), sarif.LevelNote, detail.Message, detail.Position)
		}
	}
	for _, warning := range header.Warnings {
		l.notify("warning", sarif.LevelNote, warning.Message, warning.Position)
	}
	return l
}

func (l *log) write(w io.Writer) error {
	return text.WriteJSON(w, sarif.NewReport().AddRun(l.run))
}

// notify records something about the run itself, such as a gap.
func (l *log) notify(kind, level, text string, at diag.Position) {
	driver := l.run.Tool.Driver
	if !slices.ContainsFunc(driver.Notifications, func(known *sarif.ReportingDescriptor) bool { return *known.ID == kind }) {
		driver.AddNotification(sarif.NewRule(kind))
	}
	notification := sarif.NewNotification().WithLevel(level).WithMessage(message(text)).WithDescriptor(sarif.NewReportingDescriptorReference().WithID(kind))
	if hasFile(at) {
		notification.AddLocation(l.location(at))
	}
	l.run.Invocations[0].AddToolExecutionNotification(notification)
}

// addRule describes a rule. Its texts are plain, with `code` in backticks.
func (l *log) addRule(id, level, title, why, remedy string) *sarif.ReportingDescriptor {
	text := func(s string) *sarif.MultiformatMessageString { return sarif.NewMultiformatMessageString().WithText(s) }
	return l.run.AddRule(id).WithName(id).WithShortDescription(text(title)).WithFullDescription(text(why)).
		WithHelp(text(why + "\n\nFix: " + remedy)).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(level)).
		WithProperties(sarif.NewPropertyBag().AddTag("security").AddTag("rbac"))
}

// addResult records a result about an object, such as "RoleBinding shop/ci", at the first of the
// places that is in a file. The others become its related locations.
func (l *log) addResult(rule, level, sentence, fingerprint, object string, places []diag.Warning) *sarif.Result {
	result := l.run.CreateResultForRule(rule).WithLevel(level).WithMessage(message(sentence)).
		// Code scanning tells alerts apart by the second key alone, and would otherwise hash the line.
		WithPartialFingerprints(map[string]string{"leastwise/v1": fingerprint, "primaryLocationLineHash": fingerprint})
	seen := map[diag.Position]bool{}
	for _, place := range places {
		if !hasFile(place.Position) || seen[place.Position] {
			continue
		}
		seen[place.Position] = true
		if len(seen) == 1 {
			result.AddLocation(l.location(place.Position))
		} else {
			result.AddRelatedLocation(l.location(place.Position).WithID(len(seen) - 1).WithMessage(message(place.Message)))
		}
	}
	if len(seen) == 0 {
		result.AddLocation(l.location(l.placeholderPosition(object)))
	}
	result.Locations[0].AddLogicalLocation(sarif.NewLogicalLocation().WithFullyQualifiedName(text.Printable(object)).WithKind("resource"))
	return result
}

// flow turns a sequence of places into a code flow. Those with no file are shown at the object.
func (l *log) flow(title, object string, places []diag.Warning) *sarif.CodeFlow {
	thread := sarif.NewThreadFlow()
	for _, place := range places {
		if !hasFile(place.Position) {
			place.Position = l.placeholderPosition(object)
		}
		thread.AddLocation(sarif.NewThreadFlowLocation().WithLocation(l.location(place.Position).WithMessage(message(place.Message))))
	}
	return sarif.NewCodeFlow().WithMessage(message(title)).AddThreadFlow(thread)
}

func hasFile(at diag.Position) bool { return at.File != "" && at.File != textfile.StdinName }

// placeholderPosition makes up a path for an object that is in no file, because code scanning refuses a log
// with a result that has none.
func (l *log) placeholderPosition(object string) diag.Position {
	return diag.Position{File: filepath.Join(l.Root, "cluster", path.Clean("/"+strings.Replace(object, " ", "/", 1)))}
}

// location gives a place with no line the first one, which code scanning insists on too.
func (l *log) location(at diag.Position) *sarif.Location {
	return sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewSimpleArtifactLocation(l.uri(at.File))).
		WithRegion(sarif.NewRegion().WithStartLine(max(at.Line, 1))))
}

func (l *log) uri(file string) string {
	full := file
	if !filepath.IsAbs(file) {
		full = filepath.Join(l.Dir, file)
	}
	if relative, err := filepath.Rel(l.Root, full); err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	address := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		address.Scheme, address.Path = "file", path.Join("/", address.Path)
	}
	return address.String()
}

// inMessage escapes what SARIF reads as links and placeholders, even in plain text.
var inMessage = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func message(sentence string) *sarif.Message {
	return sarif.NewTextMessage(inMessage.Replace(text.Printable(sentence)))
}

// grantPlaces lists where each grant's rule and binding are written.
func grantPlaces(grants []report.Grant) []diag.Warning {
	var places []diag.Warning
	for _, grant := range grants {
		places = append(places,
			diag.Warnf(grant.Position, "%s %s", grant.RoleKind, grant.Role),
			diag.Warnf(grant.BindingAt, "%s", grant.BindingTitle()))
	}
	return places
}
