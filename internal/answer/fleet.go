package answer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// OfCluster is the answer of one of several clusters, or the reason why there is none.
type OfCluster[T any] struct {
	Name   string
	Answer T
	err    error
	gap    diag.Gap
}

// Fail records why the cluster has no answer.
func (c *OfCluster[T]) Fail(err error, accepted diag.GapAcceptances) {
	gaps := []diag.Gap{diag.GapUnreadCluster.New(diag.Position{}, "cluster %s could not be read: %v", c.Name, err)}
	if failure, isOurs := errors.AsType[*diag.Error](err); isOurs && failure.Remedy != "" {
		gaps[0].Remedy = failure.Remedy
	}
	accepted.Apply(gaps)
	c.err, c.gap = err, gaps[0]
}

// fleetHeader returns the header for all the clusters, and those that were read. It fails if none was.
func fleetHeader[T report.Document](clusters []OfCluster[T]) (header report.Header, read []OfCluster[T], err error) {
	header = newHeader(nil)
	type said struct {
		cluster string
		gap     diag.Gap
	}
	var gaps []said
	warned := map[diag.Warning]bool{}
	for _, c := range clusters {
		header.Clusters = append(header.Clusters, c.Name)
		if c.err != nil {
			header.Gaps, header.Unread = append(header.Gaps, c.gap), append(header.Unread, c.Name)
			header.Outcome.Incomplete = header.Outcome.Incomplete || c.gap.Unreadable
			continue
		}
		own := c.Answer.Head()
		read, header.Outcome.Incomplete = append(read, c), header.Outcome.Incomplete || own.Outcome.Incomplete
		header.Memberships = union(header.Memberships, own.Memberships)
		for _, gap := range own.Gaps {
			gaps = append(gaps, said{c.Name, gap})
		}
		for _, warning := range own.Warnings {
			if !warned[warning] {
				warned[warning] = true
				header.Warnings = append(header.Warnings, diag.Warnf(warning.Position, "in %s: %s", c.Name, warning.Message))
			}
		}
	}
	if len(read) == 0 {
		return header, nil, fmt.Errorf("%s: %w", clusters[0].Name, clusters[0].err)
	}
	alike := lists.GroupBy(gaps, func(s said) string { return fmt.Sprint(s.gap) })
	for _, key := range alike.Keys {
		gap := alike.Items[key][0].gap
		gap.Message = "in " + words.Join(lists.Map(alike.Items[key], func(s said) string { return s.cluster }), "and") + ": " + gap.Message
		header.Gaps = append(header.Gaps, gap)
	}
	header.Gaps = diag.SortGaps(header.Gaps)
	return header, read, nil
}

// clusterRow is a row of one cluster. Its state is equal to that of the same row in another cluster unless they differ.
type clusterRow[Row any] struct {
	cluster, state string
	row            Row
}

// rowsByKey groups the rows of all the clusters. describe gives a row's key and its state.
func rowsByKey[T any, Row any, Key comparable](read []OfCluster[T], rows func(T) []Row, describe func(Row) (Key, string)) lists.Groups[Key, clusterRow[Row]] {
	groups := lists.Groups[Key, clusterRow[Row]]{Items: map[Key][]clusterRow[Row]{}}
	for _, c := range read {
		for _, row := range rows(c.Answer) {
			key, state := describe(row)
			if groups.Items[key] == nil {
				groups.Keys = append(groups.Keys, key)
			}
			groups.Items[key] = append(groups.Items[key], clusterRow[Row]{c.Name, state, row})
		}
	}
	return groups
}

// spreadOf compares the clusters that were read. They differ from most only if more than half of them agree.
func spreadOf[T any, Row any](read []OfCluster[T], seen []clusterRow[Row]) report.Spread {
	const absent = "\x00"
	var spread report.Spread
	states, counts := map[string]string{}, map[string]int{absent: len(read) - len(seen)}
	for _, s := range seen {
		spread.Clusters, spread.Varies = append(spread.Clusters, s.cluster), spread.Varies || s.state != seen[0].state
		states[s.cluster] = s.state
		counts[s.state]++
	}
	for usual, count := range counts {
		for _, c := range read {
			if state, has := states[c.Name]; 2*count > len(read) && (has && state != usual || !has && usual != absent) {
				spread.Differs = append(spread.Differs, c.Name)
			}
		}
	}
	return spread
}

// grantsState names the bindings and their roles. Kubernetes' own differ with its version, and are left out.
func grantsState(grants []report.Grant) string {
	names := lists.Map(lists.Filter(grants, func(g report.Grant) bool { return !g.Default }), func(g report.Grant) string {
		return fmt.Sprint(g.Authorizer, " ", g.BindingTitle(), " ", g.RoleKind, " ", g.Role)
	})
	slices.Sort(names)
	return strings.Join(slices.Compact(names), "\n")
}

func inCluster(name string, grants []report.Grant) []report.Grant {
	return lists.Map(grants, func(grant report.Grant) report.Grant {
		grant.Cluster = name
		return grant
	})
}
