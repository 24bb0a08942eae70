package testcluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/test/testenv"
)

// VersionsVariable names the environment variable that replaces Versions.
const VersionsVariable = "LEASTWISE_VERSIONS"

// packaged are the releases that a test installs by itself. A later version takes minutes to build,
// so tests use it only after Provide has built it.
var packaged = map[string]string{
	"1.29": "1.29.4", "1.30": "1.30.3", "1.31": "1.31.4", "1.32": "1.32.3", "1.33": "1.33.4", "1.34": "1.34.3",
}

const newestPackaged = "1.34"

// Newest is the version that starts when Options names none.
var Newest = slices.Max(Versions())

// Versions returns the minor versions for tests that compare several, oldest first: two packaged
// ones, and those that are built.
func Versions() []string {
	versions := strings.Fields(os.Getenv(VersionsVariable))
	if len(versions) == 0 {
		versions = append(built(), "1.31", newestPackaged)
	}
	slices.Sort(versions)
	return versions
}

// Since returns the Versions from first on. Without any it skips the test, also in CI, which builds none.
func Since(t testing.TB, first string) []string {
	t.Helper()
	versions := slices.DeleteFunc(Versions(), func(version string) bool { return version < first })
	if len(versions) == 0 {
		testenv.Skip(t, "no server of %s or later: %s", first, buildAdvice(first))
	}
	return versions
}

func built() []string {
	root, err := cacheFolder()
	if err != nil {
		return nil
	}
	var versions []string
	folders, _ := os.ReadDir(root)
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(root, folder.Name(), installedMarker)); err == nil && packaged[folder.Name()] == "" {
			versions = append(versions, folder.Name())
		}
	}
	return versions
}

func buildAdvice(version string) string {
	return "build it with `go run ./internal/snapshot/record -servers-only " + version + "`"
}

func adviseBuilding(_ context.Context, _, version string) error {
	return fmt.Errorf("no package has %s: %s", version, buildAdvice(version))
}

// Provide makes sure that a version can be started. If no package has the version and the user's
// cache does not have it yet, Provide builds the release with the script internal/test/servers/build.
func Provide(ctx context.Context, version, release, script string) error {
	if packaged[version] != "" {
		_, err := findPrograms(ctx, version, true)
		return err
	}
	_, err := install(ctx, version, func(ctx context.Context, prefix, _ string) error {
		// Every version works with the same etcd.
		programs, err := findPrograms(ctx, newestPackaged, false)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "building the servers of %s, which takes about ten minutes\n", release)
		bin := filepath.Join(prefix, "bin")
		build := exec.CommandContext(ctx, "sh", script, release, bin)
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("%s: %w", script, err)
		}
		return os.Symlink(programs[etcd], filepath.Join(bin, etcd))
	})
	return err
}
