package advice

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/origin"
)

func commandLine(arguments ...string) string {
	return strings.Join(lists.Map(arguments, func(argument string) string {
		// A plain word on each side of "=" needs no quotes after the command's name.
		if key, value, found := strings.Cut(argument, "="); found && key != "" && diag.ShellWord(key) == key {
			return key + "=" + diag.ShellWord(value)
		}
		return diag.ShellWord(argument)
	}), " ")
}

// addCommands gives no commands for moving what Helm installed, because the release could not be upgraded after them.
func (p *planner) addCommands(change *Change) {
	release := ""
	for _, edit := range change.Edits {
		change.Commands, release = append(change.Commands, p.commandsFor(edit)...), cmp.Or(release, origin.HelmRelease(edit.Object))
	}
	switch {
	case release == "" || change.Kind == RemoveUnused:
	case change.Kind == MoveWorkload:
		change.Commands = nil
		change.MightBreak = append(change.MightBreak, "Helm manages these objects, so install the release "+release+" again in the new namespace.")
	default:
		change.MightBreak = append(change.MightBreak, "The next upgrade of the Helm release "+release+" may undo this or fail, so change its values too.")
	}
}

// commandsFor returns the kubectl commands that make an edit in a cluster. KIND/NAME keeps a name from being read as a flag.
func (p *planner) commandsFor(edit Edit) []string {
	if !edit.Object.Live && strings.HasSuffix(edit.Object.Name, "*") {
		return nil // The server chooses the rest of its name.
	}
	object := []string{strings.ToLower(edit.Object.Kind) + "/" + edit.Object.Name}
	if edit.Object.Namespace != "" {
		object = append(object, "-n", edit.Object.Namespace)
	}
	kubectl := func(verb string, arguments ...[]string) string {
		return commandLine(slices.Concat(append([][]string{p.Kubectl, {verb}}, arguments...)...)...)
	}
	switch edit.Action {
	case Create:
		return []string{kubectl("create", []string{strings.ToLower(edit.Object.Kind), edit.Object.Name})}
	case Delete:
		return []string{kubectl("delete", object)}
	case Label:
		pairs := lists.Map(slices.Sorted(maps.Keys(edit.Labels)), func(key string) string { return key + "=" + edit.Labels[key] })
		return []string{kubectl("label", object, []string{"--overwrite"}, pairs)}
	case Patch:
		return []string{kubectl("patch", object, patchArguments(edit.Patch))}
	case Move:
		copying := kubectl("get", object, []string{"-o", "json"}) + " | " +
			kubectl("patch", []string{"--local", "-f", "-", "-o", "json"}, patchArguments([]Operation{{"add", "/metadata/namespace", edit.To}})) + " | " +
			kubectl("create", []string{"-f", "-"})
		return []string{copying + " && " + kubectl("delete", object)}
	default:
		return nil
	}
}

func patchArguments(patch []Operation) []string {
	text, _ := json.Marshal(patch) // It has only strings.
	return []string{"--type=json", "-p", string(text)}
}
