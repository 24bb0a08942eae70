package testcluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	etcd              = "etcd"
	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"

	setupEnvtest = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
)

// ErrUnavailable means that the servers could be neither found nor installed.
var ErrUnavailable = errors.New("no real Kubernetes servers to test against")

// findPrograms returns each program's path: from KUBEBUILDER_ASSETS or PATH if they have the
// version, and otherwise from the user's cache, installing it there once.
func findPrograms(ctx context.Context, version string, withControllerManager bool) (map[string]string, error) {
	names := []string{etcd, apiServer}
	if withControllerManager {
		names = append(names, controllerManager)
	}
	for _, variable := range []string{"KUBEBUILDER_ASSETS", "PATH"} {
		programs, err := locate(names, filepath.SplitList(os.Getenv(variable))...)
		if err == nil && hasVersion(ctx, programs[apiServer], version) {
			return programs, nil
		}
	}
	installers := []installer{installWithMicromamba, installWithEnvtest}
	if packaged[version] == "" {
		installers = []installer{adviseBuilding}
	}
	dir, err := install(ctx, version, installers...)
	var programs map[string]string
	if err == nil {
		programs, err = locate(names, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w; put %s for Kubernetes %s on PATH or in KUBEBUILDER_ASSETS",
			ErrUnavailable, err, strings.Join(names, ", "), version)
	}
	return programs, nil
}

func locate(names []string, dirs ...string) (map[string]string, error) {
	programs := map[string]string{}
	for _, name := range names {
		for _, dir := range slices.Backward(dirs) {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				programs[name] = path
			}
		}
		if programs[name] == "" {
			return nil, fmt.Errorf("%s is not in %s", name, strings.Join(dirs, ", "))
		}
	}
	return programs, nil
}

func hasVersion(ctx context.Context, program, version string) bool {
	output, err := exec.CommandContext(ctx, program, "--version").Output()
	return err == nil && strings.Contains(string(output), " v"+version+".")
}

// installer puts a version's programs into prefix/bin.
type installer func(ctx context.Context, prefix, version string) error

// installedMarker is the file that an installer's folder gets last.
const installedMarker = "installed"

// cacheFolder has a folder for each version that is installed.
func cacheFolder() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "leastwise", "servers"), err
}

// install returns the folder that holds a version's programs. Test binaries run side by side, so a
// file lock lets one of them install while the others wait.
func install(ctx context.Context, version string, installers ...installer) (string, error) {
	root, err := cacheFolder()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	prefix := filepath.Join(root, version)
	lock := flock.New(prefix + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()

	bin, marker := filepath.Join(prefix, "bin"), filepath.Join(prefix, installedMarker)
	if _, err := os.Stat(marker); err == nil {
		return bin, nil
	}
	var failures []error
	for _, installer := range installers {
		if err := os.RemoveAll(prefix); err != nil {
			return "", err
		}
		err := installer(ctx, prefix, version)
		if err == nil {
			return bin, os.WriteFile(marker, nil, 0o644)
		}
		failures = append(failures, err)
	}
	return "", errors.Join(failures...)
}

func installWithMicromamba(ctx context.Context, prefix, version string) error {
	_, err := output(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "-c", "conda-forge",
		"kubernetes-server="+packaged[version], "etcd")
	return err
}

func installWithEnvtest(ctx context.Context, prefix, version string) error {
	dir, err := output(ctx, "go", "run", setupEnvtest, "use", version+".x", "--bin-dir", prefix, "--print", "path")
	if err != nil {
		return err
	}
	return os.Symlink(dir, filepath.Join(prefix, "bin"))
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	var complaints strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Stderr = &complaints
	text, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w %s", command, err, strings.TrimSpace(complaints.String()))
	}
	return strings.TrimSpace(string(text)), nil
}
