package helm

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/limit"
)

func chartTooLarge(at diag.Position) error {
	return limit.Exceeded(at, "unpacked chart size", limit.Size(limit.ChartBytes))
}

// unpacksPastLimit measures a packaged chart, or a folder's packaged dependencies, without holding
// them. Helm gives each archive inside another a whole budget of its own.
func unpacksPastLimit(chart string) bool {
	archives, _ := filepath.Glob(filepath.Join(chart, "charts", "*.tgz"))
	left := int64(limit.ChartBytes)
	for _, path := range append(archives, chart) {
		if file, err := os.Open(path); err == nil {
			left = spend(file, left, 0)
			file.Close()
		}
	}
	return left < 0
}

// spend returns what an archive leaves of a budget. One that is damaged is for Helm to refuse.
func spend(packed io.Reader, left int64, depth int) int64 {
	const headerBytes, mostDepth = 512, 16
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return left
	}
	if depth > mostDepth {
		return -1
	}
	for archive := tar.NewReader(unzipped); left >= 0; {
		header, err := archive.Next()
		if err != nil {
			break
		}
		left -= headerBytes + min(header.Size, limit.ChartBytes)
		if left >= 0 && strings.HasSuffix(header.Name, ".tgz") {
			left = spend(archive, left, depth+1)
		}
	}
	return left
}
