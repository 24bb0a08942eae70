package reach

import "testing"

func TestGlobMatchesAsArgoCD(t *testing.T) {
	for pattern, want := range map[string]bool{"team-*": true, "team-{a,b}/*": true, "/^team-a/": true, "team-{b,c}*": false, "[": false} {
		if got := glob(pattern, "team-a/web"); got != want {
			t.Errorf("%q: got %v, want %v", pattern, got, want)
		}
	}
}
