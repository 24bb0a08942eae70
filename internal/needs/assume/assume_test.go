package assume

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsEveryAssumption(t *testing.T) {
	page, err := os.ReadFile("../../../docs/source-analysis.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range Table() {
		if row := "| `" + a.ID + "` | " + a.Text + " |"; !strings.Contains(string(page), row) {
			t.Errorf("docs/source-analysis.md lacks the row\n%s", row)
		}
	}
	if standing := len(Table()) - len(IDs()); standing > 5 {
		t.Errorf("%d assumptions need no flag", standing)
	}
}

func TestLookup(t *testing.T) {
	named := []string{ChildProcesses, ConfigFile, CustomKinds, DefaultBuild, OldNeeds, OtherCluster, OwnNamespace, TokenUse, WatchedNamespaces, WrittenRoles}
	if !slices.Equal(IDs(), named) {
		t.Errorf("the table has %v, and the code %v", IDs(), named)
	}
	for id, want := range map[string]string{"config-files": "did you mean config-file?", "this-source": "there is no assumption"} {
		if _, err := Lookup(id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", id, err)
		}
	}
}
