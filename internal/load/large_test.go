package load_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/load/limit"
)

func TestCommasInStringsAreNoValues(t *testing.T) {
	row := strings.Repeat("1,", 50)
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: table}\ndata:\n  rows: "
	for style, value := range map[string]string{
		"block":  "|\n" + strings.Repeat("    "+row+"\n", 10_000),
		"quoted": `"` + strings.Repeat(row+`\n`, 10_000) + "\"\n",
		"plain":  strings.Repeat(row, 10_000) + "\n",
	} {
		if objects := parse(t, head+value+"---\n"+account("after")); len(objects.ServiceAccounts) != 1 {
			t.Errorf("%s: the account was not read", style)
		}
	}
	if _, err := load.Parse(load.Stream{Text: []byte(head + "[" + strings.Repeat(row, 20_000) + "]")}); !errors.Is(err, limit.ErrExceeded) {
		t.Errorf("a list of a million values gives %v", err)
	}
}

func TestJSONBetweenDashesMayHaveAnySize(t *testing.T) {
	asJSON := func(name string) string {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": %q}, "x": %q}`+"\n", name, strings.Repeat("-", 1000))
	}
	const count = 2500
	var documents []string
	for i := range count {
		documents = append(documents, asJSON(fmt.Sprint("a", i)))
	}
	list := `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(documents, ",") + "]}\n"
	for name, text := range map[string]string{
		"documents":           strings.Join(documents, "---\n"),
		"dashes first":        "# a comment\n---\n" + strings.Join(documents, "--- # next\r\n"),
		"a large List":        list,
		"a List after dashes": "---\n" + list + "---\n",
	} {
		text += "---\n" + account("yaml") + "\n---\n"
		accounts := parse(t, text+asJSON("last")).ServiceAccounts
		if len(accounts) != count+2 {
			t.Fatalf("%s: read %d accounts", name, len(accounts))
		}
		if last := accounts[count+1]; last.Name != "last" || last.Position.Line != strings.Count(text, "\n")+1 {
			t.Errorf("%s: the last account is %s at line %d", name, last.Name, last.Position.Line)
		}
	}
}
