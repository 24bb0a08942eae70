package programs

import (
	"bytes"
	"slices"
	"testing"
)

func TestASeedGivesOneProgram(t *testing.T) {
	render := func(seed int) []byte {
		p := Generate(seed)
		code, err := p.analysed()
		check(t, err)
		manifests, err := install(p)
		check(t, err)
		return append(code, manifests...)
	}
	for seed := range 50 {
		if first, second := render(seed), render(seed); !bytes.Equal(first, second) {
			t.Errorf("seed %d gave two programs", seed)
		}
	}
}

func TestPartsHaveDistinctNames(t *testing.T) {
	parts := slices.Sorted(slices.Values(Parts()))
	for i := 1; i < len(parts); i++ {
		if parts[i] == parts[i-1] {
			t.Errorf("two rows are named %s", parts[i])
		}
	}
}

func TestAWideRoleScoresNothing(t *testing.T) {
	score := Score{ByPart: map[string]*Figures{}}
	for seed := range 50 {
		p := Generate(seed)
		manifests, err := install(p)
		check(t, err)
		wide, err := readPolicy(manifests)
		check(t, err)
		score.add(p, wide.of(p), false)
	}
	if score.Unremoved.Good() != 0 || score.Unconfined.Good() != 0 {
		t.Errorf("unremoved %v and unconfined %v, want all of each", score.Unremoved, score.Unconfined)
	}
}
