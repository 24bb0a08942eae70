package reach

// PathsOnlyIn returns the paths to cluster-admin that one graph has and the other lacks, one for
// each subject. A path also counts where the other graph's needs a step or an assumption and this
// one does not.
func PathsOnlyIn(with, without *Graph) []Path {
	var paths []Path
	for _, standing := range with.Standings(ClusterAdmin) {
		other, found := without.Standing(standing.Subject, ClusterAdmin)
		if !found || standing.certainty() > other.certainty() {
			path, _ := with.Path(standing.Subject, ClusterAdmin)
			paths = append(paths, path)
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
