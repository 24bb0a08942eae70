// Package launch says with which arguments and variables a container starts its program.
//
// Every answer errs towards "unknown", because a wrong value would let a needed permission go. The
// package assumes only that the input is what runs, and that an image adds no flag and no variable:
// not in its entry point, and not in a script whose name looks like that of a program.
package launch

import (
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/snapshot"
)

// Value is a text. One that is not Known may be any text, also empty, and its Text is "".
type Value struct {
	Text  string
	Known bool
}

// Launch is how one container is started. The zero Launch knows nothing.
type Launch struct {
	namespace, account     Value
	environment            environment
	namesToken, hasCommand bool
	// hookWords are those of the commands in probes and hooks, which may start the program too.
	hookWords []string
	commandLine
}

// Of returns the launch of one of the workload's containers.
func Of(s *snapshot.Snapshot, w *snapshot.Workload, c snapshot.Container) Launch {
	if w == nil {
		return Launch{}
	}
	l := Launch{namespace: Value{w.Namespace, true}, account: Value{w.Subject().Name, true}, hasCommand: len(c.Command) > 0, hookWords: c.HookWords}
	if c.Environment != nil {
		l.environment = environmentOf(s, w, c.Environment)
	}
	l.commandLine = readCommandLine(c, &l.environment)
	l.namesToken = slices.ContainsFunc(l.arguments, func(word text) bool { return tokenPath.MatchString(word.start) })
	for _, v := range l.environment.variables {
		l.namesToken = l.namesToken || tokenPath.MatchString(v.start)
	}
	if c.Environment == nil || !l.complete {
		l.environment, l.complete = environment{}, false
	}
	return l
}

// OfAccount returns what is known of any pod that runs as a service account.
func OfAccount(namespace, name string) Launch {
	return Launch{namespace: Value{namespace, true}, account: Value{name, true}}
}

// ForTest returns the launch of a program that runs as the default account, with exactly these
// arguments and variables beside those that every container gets. Nothing in them is expanded.
func ForTest(namespace string, arguments []string, variables map[string]string) Launch {
	l := Launch{
		namespace: Value{namespace, true}, account: Value{snapshot.DefaultAccount, true},
		hasCommand: true, environment: newEnvironment(), commandLine: commandLine{complete: true},
	}
	for _, argument := range arguments {
		l.arguments = append(l.arguments, exactly(argument))
	}
	for name, value := range variables {
		l.environment.set(name, exactly(value))
	}
	return l
}

// Executable returns the name of the file that a container starts, behind the wrappers that are
// understood. It is "" where the image or a script decides.
func Executable(c snapshot.Container) string {
	if line := readCommandLine(c, new(newEnvironment())); !line.scripted {
		return line.executable
	}
	return ""
}

// IsScripted reports whether the container runs a script, which may start any other program too.
func (l Launch) IsScripted() bool { return l.scripted }

// NamesToken reports whether an argument or a variable has the path of the pod's token, or of its folder.
func (l Launch) NamesToken() bool { return l.namesToken }

var tokenPath = regexp.MustCompile(`/serviceaccount(/token|/?$)`)

// Namespace returns the pod's own namespace. It is known for every workload, also a redacted one.
func (l Launch) Namespace() Value { return l.namespace }

// Account returns the name of the pod's service account. It is known for every workload.
func (l Launch) Account() Value { return l.account }

// Variable returns an environment variable. A Known value that is not set is certainly absent.
// With a value that is not Known, set is true only where the variable is certainly present.
func (l Launch) Variable(name string) (value Value, set bool) {
	v := l.environment.lookup(name)
	return v.value(), v.present
}

// Arguments returns os.Args[1:]. Where they are not complete it returns none, because no word
// then has a certain position.
func (l Launch) Arguments() (words []Value, complete bool) {
	if !l.complete || l.firstMayBeProgram {
		return nil, false
	}
	for _, word := range l.arguments {
		words = append(words, word.value())
	}
	return words, true
}

// Subcommand reports whether the arguments choose a subcommand, after position others.
func (l Launch) Subcommand(name string, position int) (chosen, certain bool) {
	isFlag := func(word text) bool { return strings.HasPrefix(word.start, "-") }
	// Some programs take the start of a name, or another case.
	mayBe := func(word text) bool {
		return !isFlag(word) && strings.HasPrefix(strings.ToLower(name), strings.ToLower(word.start)) && !word.is("")
	}
	certain = l.complete && !l.firstMayBeProgram && !slices.ContainsFunc(l.hookWords, func(word string) bool { return mayBe(exactly(word)) })
	if position < len(l.arguments) && l.arguments[position].is(name) && !slices.ContainsFunc(l.arguments[:position], isFlag) {
		return true, certain
	}
	return slices.ContainsFunc(l.arguments, func(word text) bool { return word.is(name) }), certain && !slices.ContainsFunc(l.arguments, mayBe)
}

// HasCommand reports whether the container replaces the image's entry point.
func (l Launch) HasCommand() bool { return l.hasCommand }

// Flag returns every value given for the flag, in order; a boolean without one gives "true". Where
// complete is false there may be other values, and those returned may not count.
func (l Launch) Flag(f Flag) (values []Value, complete bool) {
	// When pflag adopts a flag of package flag, a name of one letter becomes a shorthand too.
	if len(f.Name) == 1 && f.Syntax != Posix {
		f.Short, f.Syntax = f.Name, ""
	}
	if f.Syntax == Go || f.Syntax == Posix {
		values, complete = scan(f, l.arguments)
		return values, complete && l.complete
	}
	f.Syntax = Go
	values, complete = scan(f, l.arguments)
	f.Syntax = Posix
	others, othersComplete := scan(f, l.arguments)
	complete = complete && othersComplete && l.complete && slices.Equal(values, others)
	if len(others) >= len(values) {
		values, others = others, values
	}
	for _, other := range others {
		if !slices.Contains(values, other) {
			values = append(values, other)
		}
	}
	return values, complete
}
