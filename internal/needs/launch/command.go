package launch

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/snapshot"
)

// maxWordBytes is the longest argument that Linux passes to a program.
const maxWordBytes = 128 << 10

// commandLine is what the program is called with.
type commandLine struct {
	arguments []text
	// complete is false where arguments are only the words that could be seen, and something else
	// may have changed them and the environment.
	complete bool
	// firstMayBeProgram is set where the first argument may instead be the program's own name.
	firstMayBeProgram bool
	// executable is the name of the file that the command starts in the end, or "" where that is not known.
	executable string
	// scripted is set where a script that was not understood runs.
	scripted bool
}

var (
	shells = []string{"sh", "bash", "ash", "dash"}
	// initOptions are the inits that pass everything on, and their options that take no value.
	initOptions = map[string][]string{
		"tini": {"-s", "-g", "-v", "-w"}, "tini-static": {"-s", "-g", "-v", "-w"},
		"dumb-init": {"-c", "--single-child", "-v", "--verbose"}, "catatonit": {"-g"},
	}
	script = regexp.MustCompile(`\.(sh|bash|py|pl|rb|js|ps1|bat|cmd)$`)
	// opaque matches the names of scripts, and of programs that start another in a way not followed here.
	opaque = regexp.MustCompile(script.String() + `|entry-?point|wrapper|launcher|starter|^wait-for|` +
		`^(busybox|zsh|ksh|fish|(pwsh|powershell|cmd)(\.exe)?|python[\d.]*|perl|ruby|node|` +
		`go-runner|dlv|sudo|su|su-exec|gosu|runuser|setpriv|chroot|nsenter|unshare|nice|ionice|nohup|setsid|stdbuf|taskset|timeout|xargs|flock|` +
		`supervisord|runsvdir|s6-.*|envdir|envconsul|vault-env|secrets-init|chamber|berglas|doppler|dockerize|scuttle|linkerd-await)$`)
	// scriptNames are opaque as the name of a file, but are usual as subcommands.
	scriptNames = []string{"run", "start", "init", "launch", "startup"}
	// binaryPath matches a file that is certainly a program and not an argument.
	binaryPath = regexp.MustCompile(`/(s?bin|ko-app)/[^/]+$`)
	dataFile   = regexp.MustCompile(`\.(ya?ml|json|toml|conf|cfg|ini|hcl)$`)
)

// readCommandLine finds the program's arguments, and adds to e what wrappers set on the way.
func readCommandLine(c snapshot.Container, e *environment) commandLine {
	raw := slices.Concat(c.Command, c.Args)
	words := make([]text, len(raw))
	for i, word := range raw {
		words[i] = e.expand(word, maxWordBytes)
	}
	var line commandLine
	if len(c.Command) > 0 || len(words) > 0 && isCommand(words[0]) {
		line = unwrap(words, e)
	} else {
		line.arguments = words
		line.firstMayBeProgram = len(words) > 0 && (isProgramPath(words[0]) || words[0].is(imageName(c.Image)))
		if line.firstMayBeProgram {
			words = words[1:]
		}
		line.complete = !startsAnother(words)
	}
	if !line.complete {
		line.arguments = visibleWords(raw, *e)
	}
	return line
}

// isCommand reports whether the first of the args is a file for the image's entry point to start.
func isCommand(first text) bool {
	if strings.HasPrefix(first.start, "-") {
		return false
	}
	name := path.Base(first.start)
	return !first.whole || binaryPath.MatchString(first.start) || isWrapper(name) || opaque.MatchString(name) ||
		name != first.start && slices.Contains(scriptNames, name)
}

func isWrapper(name string) bool {
	return name == "env" || initOptions[name] != nil || slices.Contains(shells, name)
}

func isProgramPath(word text) bool {
	return (strings.HasPrefix(word.start, "/") || strings.HasPrefix(word.start, "./")) && !dataFile.MatchString(word.start)
}

func imageName(image string) string {
	name, _, _ := strings.Cut(image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return name
}

// unwrap follows a command through the wrappers that are understood, to the program's arguments.
func unwrap(words []text, e *environment) (line commandLine) {
	// A word with a space is a whole command line in the wrong place, or for an entry point to split.
	for len(words) > 0 && words[0].whole && !strings.HasPrefix(words[0].start, "-") && !strings.ContainsAny(words[0].start, " \t\n=") {
		name, rest := path.Base(words[0].start), words[1:]
		switch {
		case name == "env":
			words = assign(rest, e)
		case initOptions[name] != nil:
			words = skipOptions(rest, initOptions[name])
		case slices.Contains(shells, name):
			words, line.scripted = shellCommand(rest, e), true
		default:
			complete := !opaque.MatchString(name) && !slices.Contains(scriptNames, name) && !startsAnother(rest)
			return commandLine{arguments: rest, complete: complete, executable: name, scripted: script.MatchString(name)}
		}
	}
	return line
}

// assign sets the variables of the leading NAME=value words, and returns the other words.
func assign(words []text, e *environment) []text {
	for ; len(words) > 0; words = words[1:] {
		name, _, found := strings.Cut(words[0].start, "=")
		if !found || !identifier.MatchString(name) {
			break
		}
		e.set(name, words[0].from(len(name)+1))
	}
	return words
}

func skipOptions(words []text, options []string) []text {
	for len(words) > 0 && slices.ContainsFunc(options, words[0].is) {
		words = words[1:]
	}
	if len(words) > 0 && words[0].is("--") {
		return words[1:]
	}
	return words
}

// startsAnother reports whether arguments look like those of a wrapper whose name is not known:
// they hold a program's path, a command after "--", or a script.
func startsAnother(arguments []text) bool {
	for i, word := range arguments {
		var before text
		if i > 0 {
			before = arguments[i-1]
		}
		isValue := strings.HasPrefix(before.start, "-") && !strings.Contains(before.start, "=")
		switch {
		case strings.HasPrefix(word.start, "-"):
		case before.is("--"), !isValue && isProgramPath(word), strings.Contains(word.start, " --"):
			return true
		case before.is("-c") && (!word.whole || strings.ContainsAny(word.start, " \t\n")):
			return true
		}
	}
	return false
}
