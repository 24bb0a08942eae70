// A program that leaves some of its requests to other programs.
package main

import (
	"context"
	"os/exec"
)

func run(program string, args ...string) {
	exec.CommandContext(context.Background(), program, args...).Run() // gap: * *.*
}

func main() {
	run("/usr/local/bin/kubectl", "apply", "-f", "manifests")
	exec.Command("sh", "-c", "cd chart && helm upgrade shop .").Run() // gap: * *.*
	exec.Command("git", "clone", "helmet").Run()
}
