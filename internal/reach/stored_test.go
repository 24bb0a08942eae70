package reach_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
	"leastwise/internal/snapshot/snapfile"
)

// A snapshot drops values, as a live read does. That may add a path, but never hide one.
func TestASnapshotKeepsEveryPathOfItsFiles(t *testing.T) {
	for _, p := range allPairs() {
		var stored bytes.Buffer
		if err := snapfile.Write(&stored, p.worksOn.authorizer(parse(t, base+p.both+p.works)).Snapshot, nil); err != nil {
			t.Fatal(err)
		}
		objects, err := load.Parse(load.Stream{Name: "snapshot.json", Text: stored.Bytes()})
		if err != nil {
			t.Fatal(err)
		}
		if _, found := reach.New(p.worksOn.authorizer(objects), reach.Options{}).Path(subject(actor), reach.ClusterAdmin); !found {
			t.Errorf("%s: the snapshot has no path", p.name)
		}
	}
}

func TestASnapshotKeepsTheSettingsOfEveryRecord(t *testing.T) {
	operators, err := reach.ParseOperators("operators.yaml", []byte(readFile(t, "operators.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range operators {
		flags := []string{o.Flags.DefaultAccount, o.Flags.Namespace, o.Flags.OwnNamespace, o.Flags.LocalSources}
		for _, action := range append(o.Actions, o.Action) {
			flags = slices.Concat(flags, action.Watches.Flags, []string{action.Watches.ExceptFlag, action.NamespaceFlag, action.RoleFlag, action.OffWith, action.OnlyWith,
				action.RestrictedBy.NameFlag, action.Watches.ExceptIn.NameFlag})
			if variable := action.Watches.Variable; variable != "" && !strings.Contains(variable, "NAMESPACE") {
				t.Errorf("%s: the variable %s is not read", o.Name, variable)
			}
			for _, setting := range []reach.ConfigMapKey{action.RestrictedBy, action.Watches.ExceptIn.ConfigMapKey} {
				if setting.Key != "" && !slices.Contains(snapshot.ConfigMapKeys[setting.ConfigMap], setting.Key) {
					t.Errorf("%s: %v is not kept", o.Name, setting)
				}
				if setting.NameVariable != "" && !slices.Contains(snapshot.ConfigMapVariables, setting.NameVariable) {
					t.Errorf("%s: the variable %s is not read", o.Name, setting.NameVariable)
				}
			}
		}
		for _, flag := range slices.DeleteFunc(flags, func(flag string) bool { return flag == "" }) {
			args := []string{"--" + flag}
			if !strings.Contains(flag, "=") {
				args = append(args, "value")
			}
			if kept := (snapshot.Container{Name: o.Name, Args: args}).Redacted().Args; !slices.Equal(kept, args) {
				t.Errorf("%s: of %q, only %q is kept", o.Name, args, kept)
			}
		}
	}
}
