package tree

import (
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func countNodes(n *yaml.Node) int {
	count := 1
	for _, child := range n.Content {
		count += countNodes(child)
	}
	return count
}

// The count must see a list wherever the library does, and nowhere else.
func TestValuesAreCountedWhereTheLibraryFindsThem(t *testing.T) {
	const length = 200
	list := "[" + strings.Repeat("1,", length) + "1]"
	parts := []string{"\n", "\n", "\n ", "\n  ", "\n    ", "\r", "\u2028", " ", "a: ", "b: ", "- ", "? ", ": ", "x", "|", ">-", "|2", `"`, "'", `\`, " #", "#", "[", "]", "{", "}", ",", "&a ", "!t ", "--- "}
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int) (text string) {
		for range random.IntN(most) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	outcomes := map[bool]int{}
	for range 20_000 {
		text := some(8) + list + some(3)
		var document yaml.Node
		decoder := yaml.NewDecoder(strings.NewReader(text))
		counted := countValues([]byte(text)) > length
		if decoder.Decode(&document) != nil {
			continue
		}
		isList := countNodes(&document) > length
		if isAlone := decoder.Decode(new(yaml.Node)); isList != counted && (isList || isAlone != nil && isAlone.Error() == "EOF") {
			t.Fatalf("the library finds a list: %v, but the count: %v, in %q", isList, counted, strings.Replace(text, list, "[LIST]", 1))
		}
		outcomes[isList]++
	}
	if outcomes[true] < 500 || outcomes[false] < 500 {
		t.Errorf("too few valid texts: %v", outcomes)
	}
}
