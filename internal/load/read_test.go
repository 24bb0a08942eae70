package load_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/test/testenv"
)

func account(name string) string {
	return "{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + name + "}}\n"
}

// names lists the accounts that were read, each with its file.
func names(input *load.Input) string {
	var found []string
	for _, a := range input.Objects.ServiceAccounts {
		found = append(found, a.Name+"@"+filepath.ToSlash(a.Position.File))
	}
	return strings.Join(found, " ")
}

// renderAccount stands in for Helm and Kustomize, to show which folders are rendered.
func renderAccount(_ context.Context, path string, _ load.Options) (*load.Rendering, error) {
	if filepath.Base(path) == "failing" {
		return nil, diag.Errorf(diag.Position{File: path}, "it needs a value")
	}
	templates, _ := filepath.Glob(filepath.Join(load.RealPath(path), "templates", "*"))
	return &load.Rendering{Streams: []load.Stream{{Name: path, Text: []byte(account("rendered"))}}, Files: templates}, nil
}

func read(t *testing.T, paths ...string) (*load.Input, error) {
	t.Helper()
	return load.Read(t.Context(), load.Options{Paths: paths, Stdin: strings.NewReader(""), Helm: renderAccount, Kustomize: renderAccount})
}

func TestAMixedFolderCountsEverythingOnce(t *testing.T) {
	testenv.InFolderWith(t, `
-- repo/plain.YML --
`+account("plain")+`
-- repo/.git/old.yaml --
`+account("ignored")+`
-- repo/notes.txt --
`+account("ignored")+`
-- repo/ci.yaml --
steps: {{ matrix }}
-- repo/flux/kustomization.yaml --
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}}
-- repo/flux/account.yaml --
`+account("flux")+`
-- repo/chart/Chart.yaml --
dependencies: [{name: common, repository: "file://../common"}]
-- repo/chart/templates/role.yaml --
kind: {{ .Values.kind }}
-- repo/common/Chart.yaml --
-- repo/failing/Chart.yaml --
-- repo/base/kustomization.yaml --
resources: [role.yaml]
-- repo/base/role.yaml --
`+readerRole+`
-- repo/base/forgotten.yaml --
`+readerBinding+`
-- repo/feature/kustomization.yaml --
kind: Component
-- repo/prod/kustomization.yaml --
{resources: [../base], components: [../feature], patches: [{path: patch.yaml}]}
-- repo/prod/patch.yaml --
`+readerRole+`
-- repo/test/kustomization.yml --
bases: [../base]
`)
	input, err := read(t, "repo", "./repo/plain.YML", "repo/chart/Chart.yaml", "repo/prod")
	if err != nil {
		t.Fatal(err)
	}
	if want := "flux@repo/flux/account.yaml plain@repo/plain.YML rendered@repo/chart rendered@repo/prod rendered@repo/test"; names(input) != want {
		t.Errorf("got  %s\nwant %s", names(input), want)
	}
	warnings := filepath.ToSlash(fmt.Sprint(input.Objects.Warnings))
	if len(input.Objects.Warnings) != 1 || !strings.Contains(warnings, "repo/prod, repo/test share this base") {
		t.Errorf("warnings: %s", warnings)
	}
	if gaps := input.Objects.Gaps; len(gaps) != 2 || !gaps[0].Unreadable || gaps[0].Message != "it needs a value" ||
		gaps[1].Kind != diag.GapLeftOut || filepath.ToSlash(gaps[1].Position.String()) != "repo/base/forgotten.yaml:1" {
		t.Errorf("gaps: %v", gaps)
	}
}

func TestLinksAreFollowedOnceAndLoopsEnd(t *testing.T) {
	testenv.InFolderWith(t, "-- top/z/a.yaml --\n"+account("a")+"-- outside/b.yaml --\n"+account("b")+"-- beside.yaml --\n"+account("beside"))
	for link, target := range map[string]string{
		"top/alias": "z", "top/out": "../outside", "top/up": "..", "top/z/loop": ".", "outside/back": "../top", "top/self.yaml": "self.yaml",
	} {
		if err := os.Symlink(target, link); err != nil {
			testenv.Missing(t, "it needs symbolic links: %v", err)
		}
	}
	input, err := read(t, "top")
	if err != nil {
		t.Fatal(err)
	}
	if got := names(input); got != "a@top/z/a.yaml b@top/out/b.yaml" || len(input.Objects.Gaps) != 1 {
		t.Errorf("got %s, %v", got, input.Objects.Gaps)
	}
}

func TestReadingNothingOrSomethingBrokenIsAnError(t *testing.T) {
	testenv.InFolderWith(t, `
-- good.yaml --
`+account("a")+`
-- other/values.yaml --
replicas: 1
-- empty-list.json --
{"apiVersion": "v1", "kind": "List", "items": []}
-- broken/a.yaml --
a: b: c
-- broken/b.yaml --
b: c: d
-- template/role.yaml --
kind: Role
name: {{ .Name }}
-- charts/failing/Chart.yaml --
`)
	for paths, want := range map[string]string{
		"other":              "other: no Kubernetes object",
		"empty-list.json":    "empty-list.json: no Kubernetes object",
		"good.yaml -":        "<stdin>: no Kubernetes object",
		"good.yaml absent":   "absent: cannot be read",
		"good.yaml broken":   "broken/a.yaml:1: invalid YAML",
		"good.yaml template": "template/role.yaml:2: this is an unrendered template",
		"charts":             "charts/failing: it needs a value",
	} {
		if _, err := read(t, strings.Fields(paths)...); err == nil || !strings.HasPrefix(filepath.ToSlash(err.Error()), want) {
			t.Errorf("%s: got %v, want %s", paths, err, want)
		}
	}
}

func TestKeptStreamsAreTheBytesThatHoldObjects(t *testing.T) {
	saved := "\uFEFF" + account("a")
	testenv.InFolderWith(t, "-- a.yaml --\n"+saved+"-- other.yaml --\nreplicas: 1\n")
	input, err := load.Read(t.Context(), load.Options{Paths: []string{".", "-"}, Stdin: strings.NewReader(account("b")), KeepStreams: true})
	want := []load.Stream{{Name: "a.yaml", Text: []byte(saved)}, {Name: "<stdin>", Origin: load.FromStdin, Text: []byte(account("b"))}}
	if err != nil || fmt.Sprint(input.Streams) != fmt.Sprint(want) {
		t.Errorf("got %+v, %v", input, err)
	}
}

func TestCancellingEndsAReadThatIsWaiting(t *testing.T) {
	waiting, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	_, err := load.Read(ctx, load.Options{Paths: []string{"-"}, Stdin: waiting, Progress: func(string) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRealInstallsAreReadWithoutComplaintAndAtTheirLines(t *testing.T) {
	input, err := read(t, testenv.Corpus(t, "installs"))
	if err != nil {
		t.Fatal(err)
	}
	if o := input.Objects; len(o.Roles) == 0 || len(o.Warnings)+len(o.Gaps) > 0 {
		t.Errorf("%d roles, %v, %v", len(o.Roles), o.Warnings, o.Gaps)
	}
	for _, role := range input.Objects.Roles {
		text, _ := os.ReadFile(role.Position.File)
		lines := slices.Collect(strings.Lines(string(text)))
		for _, rule := range role.Rules {
			if line := strings.TrimSpace(lines[rule.Position.Line-1]); !strings.HasPrefix(line, "- ") || !strings.Contains(line, ":") {
				t.Errorf("%s is %q, which starts no rule", rule.Position, line)
			}
		}
	}
}
