package load

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/snapshot"
)

// MissingChart is a remote chart of which there is no copy.
type MissingChart struct {
	// Chart is its name and version, and Repository is where it is.
	Chart, Repository string
	By                *snapshot.Installer
}

// missingChartGaps returns one gap for all the charts. Each chart is accepted on its own, so that an
// acceptance never covers a chart that is added later.
func missingChartGaps(charts []MissingChart, acceptances diag.GapAcceptances) []diag.Gap {
	var (
		accepted []diag.Gap
		details  []diag.Warning
		names    []string
	)
	slices.SortStableFunc(charts, func(a, b MissingChart) int { return a.By.Compare(b.By.Position) })
	for _, chart := range charts {
		detail := diag.Warnf(chart.By.Position, "%s needs %s from %s", chart.By.Title(), chart.Chart, chart.Repository)
		alone := []diag.Gap{diag.GapMissingChart.New(detail.Position, "%s", detail.Message)}
		if acceptances.Apply(alone); alone[0].Accepted != "" {
			accepted = append(accepted, alone...)
			continue
		}
		if details = append(details, detail); !slices.Contains(names, chart.Chart) {
			names = append(names, chart.Chart)
		}
	}
	if len(details) == 0 {
		return accepted
	}
	const mostNames = 10
	gap := diag.GapMissingChart.New(details[0].Position, "Leastwise has no copy of %s: %s", words.Count(len(names), "chart"), words.Few(names, mostNames))
	gap.Details = details
	return append(accepted, gap)
}
