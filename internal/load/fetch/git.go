package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
)

// Revision is a commit of a git repository.
type Revision struct {
	URL string
	// Name is a branch, a tag, a full reference, a commit or a range of versions. "" is the default branch.
	Name string
	// IsLocal is set if URL is the path of the user's checkout, so that no download is needed.
	IsLocal bool
}

var commitName = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// Checkout returns a folder with the files of a revision.
func (s *Store) Checkout(ctx context.Context, revision Revision) (string, error) {
	if !s.options.AllowRemote && !revision.IsLocal {
		return "", ErrOffline
	}
	return once(s, revision, func() (folder string, err error) {
		cache, err := cacheFolder("git", revision.URL)
		if err != nil {
			return "", err
		}
		err = s.contact(ctx, revision.URL, redact.Address(revision.URL), func(ctx context.Context) error {
			reference, commit, err := resolve(ctx, cache, revision)
			if err != nil {
				return err
			}
			folder = filepath.Join(cache, commit)
			return fillFolder(folder, func(scratch string) error { return clone(ctx, scratch, revision.URL, reference) })
		})
		return load.RealPath(folder), err
	})
}

// resolve returns what to fetch, and the hash that it has now.
func resolve(ctx context.Context, folder string, revision Revision) (reference, hash string, err error) {
	name := cmp.Or(revision.Name, "HEAD")
	if commitName.MatchString(name) {
		return name, name, nil
	}
	listing, err := git(ctx, folder, "ls-remote", "--", revision.URL)
	if err != nil {
		return "", "", err
	}
	hashes, tags := map[string]string{}, []string(nil)
	for line := range strings.Lines(listing) {
		if hash, reference, _ := strings.Cut(strings.TrimSpace(line), "\t"); commitName.MatchString(hash) {
			hashes[reference] = hash
			if tag, isTag := strings.CutPrefix(reference, "refs/tags/"); isTag {
				tags = append(tags, tag)
			}
		}
	}
	for _, reference := range []string{name, "refs/tags/" + name, "refs/remotes/origin/" + name, "refs/heads/" + name, "refs/tags/" + choose(tags, name)} {
		if hash := hashes[reference]; hash != "" && (revision.IsLocal || !strings.HasPrefix(reference, "refs/remotes/")) {
			return reference, hash, nil
		}
	}
	return "", "", fmt.Errorf("the repository has no revision %q", name)
}

func clone(ctx context.Context, folder, url, reference string) error {
	for _, arguments := range [][]string{
		{"init", "--quiet", "--template="},
		{"fetch", "--quiet", "--depth=1", "--", url, reference},
		{"checkout", "--quiet", "FETCH_HEAD"},
	} {
		if _, err := git(ctx, folder, arguments...); err != nil {
			return err
		}
	}
	return os.RemoveAll(filepath.Join(folder, ".git"))
}

// git never asks for a password, and runs no hook and no helper that an address names.
func git(ctx context.Context, folder string, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, arguments...)...)
	// In a git hook, variables such as GIT_DIR point at the user's own repository.
	for _, variable := range os.Environ() {
		if !repositoryVariable.MatchString(variable) {
			command.Env = append(command.Env, variable)
		}
	}
	command.Env = append(command.Env, "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_LFS_SKIP_SMUDGE=1")
	var complaints bytes.Buffer
	command.Dir, command.Stderr, command.WaitDelay = folder, &complaints, time.Second
	output, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is not installed")
	} else if err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(complaints.String()), "\n")
		return "", fmt.Errorf("git %s: %s", arguments[0], cmp.Or(strings.TrimPrefix(first, "fatal: "), err.Error()))
	}
	return string(output), nil
}

var repositoryVariable = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX)=`)
