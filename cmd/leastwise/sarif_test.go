package main

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"leastwise/internal/test/testenv"
)

// sarifRun runs a command and holds its output to the 2.1.0 schema and to what code scanning requires.
func sarifRun(t *testing.T, args ...string) *sarif.Run {
	t.Helper()
	output, _ := leastwise(t, append(args, "-o", "sarif")...)
	log, err := sarif.FromString(output, sarif.WithStrictValidation())
	if err == nil {
		err = log.Validate()
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, output)
	}
	run, seen := log.Runs[0], map[string]bool{}
	for _, result := range run.Results {
		fingerprint, place := result.PartialFingerprints["primaryLocationLineHash"], result.Locations[0].PhysicalLocation
		if fingerprint == "" || seen[fingerprint] {
			t.Errorf("the fingerprint %q does not identify %s", fingerprint, *result.Message.Text)
		}
		seen[fingerprint] = true
		if *run.Tool.Driver.Rules[result.RuleIndex].ID != *result.RuleID || *place.ArtifactLocation.URI == "" || *place.Region.StartLine < 1 {
			t.Errorf("%s lacks its rule, file or line", *result.Message.Text)
		}
	}
	return run
}

func resultOf(t *testing.T, run *sarif.Run, rule, words string) *sarif.Result {
	t.Helper()
	i := slices.IndexFunc(run.Results, func(r *sarif.Result) bool { return *r.RuleID == rule && strings.Contains(*r.Message.Text, words) })
	if i < 0 {
		t.Fatalf("no %s result speaks of %q", rule, words)
	}
	return run.Results[i]
}

// lineAt returns the text of the line that a location points at.
func lineAt(t *testing.T, location *sarif.Location) string {
	t.Helper()
	address, err := url.Parse(*location.PhysicalLocation.ArtifactLocation.URI)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(readFile(t, address.Path)), "\n")[*location.PhysicalLocation.Region.StartLine-1]
}

func fingerprints(run *sarif.Run) []string {
	var all []string
	for _, result := range run.Results {
		all = append(all, result.PartialFingerprints["leastwise/v1"])
	}
	return all
}

func TestAuditAsSARIF(t *testing.T) {
	examples := filepath.Join(testenv.Root(t), "examples")
	shop := readFile(t, filepath.Join(examples, "shop.yaml"))
	t.Chdir(t.TempDir())
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, "my shop.yaml", shop)
	writeFile(t, "moved.yaml", append([]byte("# One line more.\n"), shop...))

	run := sarifRun(t, "audit", "-f", filepath.Join(dir, "my shop.yaml"))
	secrets := resultOf(t, run, "secret-read", "sa:logging/log-agent")
	if uri := *secrets.Locations[0].PhysicalLocation.ArtifactLocation.URI; uri != "my%20shop.yaml" {
		t.Errorf("the address is %q, not one relative to the working directory", uri)
	}
	if line := lineAt(t, secrets.Locations[0]); line != `- apiGroups: [""]` || secrets.Level != "error" {
		t.Errorf("the finding is a %s at %q, not an error at its rule", secrets.Level, line)
	}
	if steps := resultOf(t, run, "path-to-cluster-admin", "sa:shop/ci").CodeFlows[0].ThreadFlows[0].Locations; lineAt(t, steps[0].Location) != "- apiGroups: [apps]" {
		t.Errorf("the path starts at %q, not at the rule for Deployments", lineAt(t, steps[0].Location))
	}
	if rule := run.Tool.Driver.Rules[secrets.RuleIndex]; rule.Properties.Properties["security-severity"] != nil {
		t.Error("a rule with a high and an info finding has one score, which code scanning would give to both")
	}
	if moved := sarifRun(t, "audit", "-f", "moved.yaml"); !slices.Equal(fingerprints(moved), fingerprints(run)) {
		t.Errorf("moving the input changed the fingerprints from %v to %v", fingerprints(run), fingerprints(moved))
	}

	accepted := resultOf(t, sarifRun(t, "audit", "-f", "moved.yaml", "--config", filepath.Join(examples, "shop.leastwise.yaml")), "cluster-admin", "sa:shop/backup")
	if len(accepted.Suppressions) != 1 || *accepted.Suppressions[0].Justification == "" || accepted.Level != "note" {
		t.Errorf("an accepted finding is a %s with the suppressions %v", accepted.Level, accepted.Suppressions)
	}
	baseline, _ := leastwise(t, "audit", "-f", "moved.yaml", "--only", "cluster-admin", "-o", "json")
	writeFile(t, "old.json", []byte(baseline))
	run = sarifRun(t, "audit", "-f", "moved.yaml", "--baseline", "old.json")
	if old, added := resultOf(t, run, "cluster-admin", "backup"), resultOf(t, run, "dead-rule", ""); *old.BaselineState != "unchanged" || *added.BaselineState != "new" {
		t.Errorf("the baseline's finding is %s, and another is %s", *old.BaselineState, *added.BaselineState)
	}
}

