package marker

import (
	"os"
	"path/filepath"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
)

// Read returns the markers in the programs' own files, named as its call sites are. A program from
// saved needs has no files, and so no markers.
func Read(programs ...needs.Program) ([]Marker, error) {
	var markers []Marker
	for _, program := range programs {
		found, err := readProgram(program)
		if err != nil {
			return nil, err
		}
		markers = append(markers, found...)
	}
	return markers, nil
}

func readProgram(program needs.Program) ([]Marker, error) {
	// Without a working directory, every name is relative to the module.
	workDir, _ := os.Getwd()
	var markers []Marker
	for _, path := range program.Files {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, diag.Errorf(diag.Position{}, "reading markers: %w", err)
		}
		for _, base := range []string{workDir, program.ModuleDir} {
			if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) {
				path = relative
				break
			}
		}
		markers = append(markers, Scan(filepath.ToSlash(path), source)...)
	}
	return markers, nil
}
