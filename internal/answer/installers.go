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

// installedObjects are those that a GitOps object installs, by title.
type installedObjects map[string]*snapshot.Meta

func findInstalled(s *snapshot.Snapshot) installedObjects {
	installed := installedObjects{}
	for meta := range s.Metas() {
		if meta.Installer != nil {
			installed[meta.Title()] = meta
		}
	}
	return installed
}

// addInstaller names the GitOps object behind a finding. Where that object shapes the binding or its
// role, the finding moves there, since that is the file that a pull request changed.
func (installed installedObjects) addInstaller(reported *report.Finding, f *risk.Finding) {
	objects := []*snapshot.Meta{installed[f.Cause]}
	if len(installed) > 0 && len(f.Grants) > 0 && f.Grants[0].Rule != nil && f.Grants[0].Rule.From != nil {
		objects = append(objects, installed[f.Grants[0].Rule.From.Title()])
	}
	if objects = slices.DeleteFunc(objects, func(meta *snapshot.Meta) bool { return meta == nil }); len(objects) == 0 {
		return
	}
	meta := objects[max(0, slices.IndexFunc(objects, func(meta *snapshot.Meta) bool { return meta.Shaped }))]
	if reported.InstalledBy = newInstaller(meta.Installer); meta.Shaped {
		reported.Position = meta.Installer.Position
	}
}

// newInstaller returns nil for nil.
func newInstaller(by *snapshot.Installer) *report.Installer {
	if by == nil {
		return nil
	}
	return &report.Installer{Object: report.Object{Kind: by.Kind, Namespace: by.Namespace, Name: by.Name}, Position: by.Position}
}
