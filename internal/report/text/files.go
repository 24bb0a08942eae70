package text

import (
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// inputFiles lists what was read and what was not.
func inputFiles(page *Page, files []report.InputFile) {
	byStatus := lists.GroupBy(files, func(file report.InputFile) string { return file.Status })
	for _, section := range [][2]string{{"read", "Files that were read"}, {"skipped", "Files that were skipped"}, {"gap", "Files with a gap"}} {
		if len(byStatus.Items[section[0]]) > 0 {
			page.Heading(section[1])
		}
		for _, file := range byStatus.Items[section[0]] {
			if file.File == "" {
				page.Item(1, Dim(file.Reason))
			} else {
				page.Item(1, Name(file.File), Dim(": "+file.Reason))
			}
		}
	}
}
