package reach

import "leastwise/internal/rbac"

// AdminPaths are the paths of all subjects to cluster-admin. They take much less memory than their Graph, so two
// inputs can be compared with one Graph at a time.
type AdminPaths struct {
	standings []Standing
	paths     map[rbac.Subject]rankedPath
}

type rankedPath struct {
	Path
	certainty int
}

// AdminPaths returns them.
func (g *Graph) AdminPaths() AdminPaths {
	all := AdminPaths{g.Standings(ClusterAdmin), map[rbac.Subject]rankedPath{}}
	for _, standing := range all.standings {
		path, _ := g.Path(standing.Subject, ClusterAdmin)
		all.paths[standing.Subject] = rankedPath{path, standing.certainty()}
	}
	return all
}

// From returns one subject's path.
func (a AdminPaths) From(subject rbac.Subject) (Path, bool) {
	found, ok := a.paths[subject]
	return found.Path, ok
}

// NotIn returns the paths that other lacks, sorted by subject. A path also counts where the other's needs
// a step or an assumption and this one does not.
func (a AdminPaths) NotIn(other AdminPaths) []Path {
	var paths []Path
	for _, standing := range a.standings {
		if theirs, found := other.paths[standing.Subject]; !found || standing.certainty() > theirs.certainty {
			paths = append(paths, a.paths[standing.Subject].Path)
		}
	}
	return paths
}

func (s Standing) certainty() int {
	switch {
	case s.Direct:
		return 2
	case s.Assumed:
		return 0
	default:
		return 1
	}
}
