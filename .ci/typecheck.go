// Typecheck checks the module, its tests and its dependencies for each GOOS/GOARCH that it is given.
// go build and go vet would first compile every dependency, which takes many times as long.
package main

import (
	"log"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	for _, platform := range os.Args[1:] {
		goos, goarch, _ := strings.Cut(platform, "/")
		loaded, err := packages.Load(&packages.Config{
			Mode:  packages.NeedImports | packages.NeedDeps | packages.NeedTypes,
			Env:   append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
			Tests: true,
		}, "./...")
		if err != nil {
			log.Fatal(err)
		}
		if packages.PrintErrors(loaded) > 0 {
			log.Fatalf("the code does not compile for %s", platform)
		}
	}
}
