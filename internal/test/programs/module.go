package programs

import (
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"leastwise/internal/test/testpod"
)

//go:embed testdata/api/widget.go testdata/pod/pod.go
var support embed.FS

type files = testpod.Files

// newModule starts a module that has the requirements of the one in the folder libraries, and the
// named files from testdata.
func newModule(libraries string, supporting ...string) (files, error) {
	requirements, err := os.ReadFile(filepath.Join(libraries, "go.mod"))
	if err != nil {
		return nil, err
	}
	_, rest, _ := strings.Cut(string(requirements), "\n")
	module := files{"go.mod": []byte("module " + modulePath + "\n" + rest)}
	if module["go.sum"], err = os.ReadFile(filepath.Join(libraries, "go.sum")); err != nil {
		return nil, err
	}
	for _, name := range supporting {
		if module[name], err = support.ReadFile("testdata/" + name); err != nil {
			return nil, err
		}
	}
	return module, nil
}

// writeAnalysed writes a module with a main package and an install.yaml for each program.
func writeAnalysed(dir, libraries string, programs ...*Program) error {
	module, err := newModule(libraries, "api/widget.go")
	if err != nil {
		return err
	}
	for _, p := range programs {
		if module[p.Name+"/main.go"], err = p.analysed(); err != nil {
			return err
		}
		manifests, err := install(p)
		if err != nil {
			return err
		}
		module[p.Name+"/install.yaml"] = []byte(manifests)
	}
	return module.Write(dir)
}

// compile builds one binary that holds all the programs, and returns its path.
func compile(ctx context.Context, dir, libraries string, programs []*Program) (string, error) {
	module, err := newModule(libraries, "api/widget.go", "pod/pod.go")
	if err != nil {
		return "", err
	}
	var imported, table strings.Builder
	for _, p := range programs {
		if module[p.Name+"/program.go"], err = p.runnable(); err != nil {
			return "", err
		}
		fmt.Fprintf(&imported, "import %q\n", modulePath+"/"+p.Name)
		fmt.Fprintf(&table, "%q: %[1]s.Main,\n", p.Name)
	}
	module["main.go"] = fmt.Appendf(nil, "package main\nimport %q\n%sfunc main() {\npod.Run(map[string]func(){\n%s})\n}\n", modulePath+"/pod", &imported, &table)
	if err := module.Write(dir); err != nil {
		return "", err
	}
	// The flags save time on these packages alone, so the libraries still come from the build cache.
	binary := filepath.Join(dir, "programs.exe")
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-gcflags="+modulePath+"/...=-N -l -dwarf=false", "-ldflags=-s -w", "-o", binary, ".")
	build.Dir, build.Env = dir, append(os.Environ(), "GOWORK=off", "GOGC=400")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compiling the generated programs: %w\n%s", err, output)
	}
	return binary, nil
}