const savedNeeds = `{"schemaVersion": 1, "programs": [{"path": "example.com/agent", "subject": "sa:logging/log-agent", "analysis": 2}],
"gaps": [{"kind": "run-time-kind", "message": "the kind is known only at run time", "file": "watch.go", "line": 3,
  "concerns": [{"verb": "watch", "group": "", "resource": "pods", "scope": "cluster"}]}],
"needs": [{"subject": "sa:logging/log-agent", "program": "example.com/agent", "verb": "list", "group": "", "resource": "nodes", "scope": "cluster",
  "evidence": [{"kind": "source", "file": "nodes.go", "line": 40, "reason": "cached Get",
    "path": [{"function": "main.main", "file": "main.go", "line": 12}, {"function": "main.nodes", "file": "nodes.go", "line": 40}]}]}]}`

func TestCheckAsSARIF(t *testing.T) {
	needs := filepath.Join(t.TempDir(), "needs.json")
	writeFile(t, needs, []byte(savedNeeds))
	shop := filepath.Join(testenv.Root(t), "examples", "shop.yaml")
	t.Chdir(filepath.Dir(needs))
	run := sarifRun(t, "check", "-f", shop, "--needs", needs)

	missing := resultOf(t, run, "missing-permission", "list nodes")
	if at := missing.Locations[0].PhysicalLocation; *at.ArtifactLocation.URI != "nodes.go" || *at.Region.StartLine != 40 {
		t.Errorf("the missing permission is at %s:%d, not at its call", *at.ArtifactLocation.URI, *at.Region.StartLine)
	}
	if calls := missing.CodeFlows[0].ThreadFlows[0].Locations; len(calls) != 2 || *calls[0].Location.Message.Text != "main.main" {
		t.Errorf("the code flow has %d steps and starts at %s", len(calls), *calls[0].Location.Message.Text)
	}
	if line := lineAt(t, resultOf(t, run, "unused-permission", "secrets").Locations[0]); line != `- apiGroups: [""]` {
		t.Errorf("the unused permission is at %q, not at its rule", line)
	}
	resultOf(t, run, "unknown-permission", "watch pods")
	invocation := run.Invocations[0]
	if !*invocation.ExecutionSuccessful || !slices.ContainsFunc(invocation.ToolExecutionNotifications, func(n *sarif.Notification) bool { return *n.Descriptor.ID == "run-time-kind" }) {
		t.Error("a limit of the analysis is not a notification of a successful run")
	}

	writeFile(t, needs, []byte(strings.Replace(savedNeeds, `"line": 3,`, `"line": 3, "unreadable": true,`, 1)))
	invocation = sarifRun(t, "check", "-f", shop, "--needs", needs).Invocations[0]
	if gap := invocation.ToolExecutionNotifications[0]; *invocation.ExecutionSuccessful || gap.Level != "error" {
		t.Errorf("unreadable input is a %s, and success is %v", gap.Level, *invocation.ExecutionSuccessful)
	}
}

// A user that only a log shows is in no file, like every object of a live cluster.
func TestSARIFWithHostileNamesAndNoFile(t *testing.T) {
	install := testenv.WriteInstall(t, testenv.HostileNames())
	for _, result := range sarifRun(t, "audit", "-f", install.Manifests).Results {
		if lineAt(t, result.Locations[0]) == "" || strings.Contains(*result.Message.Text, "[pwned]") || strings.Contains(*result.Message.Text, " {0} ") {
			t.Errorf("a name is a link or a placeholder, or its line is empty: %s", *result.Message.Text)
		}
	}
	missing := resultOf(t, sarifRun(t, "check", "-f", install.Manifests, "--audit-log", install.AuditLog), "missing-permission", "configmaps")
	if uri := *missing.Locations[0].PhysicalLocation.ArtifactLocation.URI; !strings.HasPrefix(uri, "cluster/user:a%3C") {
		t.Errorf("the stand-in for a file is %q", uri)
	}
}
