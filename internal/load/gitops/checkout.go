package gitops

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/textfile"
)

// checkout is a working tree of a git repository. It is read from its files, so that git need not be installed.
type checkout struct {
	// top is the real path of its folder.
	top string
	// remotes are normalised URLs.
	remotes []string
	// branches are those that the working tree stands for.
	branches []string
}

// checkouts finds the checkout that a file is in, and knows those of --repository.
type checkouts struct {
	byFolder map[string]*checkout
	// given holds the folders of --repository by their normalised URL, which is "" for this repository.
	given map[string]string
}

func newCheckouts(arguments []string) (*checkouts, error) {
	c := &checkouts{byFolder: map[string]*checkout{}, given: map[string]string{}}
	for _, argument := range arguments {
		url, folder := "", argument
		if _, err := os.Stat(argument); err != nil && strings.Contains(argument, "=") {
			url, folder, _ = strings.Cut(argument, "=")
		}
		if _, err := os.ReadDir(folder); err != nil {
			return nil, textfile.ReadError(folder, err).WithRemedy("--repository takes a folder, or URL=DIR")
		}
		if c.given[normalisedURL(url)] != "" {
			return nil, diag.Usagef("--repository is given twice for one repository")
		}
		c.given[normalisedURL(url)] = folder
	}
	return c, nil
}

// around returns the checkout that a real folder is in, or nil.
func (c *checkouts) around(folder string) *checkout {
	found, known := c.byFolder[folder]
	if known {
		return found
	}
	if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
		found = readCheckout(folder)
	} else if parent := filepath.Dir(folder); parent != folder {
		found = c.around(parent)
	}
	c.byFolder[folder] = found
	return found
}

var remoteURL = regexp.MustCompile(`(?m)^\s*url\s*=\s*"?([^"\s]+)`)

func readCheckout(top string) *checkout {
	read := func(path ...string) string {
		text, _ := os.ReadFile(filepath.Join(path...)) // A file that is not there says nothing.
		return strings.TrimSpace(string(text))
	}
	follow := func(from, path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(from, path)
	}
	own := filepath.Join(top, ".git")
	if linked, isLinked := strings.CutPrefix(read(own), "gitdir: "); isLinked {
		own = follow(top, linked)
	}
	shared := follow(own, read(own, "commondir"))
	c := &checkout{top: top}
	for _, match := range remoteURL.FindAllStringSubmatch(submoduleSection.ReplaceAllString(read(shared, "config"), ""), -1) {
		c.remotes = append(c.remotes, normalisedURL(match[1]))
	}
	for prefix, head := range map[string]string{"ref: refs/heads/": read(own, "HEAD"), "ref: refs/remotes/origin/": read(shared, "refs", "remotes", "origin", "HEAD")} {
		if branch, found := strings.CutPrefix(head, prefix); found {
			c.branches = append(c.branches, branch)
		}
	}
	return c
}

var (
	submoduleSection = regexp.MustCompile(`\[submodule [^\[]*`)
	schemeAndUser    = regexp.MustCompile(`^([a-z+]+://)?([^/@]*@)?`)
	port             = regexp.MustCompile(`^([^/:]+):\d+/`)
)

// normalisedURL is the same for the HTTPS and the SSH address of a repository.
func normalisedURL(url string) string {
	url = strings.ToLower(url)
	rest := schemeAndUser.ReplaceAllString(url, "")
	if strings.Contains(url, "://") {
		rest = port.ReplaceAllString(rest, "$1/")
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.Replace(rest, ":", "/", 1), "/"), ".git")
}

// rootFor finds the top of this repository, for a path that an object in the part names. That is the top
// of the checkout, unless the part is in a copy of the repository inside the checkout, or there is no checkout.
func (c *checkouts) rootFor(part *load.Part, path string) string {
	if folder := c.given[""]; folder != "" {
		return load.RealPath(folder)
	}
	main, argument := part.MainFile(), load.RealPath(part.Argument)
	if !isFolder(argument) {
		argument = filepath.Dir(main)
	}
	in := c.around(filepath.Dir(main))
	var above []string
	for folder := filepath.Dir(main); ; folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, path)) && filepath.IsLocal(filepath.Join(".", path)) {
			above = append(above, folder)
		}
		if in != nil && folder == in.top || folder == filepath.Dir(folder) {
			break
		}
	}
	if in != nil {
		for _, folder := range slices.Backward(above) {
			inCopy, _ := filepath.Rel(folder, main)
			if folder != in.top && load.IsWithin(folder, argument) && exists(filepath.Join(in.top, inCopy)) {
				return folder
			}
		}
		if len(above) == 0 || slices.Contains(above, in.top) {
			return in.top
		}
	}
	if i := slices.IndexFunc(above, func(folder string) bool { return load.IsWithin(folder, argument) && folder != filepath.Dir(folder) }); i >= 0 {
		return above[i]
	}
	if inside := slices.DeleteFunc(above, func(folder string) bool { return !load.IsWithin(argument, folder) }); len(inside) > 0 {
		return inside[len(inside)-1]
	}
	return argument
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
