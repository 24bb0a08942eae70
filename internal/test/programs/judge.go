package programs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// batchSize programs share one binary and one analysis, because both have a large fixed cost.
const batchSize = 100

// Judge runs programs under the RBAC that Fix leaves them.
type Judge struct {
	// Libraries is the folder of a Go module whose requirements the programs use.
	Libraries string
	// Fix returns the manifests in a file, narrowed to what the main packages of a module need.
	// Without it, the programs run under their wide roles, which tests the generator.
	Fix func(manifests, module string) (string, error)
	// Keep is a folder for a module with every program. Without it, only programs that fail are
	// kept, in a new temporary folder.
	Keep string
}

// trial is one call of Judge.Run.
type trial struct {
	Judge
	t       testing.TB
	server  *server
	score   Score
	keepAll bool
}

// Run fails the test for each program that the narrowed RBAC breaks, and for each that does not
// work under its wide role either.
func (j Judge) Run(t testing.TB, programs []*Program) Score {
	t.Helper()
	r := &trial{Judge: j, t: t, server: startServer(t), score: Score{ByPart: map[string]*Figures{}}, keepAll: j.Keep != ""}
	for batch := range slices.Chunk(programs, batchSize) {
		r.judge(batch)
	}
	return r.score
}

func (r *trial) judge(batch []*Program) {
	t, dir := r.t, r.t.TempDir()
	defer os.RemoveAll(dir) // a long run would otherwise keep every binary to its end
	if r.keepAll {
		check(t, writeAnalysed(r.Keep, r.Libraries, batch...))
	}
	start := time.Now()
	binary, err := compile(t.Context(), filepath.Join(dir, "runnable"), r.Libraries, batch)
	check(t, err)
	compiled := time.Now()
	narrowed := r.narrow(dir, batch)
	analysed := time.Now()

	first := r.runUnder(narrowed, binary, dir, batch)
	failed := slices.DeleteFunc(slices.Clone(batch), func(p *Program) bool { return first[p].ok() })
	underWide := first
	if r.Fix != nil && len(failed) > 0 {
		underWide = r.runUnder(r.widePolicy(failed), binary, dir, failed)
	}
	for _, p := range batch {
		granted, broken := narrowed.of(p), first[p].refused != "" && underWide[p].ok()
		r.score.add(p, granted, broken)
		switch {
		case broken:
			t.Errorf("fix breaks %s\n  refused: %v", r.describe(p, granted), first[p])
		case !underWide[p].ok():
			t.Errorf("generator bug: the wide role fails %s\n  %v", r.describe(p, granted), underWide[p])
		case !first[p].ok():
			t.Errorf("with no refusal, the narrowed role fails %s\n  %v", r.describe(p, granted), first[p])
		case r.keepAll:
			r.keepPolicy(p, granted)
		}
	}
	t.Logf("seeds %d to %d: compiled in %.0f s, analysed in %.0f s, ran in %.0f s", batch[0].Seed, batch[len(batch)-1].Seed,
		compiled.Sub(start).Seconds(), analysed.Sub(compiled).Seconds(), time.Since(analysed).Seconds())
}

func (r *trial) widePolicy(programs []*Program) policy {
	manifests, err := install(programs...)
	check(r.t, err)
	wide, err := readPolicy(manifests)
	check(r.t, err)
	return wide
}

func (r *trial) narrow(dir string, batch []*Program) policy {
	if r.Fix == nil {
		return r.widePolicy(batch)
	}
	module := filepath.Join(dir, "analysed")
	check(r.t, writeAnalysed(module, r.Libraries, batch...))
	manifests, err := install(batch...)
	check(r.t, err)
	check(r.t, files{"all.yaml": []byte(manifests)}.Write(dir))
	manifests, err = r.Fix(filepath.Join(dir, "all.yaml"), module)
	check(r.t, err)
	narrowed, err := readPolicy(manifests)
	check(r.t, err)
	return narrowed
}

// runUnder runs each program once under the RBAC, and leaves the server as it was.
func (r *trial) runUnder(rbac policy, binary, dir string, programs []*Program) map[*Program]outcome {
	t, ctx := r.t, r.t.Context()
	var present, created []object
	for _, p := range programs {
		present, created = append(present, p.present...), append(created, p.created...)
		// The account stays: the server would for a while reject the tokens of a new one with the same name.
		if !r.server.accounts[p.Name] {
			r.server.accounts[p.Name] = true
			check(t, r.server.create(ctx, []object{kindNamed("ServiceAccount").object(p.Namespace, p.Name)}))
		}
	}
	check(t, r.server.create(ctx, present))
	if err := r.server.grant(ctx, rbac); err != nil {
		t.Errorf("the server does not accept the RBAC: %v", err)
	}
	r.server.AwaitRBAC(t)

	var mutex sync.Mutex
	outcomes := map[*Program]outcome{}
	check(t, inParallel(programs, func(p *Program) error {
		o, err := r.server.run(ctx, binary, filepath.Join(dir, "pods", p.Name), p)
		mutex.Lock()
		defer mutex.Unlock()
		outcomes[p] = o
		return err
	}))
	check(t, r.server.remove(ctx, slices.Concat(present, created, rbac.objects())))
	return outcomes
}

// describe keeps a program that failed, and says how to find it.
func (r *trial) describe(p *Program, granted policy) string {
	if r.Keep == "" {
		var err error
		r.Keep, err = os.MkdirTemp("", "leastwise-programs-")
		check(r.t, err)
	}
	check(r.t, writeAnalysed(r.Keep, r.Libraries, p))
	r.keepPolicy(p, granted)
	text := fmt.Sprintf("seed %d, kept in %s\n  %s", p.Seed, filepath.Join(r.Keep, p.Name), strings.Join(p.Parts, "; "))
	for i, task := range p.Tasks {
		text += fmt.Sprintf("\n  task %d: %s", i+1, strings.Join(task.Parts, "; "))
	}
	return text
}

func (r *trial) keepPolicy(p *Program, granted policy) {
	check(r.t, files{p.Name + "/granted.yaml": []byte(granted.String())}.Write(r.Keep))
}
