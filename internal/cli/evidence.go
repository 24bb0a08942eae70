package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/needs"
	"leastwise/internal/needs/auditlog"
	"leastwise/internal/needs/check"
	"leastwise/internal/needs/gosource"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

// evidenceFlags say where needs come from. They are the same for needs, check, fix and audit.
type evidenceFlags struct {
	sources, logs, saved []string
	subjects             []string
	models               []string
	trustLog             bool
}

func (f *evidenceFlags) register(cmd *cobra.Command) {
	f.registerInputs(cmd)
	cmd.Flags().BoolVar(&f.trustLog, "trust-log", false, "let an audit log alone show that a right is unused")
}

// registerInputs leaves out the flags that only matter when grants are judged.
func (f *evidenceFlags) registerInputs(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.sources, "source", nil, "Go source as `[SUBJECT=]DIR`: a main package's folder, or a module (repeatable)")
	flags.StringArrayVar(&f.logs, "audit-log", nil, "an audit log's `PATH`: a file, a folder or - (repeatable)")
	flags.StringArrayVar(&f.saved, "needs", nil, "a `FILE` saved by needs -o json (repeatable)")
	flags.StringArrayVar(&f.subjects, "subject", nil, "the `SUBJECT` to report on (repeatable; default: all that the evidence is about)")
	flags.StringArrayVar(&f.models, "models", nil, "a `FILE` of further library models for --source (repeatable)")
}

// given reports whether there is any evidence.
func (f *evidenceFlags) given() bool { return len(f.sources)+len(f.logs)+len(f.saved) > 0 }

// validate finds the faults in the command line, so call it before any slow work.
func (f *evidenceFlags) validate(input *inputFlags) error {
	readers := 0
	for _, path := range slices.Concat(f.logs, f.saved, input.files) {
		if path == textfile.StdinPath {
			readers++
		}
	}
	switch {
	case !f.given():
		return usageErrorf("no evidence of what is needed").WithRemedy("give --source DIR, --audit-log PATH or --needs FILE")
	case readers > 1:
		return usageErrorf("standard input can be read only once, but - is given %d times", readers)
	}
	for _, text := range f.subjects {
		if _, err := rbac.ParseSubject(text); err != nil && text != me {
			return usageErrorf("--subject: %w", err)
		}
	}
	return nil
}

// chosen returns the subjects of --subject.
func (f *evidenceFlags) chosen(w *world) ([]rbac.Subject, error) {
	subjects := make([]rbac.Subject, len(f.subjects))
	for i, text := range f.subjects {
		var err error
		if subjects[i], err = w.parseSubject(text); err != nil {
			return nil, usageErrorf("--subject: %w", err)
		}
	}
	return subjects, nil
}

// check reads the evidence and sets the world's grants against it.
func (f *evidenceFlags) check(ctx context.Context, inv *invocation, w *world) (*check.Result, error) {
	subjects, err := f.chosen(w)
	if err != nil {
		return nil, err
	}
	profile, err := f.read(ctx, inv, w.snapshot.Catalog)
	if err != nil {
		return nil, err
	}
	return check.Run(w.authorizer, profile, check.Options{Subjects: subjects, TrustLog: f.trustLog})
}

// read returns all the evidence, merged. The slowest kind comes last, so that a mistake shows early.
func (f *evidenceFlags) read(ctx context.Context, inv *invocation, catalog *snapshot.Catalog) (needs.Profile, error) {
	progress, stop := inv.progress()
	defer stop()
	var profiles []needs.Profile
	for _, path := range distinctPaths(f.saved) {
		profile, err := readSavedNeeds(inv, path)
		if err != nil {
			return needs.Profile{}, err
		}
		profiles = append(profiles, profile)
	}
	if len(f.logs) > 0 {
		profile, err := auditlog.Read(ctx, f.logs, auditlog.Options{Stdin: inv.In, Progress: logProgress(progress)})
		if err != nil {
			return needs.Profile{}, err
		}
		profiles = append(profiles, profile)
	}
	analysed, err := f.analyze(ctx, gosource.Options{Models: f.models, Resolver: catalog, Env: inv.env, Progress: progress})
	if err != nil {
		return needs.Profile{}, err
	}
	return needs.Merge(append(profiles, analysed...)...), nil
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

func readSavedNeeds(inv *invocation, path string) (needs.Profile, error) {
	text, err := readText(path, inv.In)
	if err != nil {
		return needs.Profile{}, err
	}
	return needs.Decode(textfile.Name(path), text)
}

// readText reads a whole file, however it was saved.
func readText(path string, stdin io.Reader) ([]byte, error) {
	file, err := textfile.Open(path, stdin)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, textfile.ReadError(path, err)
	}
	return text, nil
}

func logProgress(progress func(string)) func(done, total int64) {
	const megabyte = 1_000_000
	shown := int64(-1)
	return func(done, total int64) {
		if done/megabyte == shown {
			return
		}
		if shown = done / megabyte; done > total {
			progress(fmt.Sprintf("reading the audit log: %d MB", shown))
		} else {
			progress(fmt.Sprintf("reading the audit log: %d of %d MB", shown, total/megabyte))
		}
	}
}

// analyze returns a profile for each program of each --source. A folder that is given for several
// subjects is analysed once.
func (f *evidenceFlags) analyze(ctx context.Context, options gosource.Options) ([]needs.Profile, error) {
	var profiles []needs.Profile
	analysed := map[string]needs.Profile{}
	for _, source := range f.sources {
		subject, dir, err := parseSource(source)
		if err != nil {
			return nil, err
		}
		profile, done := analysed[dir]
		if !done {
			if profile, err = gosource.Analyze(ctx, dir, options); err != nil {
				return nil, err
			}
			analysed[dir] = profile
		}
		for _, program := range profile.Programs {
			profiles = append(profiles, profile.Assign(program, subject))
		}
	}
	return profiles, nil
}

// parseSource reads [SUBJECT=]DIR. A user's name may hold "=" too, so the folder is what exists.
func parseSource(source string) (rbac.Subject, string, error) {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	who, dir, hasSubject := strings.Cut(source, "=")
	if !hasSubject || exists(source) {
		return rbac.Subject{}, source, nil
	}
	if last := strings.LastIndexByte(source, '='); !exists(dir) {
		who, dir = source[:last], source[last+1:]
	}
	subject, err := rbac.ParseSubject(who)
	if err != nil {
		return rbac.Subject{}, "", usageErrorf("--source %s: %w", source, err)
	}
	return subject, dir, nil
}
