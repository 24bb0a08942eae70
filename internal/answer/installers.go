package answer

import (
	"slices"

	"leastwise/internal/load"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

func newInputFile(file load.FileStatus) report.InputFile {
	return report.InputFile{File: file.File, Status: string(file.Status), Reason: file.Reason}
}

// addInstallers names the GitOps object behind each finding. Where that object shapes the binding or its
// role, the finding moves there, since that is the file that a pull request changed.
func addInstallers(reported []report.Finding, findings []*risk.Finding, s *snapshot.Snapshot) {
	installed := map[string]*snapshot.Meta{}
	for meta := range s.Metas() {
		if meta.Installer != nil {
			installed[meta.Title()] = meta
		}
	}
	for i := 0; i < len(findings) && len(installed) > 0; i++ {
		objects := []*snapshot.Meta{installed[findings[i].Cause]}
		if grants := findings[i].Grants; len(grants) > 0 && grants[0].Rule != nil && grants[0].Rule.From != nil {
			objects = append(objects, installed[grants[0].Rule.From.Title()])
		}
		if objects = slices.DeleteFunc(objects, func(meta *snapshot.Meta) bool { return meta == nil }); len(objects) == 0 {
			continue
		}
		meta := objects[max(0, slices.IndexFunc(objects, func(meta *snapshot.Meta) bool { return meta.Shaped }))]
		by := meta.Installer
		reported[i].InstalledBy = &report.Installer{Object: report.Object{Kind: by.Kind, Namespace: by.Namespace, Name: by.Name}, Position: by.Position}
		if meta.Shaped {
			reported[i].Position = by.Position
		}
	}
}
