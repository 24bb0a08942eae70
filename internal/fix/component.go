package fix

import (
	"context"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"leastwise/internal/fix/edit"
	"leastwise/internal/load"
	"leastwise/internal/snapshot"
)

// Component returns the fix as the kustomization.yaml of a component, which it proves by having
// Kustomize build it over the objects concerned.
func (r *Result) Component(ctx context.Context) (string, error) {
	component, base, err := edit.Component(r.Plan, r.streams, r.Options.InstallNamespace)
	if err != nil || r.Plan.IsEmpty() {
		return component, err
	}
	built, err := build(component, base)
	if err != nil {
		return "", proofFailed(err)
	}
	var untouched *snapshot.Objects
	if r.Files != nil {
		untouched = r.without(r.Files.Objects, r.Plan.Concerned())
	}
	_, _, err = r.prove(ctx, untouched, load.Stream{Name: "the component's output", Text: built})
	return component, err
}

func build(component, base string) ([]byte, error) {
	memory := filesys.MakeFsInMemory()
	for path, text := range map[string]string{
		"/kustomization.yaml":     "resources: [base.yaml]\ncomponents: [fix]\n",
		"/base.yaml":              base,
		"/fix/kustomization.yaml": component,
	} {
		if err := memory.WriteFile(path, []byte(text)); err != nil {
			return nil, err
		}
	}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(memory, "/")
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}
