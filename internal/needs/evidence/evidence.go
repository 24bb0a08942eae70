// Package evidence reads Go source, audit logs and saved needs into one profile.
package evidence

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/auditlog"
	"leastwise/internal/needs/gosource"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

// Sources name the evidence, as the flags do.
type Sources struct {
	// Source holds values of the form [SUBJECT=]DIR.
	Source      []string
	Logs, Saved []string
	// Applies holds values of the form SUBJECT=PATH. Read leaves them to the caller, which has the loader.
	Applies []string
	// Models are files of library models for Source.
	Models []string
	// Timeout is how long the analysis of one program may take.
	Timeout time.Duration
}

// Options are what reading takes from the process and the input.
type Options struct {
	Stdin io.Reader
	// Env is the environment of the go command.
	Env      []string
	Catalog  *snapshot.Catalog
	Progress func(string)
	// Choose, if it is set, returns the programs that are worth analysing. It gets those of each --source.
	Choose func([][]needs.Program) ([][]needs.Program, error)
}

// Given reports whether there is any evidence.
func (s Sources) Given() bool { return len(s.Source)+len(s.Logs)+len(s.Saved)+len(s.Applies) > 0 }

// Read returns all the evidence, merged. The slowest kind comes last, so that a mistake shows early.
func (s Sources) Read(ctx context.Context, options Options) (needs.Profile, error) {
	var profiles []needs.Profile
	for _, path := range distinctPaths(s.Saved) {
		profile, err := readSaved(path, options.Stdin)
		if err != nil {
			return needs.Profile{}, err
		}
		profiles = append(profiles, profile)
	}
	if len(s.Logs) > 0 {
		profile, err := auditlog.Read(ctx, s.Logs, auditlog.Options{Stdin: options.Stdin, Progress: logProgress(options.Progress)})
		if err != nil {
			return needs.Profile{}, err
		}
		profiles = append(profiles, profile)
	}
	analysed, err := s.analyze(ctx, options)
	if err != nil {
		return needs.Profile{}, err
	}
	if len(s.Logs) > 0 && len(profiles)+len(analysed) == 1 {
		return profiles[0], nil // It is merged already, and may be large.
	}
	return needs.Merge(append(profiles, analysed...)...), nil
}

func readSaved(path string, stdin io.Reader) (needs.Profile, error) {
	text, err := textfile.ReadAll(path, stdin)
	if err != nil {
		return needs.Profile{}, err
	}
	return needs.Decode(textfile.Name(path), text)
}

// distinctPaths drops a file that is named twice, whose requests would be counted twice.
func distinctPaths(paths []string) []string {
	var distinct []string
	for _, path := range paths {
		if !slices.ContainsFunc(distinct, func(other string) bool { return filepath.Clean(other) == filepath.Clean(path) }) {
			distinct = append(distinct, path)
		}
	}
	return distinct
}

func logProgress(progress func(string)) func(done, total int64) {
	const megabyte = 1_000_000
	shown := int64(-1)
	return func(done, total int64) {
		if done/megabyte == shown {
			return
		}
		shown = done / megabyte
		if done > total {
			progress(fmt.Sprintf("reading the audit log: %d MB", shown))
		} else {
			progress(fmt.Sprintf("reading the audit log: %d of %d MB", shown, total/megabyte))
		}
	}
}

// analyze returns a profile for each program of each --source. A folder that is given for several
// subjects is analysed once.
func (s Sources) analyze(ctx context.Context, options Options) ([]needs.Profile, error) {
	dirs, subjects, wanted := make([]string, len(s.Source)), make([]rbac.Subject, len(s.Source)), make([][]needs.Program, len(s.Source))
	var err error
	for i, source := range s.Source {
		if subjects[i], dirs[i], err = parseSource(source); err != nil {
			return nil, err
		}
		wanted[i] = gosource.Find(dirs[i])
		for p := range wanted[i] {
			wanted[i][p].Subject = subjects[i]
		}
	}
	// The analysis explains what is wrong with a folder that has no program.
	if options.Choose != nil && !slices.ContainsFunc(wanted, func(programs []needs.Program) bool { return len(programs) == 0 }) {
		if wanted, err = options.Choose(wanted); err != nil {
			return nil, err
		}
	}
	only := map[string][]needs.Program{}
	for i, dir := range dirs {
		only[dir] = append(only[dir], lists.Filter(wanted[i], func(p needs.Program) bool { return !isAmong(only[dir], p) })...)
	}
	var profiles []needs.Profile
	analysed := map[string]needs.Profile{}
	for i, dir := range dirs {
		profile, done := analysed[dir]
		if !done {
			profile, err = gosource.Analyze(ctx, dir, gosource.Options{Models: s.Models, Timeout: s.Timeout, Only: only[dir],
				Resolver: options.Catalog, Env: options.Env, Progress: options.Progress})
			if err != nil {
				return nil, err
			}
			analysed[dir] = profile
		}
		for _, program := range profile.Programs {
			if len(wanted[i]) == 0 || isAmong(wanted[i], program) {
				profiles = append(profiles, profile.Assign(program, subjects[i]))
			}
		}
	}
	return profiles, nil
}

func isAmong(programs []needs.Program, program needs.Program) bool {
	return slices.ContainsFunc(programs, func(p needs.Program) bool { return p.Path == program.Path })
}

// parseSource reads [SUBJECT=]DIR.
func parseSource(source string) (rbac.Subject, string, error) {
	who, dir, hasSubject := cutSubject(source)
	if !hasSubject {
		return rbac.Subject{}, source, nil
	}
	subject, err := rbac.ParseSubject(who)
	if err != nil {
		return rbac.Subject{}, "", diag.Usagef("--source %s: %w", source, err)
	}
	return subject, dir, nil
}

// SplitApplied reads SUBJECT=PATH.
func SplitApplied(value string) (who, path string, err error) {
	who, path, hasSubject := cutSubject(value)
	if !hasSubject || who == "" || path == "" {
		return "", "", diag.Usagef("--applies %s: give both who applies and what, as SUBJECT=PATH", value).WithRemedy("for example --applies sa:ci/deployer=manifests/")
	}
	return who, path, nil
}

// cutSubject cuts at "=". A user's name and a path may hold one too, so the path is what exists.
func cutSubject(value string) (who, path string, found bool) {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	who, path, found = strings.Cut(value, "=")
	if !found || exists(value) {
		return "", value, false
	}
	if !exists(path) {
		last := strings.LastIndexByte(value, '=')
		who, path = value[:last], value[last+1:]
	}
	return who, path, true
}
