package origin

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"leastwise/internal/embedded"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

//go:embed providers.yaml
var providersYAML []byte

type provider struct {
	Name     string         `yaml:"name"`
	Bindings []stockBinding `yaml:"bindings"`
	Shared   []stockBinding `yaml:"shared"`
}

// stockBinding is a record of providers.yaml, which describes the fields.
type stockBinding struct {
	Binding   string   `yaml:"binding"`
	Namespace string   `yaml:"namespace"`
	Role      string   `yaml:"role"`
	Subjects  []string `yaml:"subjects"`
	For       []string `yaml:"for"`

	provider string
	isShared bool
}

// stockBindings has the records by the binding's name, with each "for" spelled out.
var stockBindings = sync.OnceValue(func() map[string][]stockBinding {
	index := map[string][]stockBinding{}
	for _, p := range embedded.Table[provider]("providers.yaml", providersYAML) {
		for i, record := range slices.Concat(p.Bindings, p.Shared) {
			record.provider, record.isShared, record.Role = p.Name, i >= len(p.Bindings), cmp.Or(record.Role, record.Binding)
			if len(record.For) == 0 {
				record.For = []string{""}
			}
			for _, word := range record.For {
				one := record
				one.Binding, one.Role, one.Subjects = strings.ReplaceAll(one.Binding, "$", word), strings.ReplaceAll(one.Role, "$", word), nil
				for _, subject := range record.Subjects {
					one.Subjects = append(one.Subjects, strings.ReplaceAll(subject, "$", word))
				}
				index[one.Binding] = append(index[one.Binding], one)
			}
		}
	}
	return index
})

func (r *stockBinding) matches(binding *snapshot.Binding, subject rbac.Subject) bool {
	return r.Role == binding.RoleRef.Name && (r.Namespace == binding.Namespace || r.Namespace == rbac.Wildcard && binding.Namespace != "") &&
		slices.ContainsFunc(r.Subjects, func(pattern string) bool {
			return rbac.NewGlob(strings.ReplaceAll(pattern, "NAMESPACE", binding.Namespace)).Matches(subject.String())
		})
}

// ProviderOf names the provider that puts the subject in the binding, or returns "".
func (x *Index) ProviderOf(binding *snapshot.Binding, subject rbac.Subject) string {
	for _, record := range stockBindings()[binding.Name] {
		if record.matches(binding, subject) && (!record.isShared || x.isFrom(record.provider)) && !isChosen(x.choices.Own, record.provider) {
			return record.provider
		}
	}
	return ""
}

// isFrom reports whether the cluster has something that only this provider makes.
func (x *Index) isFrom(provider string) bool {
	return x.providers.Get(provider, func() bool {
		if managedBy, _ := x.snapshot.ManagedBy(); managedBy == provider {
			return true
		}
		return slices.ContainsFunc(snapshot.InNamespace(x.snapshot.Bindings, ""), func(binding *snapshot.Binding) bool {
			return slices.ContainsFunc(stockBindings()[binding.Name], func(record stockBinding) bool {
				return record.provider == provider && !record.isShared && record.Role == binding.RoleRef.Name
			})
		})
	})
}

// IsBroad reports whether a subject stands for kubelets or for everyone. What a provider gives to such a subject
// is the owner's risk.
func IsBroad(subject rbac.Subject) bool {
	return subject.IsKubelet() || subject.IsEveryone() || subject.Username() == rbac.UserAnonymous || subject == rbac.Group(rbac.GroupAuthenticated+":oauth")
}
