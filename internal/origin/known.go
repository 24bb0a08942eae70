package origin

import (
	_ "embed"
	"path"
	"strings"
	"sync"

	"leastwise/internal/embedded"
	"leastwise/internal/snapshot"
)

//go:embed addons.yaml
var addOnsYAML []byte

type knownAddOn struct {
	Name             string   `yaml:"name"`
	Names            []string `yaml:"names"`
	Images           []string `yaml:"images"`
	OptionalAccounts []string `yaml:"optionalAccounts"`
}

type knownAddOns struct{ byName, byImage map[string]*knownAddOn }

var known = sync.OnceValue(func() knownAddOns {
	index := knownAddOns{map[string]*knownAddOn{}, map[string]*knownAddOn{}}
	for _, addOn := range embedded.Table[*knownAddOn]("addons.yaml", addOnsYAML) {
		for _, name := range append(addOn.Names, addOn.Name) {
			index.byName[name] = addOn
		}
		for _, image := range addOn.Images {
			index.byImage[image] = addOn
		}
	}
	return index
})

// runBy looks only at the first container, because any workload may have an add-on as its sidecar.
func runBy(workloads []*snapshot.Workload) *knownAddOn {
	for _, w := range workloads {
		if len(w.Pod.Containers) == 0 {
			continue
		}
		image, _, _ := strings.Cut(w.Pod.Containers[0].Image, "@")
		folder, name := path.Split(image)
		name, _, _ = strings.Cut(name, ":")
		if addOn := known().byImage[name]; addOn != nil {
			return addOn
		}
		if addOn := known().byImage[folder[strings.LastIndexByte(strings.TrimSuffix(folder, "/"), '/')+1:]]; addOn != nil {
			return addOn
		}
	}
	return nil
}
