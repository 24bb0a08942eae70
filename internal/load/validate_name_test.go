package load

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestPlainNamesAreKubernetesLabels(t *testing.T) {
	names := []string{"", strings.Repeat("a", 63), strings.Repeat("a", 64)}
	for c := range 256 {
		letter := string([]byte{byte(c)})
		names = append(names, letter, letter+"a", "a"+letter, "a"+letter+"a")
	}
	for _, name := range names {
		if want := len(validation.IsDNS1123Label(name)) == 0; isPlainName(name) != want {
			t.Errorf("%q: want %t", name, want)
		}
	}
}
