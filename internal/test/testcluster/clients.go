package testcluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// clientPackages are what micromamba installs for each program.
var clientPackages = map[string]string{"kubectl": "kubernetes-client=1.34.3", "helm": "kubernetes-helm=4.2.0",
	"duckdb": "duckdb-cli=1.5.1", "trino-server": "trino-server=434"}

// ClientProgram returns the path of kubectl, helm, duckdb or trino-server: from PATH, or else from the user's cache, installing
// it there once. If that fails, the test is skipped, or failed under CI=true.
func ClientProgram(t testing.TB, name string) string {
	t.Helper()
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	cache, err := os.UserCacheDir()
	check(t, err)
	prefix := filepath.Join(cache, "leastwise", "clients", name)
	check(t, os.MkdirAll(filepath.Dir(prefix), 0o755))
	lock := flock.New(prefix + ".lock")
	_, err = lock.TryLockContext(t.Context(), 100*time.Millisecond)
	check(t, err)
	defer lock.Close()
	path := filepath.Join(prefix, "bin", name)
	if _, err := os.Stat(path); err != nil {
		check(t, os.RemoveAll(prefix))
		if _, err := output(t.Context(), "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "-c", "conda-forge", clientPackages[name]); err != nil {
			Require(t, fmt.Errorf("%w: %w; put %s on PATH", ErrUnavailable, err, name))
		}
	}
	return path
}
