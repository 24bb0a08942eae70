package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/needs"
	"leastwise/internal/snapshot"
)

// container is one container of one workload.
type container struct {
	snapshot.Container
	workload *snapshot.Workload
}

func containersOf(workloads []*snapshot.Workload) []container {
	var containers []container
	for _, workload := range workloads {
		for _, c := range workload.Pod.Containers {
			containers = append(containers, container{c, workload})
		}
	}
	return containers
}

// arguments returns the container's command line, with a shell's script split into words.
func (c container) arguments() []string {
	line := slices.Concat(c.Command, c.Args)
	if len(line) > 0 && slices.Contains(shells, path.Base(line[0])) {
		return strings.Fields(strings.Join(line, " "))
	}
	return line
}

// repository is the image without its tag or digest.
func (c container) repository() string {
	name, _, _ := strings.Cut(c.Image, "@")
	if i := strings.LastIndexByte(name, ':'); i > strings.LastIndexByte(name, '/') {
		name = name[:i]
	}
	return strings.ToLower(name)
}

// executable is the name of the file that the container runs, or "" where the image or a script decides.
func (c container) executable() string {
	if len(c.Command) == 0 || slices.Contains(shells, path.Base(c.Command[0])) {
		return ""
	}
	return strings.ToLower(path.Base(c.Command[0]))
}

// sameProgram reports whether both start the same file of the same image.
func (c container) sameProgram(other container) bool {
	return c.repository() == other.repository() && c.executable() == other.executable()
}

var (
	shells = []string{"sh", "bash", "ash", "dash"}
	// stockNames are names of main packages and images that say nothing about which project they are from.
	stockNames   = []string{"app", "cmd", "controller", "controller-manager", "main", "manager", "operator", "server", "src", "webhook", "agent"}
	majorVersion = regexp.MustCompile(`/v[0-9]+$`)
)

// likeness is how strongly a container's names say that it runs a program.
type likeness int

const (
	unlike likeness = iota
	// byProject: the image is named after the module, whose main package has a stock name.
	byProject
	// byName: the image or the command has the main package's own name.
	byName
	// byNameAndProject: so it has, and the image names the module too.
	byNameAndProject
	// byCommandAndProject tells apart the programs that share one image.
	byCommandAndProject
	byImportPath
)

func (c container) likenessTo(program needs.Program) likeness {
	if importPath, ok := strings.CutPrefix(c.Image, "ko://"); ok {
		if importPath == program.Path || path.Join(program.Module, importPath) == program.Path {
			return byImportPath
		}
		return unlike
	}
	name, project := lastElement(program.Path), lastElement(program.Module)
	repository, executable := c.repository(), c.executable()
	image := path.Base(repository)
	inProject := program.Module != "" && !slices.Contains(stockNames, project) && hasWords(repository, project)
	stock := slices.Contains(stockNames, name)
	switch {
	case strings.Contains(repository, strings.ToLower(program.Path)) && strings.HasSuffix(repository, "/"+name):
		return byImportPath
	case inProject && executable == name:
		return byCommandAndProject
	case inProject && (image == name || image == project+"-"+name):
		return byNameAndProject
	case !stock && (image == name || executable == name):
		return byName
	case inProject && stock && (image == project || slices.Contains(stockNames, strings.TrimPrefix(image, project+"-"))):
		return byProject
	}
	return unlike
}

func lastElement(importPath string) string {
	return strings.ToLower(path.Base(majorVersion.ReplaceAllString(importPath, "")))
}

// hasWords reports whether words stands in an image's name between separators.
func hasWords(repository, words string) bool {
	separate := strings.NewReplacer("/", "-", ".", "-", "_", "-")
	return strings.Contains("-"+separate.Replace(repository)+"-", "-"+separate.Replace(words)+"-")
}

// running returns the containers most like the program, apart from those more like one of its rivals.
func running(program needs.Program, rivals []needs.Program, containers []container) []container {
	var found []container
	best := unlike
	for _, c := range containers {
		likeness := c.likenessTo(program)
		if likeness == unlike || likeness < best ||
			slices.ContainsFunc(rivals, func(rival needs.Program) bool { return c.likenessTo(rival) > likeness }) {
			continue
		}
		if likeness > best {
			best, found = likeness, nil
		}
		found = append(found, c)
	}
	// An image may hold other programs too, which the containers that run them have to name.
	if plain := slices.DeleteFunc(slices.Clone(found), func(c container) bool { return c.namesAnother(program) }); len(plain) > 0 {
		return plain
	}
	return found
}

func (c container) namesAnother(program needs.Program) bool {
	executable := c.executable()
	return executable != "" && executable != lastElement(program.Path) && !isChief(program, executable)
}

// isChief reports whether a file or a main package of this name is likely the project's main program.
func isChief(program needs.Program, name string) bool {
	return slices.Contains(stockNames, name) || name == lastElement(program.Module)
}
