package reach

import (
	"slices"

	"leastwise/internal/snapshot"
)

var csiDriverKind = ObjectKind{Resource: "csidrivers.storage.k8s.io", Kind: "CSIDriver"}

// tokenDrivers are the CSI drivers that ask for a token which may work on the API server. NodeRestriction
// lets a kubelet request that token for each pod with a volume of such a driver.
type tokenDrivers struct {
	drivers []tokenDriver
	// ofClaim holds the driver of each claim whose volume is known.
	ofClaim map[snapshot.Ref]string
}

type tokenDriver struct{ name, assumption string }

func findTokenDrivers(s *snapshot.Snapshot, customs *customIndex) tokenDrivers {
	var found tokenDrivers
	for _, driver := range customs.objectsOf(csiDriverKind) {
		for _, request := range valuesAt(driver.Fields, "spec.tokenRequests") {
			switch audience := textAt(request, "audience"); {
			case s.IsAPIAudience(audience):
				found.drivers = append(found.drivers, tokenDriver{name: driver.Name})
			case s.MayBeAPIAudience(audience):
				found.drivers = append(found.drivers, tokenDriver{driver.Name, assumeAudience(audience)})
			}
		}
	}
	if len(found.drivers) > 0 {
		found.ofClaim = make(map[snapshot.Ref]string, len(s.PersistentVolumes))
		for _, volume := range s.PersistentVolumes {
			found.ofClaim[volume.Claim] = volume.CSIDriver
		}
	}
	return found
}

// assumptions returns one for each driver that a workload may use. It is "" where nothing is assumed.
func (t *tokenDrivers) assumptions(w *snapshot.Workload) []string {
	var all []string
	for _, driver := range t.drivers {
		if slices.Contains(w.Pod.CSIDrivers, driver.name) {
			all = append(all, driver.assumption)
			continue
		}
		for _, claim := range w.Pod.Claims {
			switch used, known := t.ofClaim[snapshot.Ref{Namespace: w.Namespace, Name: claim}]; {
			case !known:
				all = append(all, bothAssumptions(driver.assumption, "the claim "+claim+" has a volume of the CSI driver "+driver.name))
			case used == driver.name:
				all = append(all, driver.assumption)
			}
		}
	}
	return all
}
