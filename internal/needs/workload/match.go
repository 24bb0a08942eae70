package workload

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/needs"
	"leastwise/internal/needs/launch"
	"leastwise/internal/snapshot"
)

// Container is one container of one workload.
type Container struct {
	snapshot.Container
	Workload *snapshot.Workload
}

func containersOf(workloads []*snapshot.Workload) []Container {
	var containers []Container
	for _, w := range workloads {
		for _, c := range w.Pod.Containers {
			containers = append(containers, Container{c, w})
		}
	}
	return containers
}

// arguments returns the container's command line, with a shell's script split into words.
func (c Container) arguments() []string {
	line := slices.Concat(c.Command, c.Args)
	if len(line) > 0 && slices.Contains(shells, path.Base(line[0])) {
		return strings.Fields(strings.Join(line, " "))
	}
	return line
}

// repository is the image without its tag or digest.
func (c Container) repository() string {
	name, _, _ := strings.Cut(c.Image, "@")
	if i := strings.LastIndexByte(name, ':'); i > strings.LastIndexByte(name, '/') {
		name = name[:i]
	}
	return strings.ToLower(name)
}

// executable is the name of the file that the container runs, or "" where the image or a script decides.
func (c Container) executable() string {
	return strings.ToLower(launch.Executable(c.Container))
}

// sameProgram reports whether both start the same file of the same image.
func (c Container) sameProgram(other Container) bool {
	return c.repository() == other.repository() && c.executable() == other.executable()
}

var (
	shells = []string{"sh", "bash", "ash", "dash"}
	// genericNames are names of main packages and images that say nothing about which project they are from.
	genericNames = []string{"app", "cmd", "controller", "controller-manager", "main", "manager", "operator", "server", "src", "webhook", "agent"}
	majorVersion = regexp.MustCompile(`/v[0-9]+$`)
)

// likeness is how strongly a container's names say that it runs a program.
type likeness int

const (
	unlike likeness = iota
	// byProjectAndMore is byProject with other words between, as in widgets-backup-operator.
	byProjectAndMore
	// byProject: the image is named after the module, whose main package has a generic name.
	byProject
	// byWord: the image names the project, and the main package's name is a word of the image or the command.
	byWord
	// byName: the image or the command has the main package's own name.
	byName
	// byNameAndProject: so it has, and the image names the module too.
	byNameAndProject
	// byCommandAndProject tells apart the programs that share one image.
	byCommandAndProject
	byImportPath
)

func (c Container) likenessTo(program needs.Program) likeness {
	if importPath, ok := strings.CutPrefix(c.Image, "ko://"); ok {
		if importPath == program.Path || path.Join(program.Module, importPath) == program.Path {
			return byImportPath
		}
		return unlike
	}
	name, project := nameOf(program), projectOf(program)
	repository, executable := c.repository(), c.executable()
	image := path.Base(repository)
	inProject := program.Module != "" && !slices.Contains(genericNames, project) && hasWords(repository, project)
	generic := slices.Contains(genericNames, name) || isProjectAndGeneric(name, project)
	switch {
	case strings.Contains(repository, strings.ToLower(program.Path)) && strings.HasSuffix(repository, "/"+name):
		return byImportPath
	case inProject && (executable == name || executable == project+"-"+name):
		return byCommandAndProject
	case inProject && (image == name || image == project+"-"+name):
		return byNameAndProject
	case !slices.Contains(genericNames, name) && (image == name || executable == name):
		return byName
	case inProject && name != project && (hasWords(executable, name) || hasWords(strings.TrimPrefix(image, project), name) || hasWords(c.firstArgument(), name)):
		return byWord
	case inProject && generic && (image == project || slices.Contains(genericNames, strings.TrimPrefix(image, project+"-"))):
		return byProject
	case inProject && generic && executable == "" && slices.ContainsFunc(genericNames, func(word string) bool { return strings.HasSuffix(image, "-"+word) }):
		return byProjectAndMore
	}
	return unlike
}

// isProjectAndGeneric recognises a name such as rollouts-controller, in the project argo-rollouts.
func isProjectAndGeneric(name, project string) bool {
	return slices.ContainsFunc(genericNames, func(word string) bool {
		start, found := strings.CutSuffix(name, "-"+word)
		return found && name != project && hasWords(project, start)
	})
}

// firstArgument is the name of a file that the image's entry point may start, or "".
func (c Container) firstArgument() string {
	if len(c.Command) > 0 || len(c.Args) == 0 || !strings.HasPrefix(c.Args[0], "/") || path.Ext(c.Args[0]) != "" {
		return ""
	}
	return strings.ToLower(path.Base(c.Args[0]))
}

func nameOf(program needs.Program) string {
	return cmp.Or(strings.ToLower(program.Folder), lastElement(program.Path))
}

// projectOf takes a module for one program, which has a Folder, to be inside the project's path.
func projectOf(program needs.Program) string {
	if program.Folder != "" && program.Module == program.Path {
		return lastElement(strings.TrimSuffix(path.Dir(program.Module), "/cmd"))
	}
	return lastElement(strings.TrimSuffix(program.Module, "/cmd/"+nameOf(program)))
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
func running(program needs.Program, rivals []needs.Program, containers []Container) []Container {
	var found []Container
	best := unlike
	for _, c := range containers {
		likeness := c.likenessTo(program)
		// One more word in the image is too weak a reason to leave out the main program.
		isLikelier := func(rival needs.Program) bool {
			other := c.likenessTo(rival)
			return other > likeness && (other != byWord || likeness != byProjectAndMore)
		}
		if likeness == unlike || likeness < best || slices.ContainsFunc(rivals, isLikelier) {
			continue
		}
		if likeness > best {
			best, found = likeness, nil
		}
		found = append(found, c)
	}
	// An image may hold other programs too, which the containers that run them have to name.
	if plain := slices.DeleteFunc(slices.Clone(found), func(c Container) bool { return c.namesAnother(program) }); len(plain) > 0 {
		return plain
	}
	return found
}

func (c Container) namesAnother(program needs.Program) bool {
	executable := c.executable()
	return executable != "" && !hasWords(executable, nameOf(program)) && !isMainProgram(program, executable)
}

// isMainProgram reports whether a file or a main package of this name is likely the project's main program.
func isMainProgram(program needs.Program, name string) bool {
	return slices.Contains(genericNames, name) || name == projectOf(program)
}
