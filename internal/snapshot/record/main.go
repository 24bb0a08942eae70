// Record adds a Kubernetes version, or records one again. Run it from the repository's root:
//
//	go run ./internal/snapshot/record [-servers-only] VERSION...
//
// A VERSION is a release such as 1.38.0, or a minor version that is recorded already. For each one,
// record installs or builds the servers, and writes what a new API server holds: its resources,
// roles, bindings and namespaces. Then it records the server's decisions, which fails where
// Leastwise decides otherwise, and writes the generated files again.
//
// No controller manager runs, so aggregated roles are recorded with their selectors and no rules.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"leastwise/internal/snapshot"
	"leastwise/internal/test/testcluster"
)

const (
	defaultsFolder = "internal/snapshot/defaults"
	unservedFile   = "internal/snapshot/unserved.json"
	buildScript    = "internal/test/servers/build"
)

func main() {
	serversOnly := flag.Bool("servers-only", false, "only install or build the servers, for the tests to use")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Args(), *serversOnly)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "record:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, asked []string, serversOnly bool) error {
	if len(asked) == 0 {
		return errors.New("name a release, such as 1.37.2")
	}
	if _, err := os.Stat(defaultsFolder); err != nil {
		return fmt.Errorf("run this from the repository's root: %w", err)
	}
	var versions []string
	for _, text := range asked {
		version, release, err := releaseOf(text)
		if err != nil {
			return err
		}
		err = testcluster.Provide(ctx, version.String(), release, buildScript)
		if err == nil && !serversOnly {
			err = errors.Join(recordDefaults(ctx, version.String()), recordUnserved(ctx, version.String()))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
		versions = append(versions, version.String())
	}
	if serversOnly {
		return nil
	}
	// These run in new processes, because they must be compiled with the new recordings.
	if err := goTest(ctx, versions, "./internal/access", "-run", "TestAgreesWithTheAPIServer", "-update"); err != nil {
		return fmt.Errorf("the defaults are recorded, but the server's decisions differ; correct internal/access and run this again: %w", err)
	}
	return goTest(ctx, versions, "./internal/cli", "-run", "TestReferences", "-update")
}

func releaseOf(text string) (snapshot.Version, string, error) {
	version, err := snapshot.ParseVersion(text)
	if err != nil {
		return 0, "", err
	}
	if version > snapshot.NewestVersion+1 || version < snapshot.OldestVersion-1 {
		return 0, "", fmt.Errorf("the recordings go from %s to %s, and must have no hole: add the versions before %s first",
			snapshot.OldestVersion, snapshot.NewestVersion, version)
	}
	if strings.Count(text, ".") > 1 {
		return version, strings.TrimPrefix(text, "v"), nil
	}
	release, recorded := snapshot.RecordedRelease(version)
	if !recorded {
		return 0, "", fmt.Errorf("%s is not recorded yet: name a release, such as %[1]s.0", version)
	}
	return version, release, nil
}

func goTest(ctx context.Context, versions []string, args ...string) error {
	command := exec.CommandContext(ctx, "go", append([]string{"test"}, args...)...)
	command.Env = append(os.Environ(), "CI=true", testcluster.VersionsVariable+"="+strings.Join(versions, " "))
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}

func recordDefaults(ctx context.Context, version string) error {
	cluster, err := testcluster.Launch(ctx, testcluster.Options{Version: version})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	recorded, err := record(ctx, cluster)
	if err != nil {
		return err
	}
	text, err := recorded.encode()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(defaultsFolder, version+".json"), text, 0o644)
}

// encode writes one record to a line, so that two versions can be compared with diff.
func (r *recording) encode() ([]byte, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "{\"version\":%q,\"server\":%q", r.version, r.server)
	for _, section := range []struct {
		name    string
		records []any
	}{{"resources", r.resources}, {"roles", r.roles}, {"bindings", r.bindings}, {"namespaces", r.namespaces}} {
		fmt.Fprintf(&text, ",\n%q:[", section.name)
		for i, record := range section.records {
			line, err := json.Marshal(record)
			if err != nil {
				return nil, err
			}
			if i > 0 {
				text.WriteByte(',')
			}
			fmt.Fprintf(&text, "\n%s", line)
		}
		text.WriteString("\n]")
	}
	text.WriteString("}\n")
	return text.Bytes(), nil
}
