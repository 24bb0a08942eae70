package fetch

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/load"
)

// localChart is a chart under --charts.
type localChart struct {
	Copy
	name string
}

// findCharts returns the charts in the folders and their subfolders. A chart's own dependencies are not among them.
func findCharts(folders []string) []localChart {
	var charts []localChart
	for _, folder := range folders {
		// The separator makes a folder that is a link count as its target.
		_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() == ".git" {
				return filepath.SkipDir
			}
			name, version, isChart := load.ChartIdentity(path)
			if isChart {
				charts = append(charts, localChart{Copy{Path: filepath.Clean(path), Version: version}, name})
			}
			if isChart && entry.IsDir() {
				return filepath.SkipDir
			}
			return nil
		})
	}
	return charts
}

// localCopy returns the best copy, or else the versions that there are. A registry may hold a chart under
// another name than its own, so the name of the file counts too.
func (s *Store) localCopy(chart Chart) (found Copy, others []string) {
	var copies []Copy
	name := chart.Name[strings.LastIndex(chart.Name, "/")+1:]
	for _, local := range s.local() {
		base := filepath.Base(local.Path)
		if base == name+"-"+chart.Version+".tgz" {
			return local.Copy, nil
		}
		if local.name == name || base == name+"-"+local.Version+".tgz" {
			copies, others = append(copies, local.Copy), append(others, local.Version)
		}
	}
	// Only the registry knows which version a digest is.
	if i := slices.Index(others, choose(others, chart.Version)); i >= 0 && (chart.Digest == "" || chart.Version != "") {
		return copies[i], nil
	}
	return Copy{}, others
}
