package main

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// switchType is the type of a flag that takes no value. Any other's is its placeholder in the help.
const switchType = "switch"

var (
	helpEntry      = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?  +(.*(?:\n {8,}.*)*)`)
	helpDefault    = regexp.MustCompile(`\(default (.*)\)$`)
	flagCompletion = regexp.MustCompile(`(?m)^(--[\w-]+)\t(.*)`)
)

// helpFlag is a flag as a command's help lists it.
type helpFlag struct{ name, shorthand, valueType, text string }

// testCommands checks each command's flags. The facts about a flag are its type, shorthand and
// default, whether it is repeatable, and for --output each format.
func (r release) testCommands(t *testing.T) {
	t.Parallel()
	var examples map[string][]string
	if err := yaml.Unmarshal(readFile(t, filepath.Join(r.dir, "flag-values.yaml")), &examples); err != nil {
		t.Fatal(err)
	}
	if r.recording {
		r.save(t, "commands", releasedFlags(t, examples))
		return
	}
	for command, promised := range r.recorded(t, "commands") {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			r.reportLost(t, command, lostFacts(promised, flagFacts(t, command, promised, examples)))
		})
	}
}

// releasedFlags learns the types and formats from the running version, and then the other facts.
func releasedFlags(t *testing.T, examples map[string][]string) facts {
	t.Helper()
	found := facts{}
	for _, command := range completions(t, "") {
		types := map[string]bool{}
		for _, f := range helpFlags(t, command) {
			types[f.name+" type "+f.valueType] = true
		}
		if types["--output type FORMAT"] {
			for _, format := range append(completions(t, command, "--output", ""), "json") { // snapshot completes none.
				types["--output format "+format] = true
			}
		}
		found[command] = flagFacts(t, command, types, examples)
		// A default that the usage gives in words is not the parser's. The scripts check it by its effect.
		for name, usage := range offeredFlags(t, command) {
			if strings.Contains(usage, "default") {
				delete(found[command], name+" default none")
			}
		}
	}
	return found
}

// flagFacts gives a command every flag that the promised facts name, with values of its type, and
// returns what holds. A flag or a value that the command refuses fails the test.
func flagFacts(t *testing.T, command string, promised map[string]bool, examples map[string][]string) map[string]bool {
	t.Helper()
	found, takesValue, args := map[string]bool{}, map[string]string{}, []string{command}
	for _, line := range slices.Sorted(maps.Keys(promised)) {
		switch words := strings.SplitN(line, " ", 3); {
		case words[0] == "--help":
		case words[1] == "format":
			found[line], args = true, append(args, words[0], words[2])
		case words[1] == "type" && words[2] == switchType:
			args = append(args, words[0])
		case words[1] == "type":
			if examples[words[2]] == nil {
				t.Fatalf("flag-values.yaml has no value of the type %s", words[2])
			}
			takesValue[words[0]] = line
			for _, value := range examples[words[2]] {
				args = append(args, words[0], value)
			}
		}
	}
	// Once a flag is given, the shell completion offers it again only if it is repeatable.
	repeatable, usages := offeredFlags(t, args...), offeredFlags(t, command)
	for _, f := range helpFlags(t, args...) {
		if f.valueType == switchType {
			found[f.name+" type "+switchType] = true
		} else if line, ok := takesValue[f.name]; ok {
			found[line] = true // The placeholder may be reworded: the values were accepted.
		}
		if f.shorthand != "" {
			found[f.name+" shorthand "+f.shorthand] = true
		}
		if _, ok := repeatable[f.name]; ok && f.valueType != switchType {
			found[f.name+" repeatable"] = true
		}
		found[f.name+" default "+f.defaultValue(usages[f.name])] = true
	}
	return found
}

// defaultValue returns the default that the flag parser adds to the flag's usage.
func (f helpFlag) defaultValue(usage string) string {
	added := strings.TrimPrefix(f.text, strings.ReplaceAll(usage, "`", ""))
	if match := helpDefault.FindStringSubmatch(added); match != nil {
		return match[1]
	}
	return "none"
}

func helpFlags(t *testing.T, args ...string) []helpFlag {
	t.Helper()
	help, _ := leastwise(t, append(slices.Clone(args), "--help")...)
	var flags []helpFlag
	for _, match := range helpEntry.FindAllStringSubmatch(help, -1) {
		flags = append(flags, helpFlag{match[2], match[1], cmp.Or(match[3], switchType), strings.Join(strings.Fields(match[4]), " ")})
	}
	return flags
}

// offeredFlags returns the usage of each flag that the shell completion offers after the arguments.
func offeredFlags(t *testing.T, args ...string) map[string]string {
	t.Helper()
	output, _ := leastwise(t, slices.Concat([]string{"__complete"}, args, []string{"--"})...)
	usages := map[string]string{}
	for _, match := range flagCompletion.FindAllStringSubmatch(output, -1) {
		usages[match[1]] = match[2]
	}
	return usages
}
