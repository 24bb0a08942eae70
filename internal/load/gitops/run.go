package gitops

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/load/contain"
	"leastwise/internal/load/limit"
	"leastwise/internal/snapshot"
)

// run follows some objects, and all the objects that those install.
type run struct {
	*follower
	// isSurvey is set where only the files of this repository matter, so that nothing remote is read.
	isSurvey bool
	// known holds the sources, ConfigMaps and Secrets. earlier finds one that was known before the run, or returns nil.
	known   map[identity]*object
	earlier func(identity) *object
	waiting []*object
	// queued holds each object that was ever waiting, with its spec.
	queued  map[queuedKey]bool
	results []*result
}

type queuedKey struct {
	identity
	spec string
}

// plan is a GitOps object whose spec has been read.
type plan interface {
	// names returns the object's source, or the zero identity, and the other objects that it takes values from.
	names(o *object) (source identity, data []identity)
	install(ctx context.Context, res *result) error
}

func (f *follower) newRun() *run {
	return &run{follower: f, known: map[identity]*object{}, queued: map[queuedKey]bool{}}
}

// addPart makes a part's objects known. Only a root's GitOps objects are followed.
func (r *run) addPart(part *load.Part, isRoot bool) {
	for _, document := range part.Documents() {
		if isRoot || !document.Installs() {
			r.add(r.newObject(document, "", part))
		}
	}
}

func (r *run) newObject(document *load.Document, cluster string, start *load.Part) *object {
	o := &object{
		identity: identity{cluster, document.Kind, cmp.Or(document.Namespace, r.options.Namespace, "default"), document.Name},
		document: document, start: start, specText: jsonText(document.Fields["spec"]),
	}
	if document.Installs() {
		o.installer = &snapshot.Installer{Group: document.Group, Kind: o.kind, Namespace: o.namespace, Name: o.name, Position: document.Position}
	}
	return o
}

func (r *run) add(o *object) {
	if o.installer == nil {
		r.addData(o)
	} else if key := (queuedKey{o.identity, o.specText}); !r.queued[key] {
		r.queued[key], r.waiting = true, append(r.waiting, o)
	}
}

// followAll lets an object wait for what it names, as its controller does, for as long as anything else can
// be followed. That saves most repeated runs.
func (r *run) followAll(ctx context.Context) error {
	for len(r.waiting) > 0 {
		byRank := lists.GroupBy(r.waiting, r.lacks)
		least := slices.Min(byRank.Keys)
		r.waiting = slices.DeleteFunc(r.waiting, func(o *object) bool { return r.lacks(o) == least })
		r.downloadCharts(ctx, byRank.Items[least])
		for _, o := range byRank.Items[least] {
			if err := r.follow(ctx, o); err != nil {
				return err
			}
		}
	}
	return nil
}

// lacks ranks an object by what it still lacks. A chart rarely installs what others wait for, and is slow
// to render again, so it comes last.
func (r *run) lacks(o *object) int {
	rank := 0
	if p, err := planOf(o); err == nil {
		source, data := p.names(o)
		if source.name != "" && source.name != bootstrapName && r.find(source) == nil {
			rank = 2
		} else if slices.ContainsFunc(data, func(id identity) bool { return r.find(id) == nil }) {
			rank = 1
		}
	}
	if o.kind == "HelmRelease" {
		rank += 3
	}
	return rank
}

func planOf(o *object) (plan, error) {
	var p plan
	switch o.kind {
	case "Kustomization":
		p = &fluxKustomization{}
	case "HelmRelease":
		p = &helmRelease{}
	case "Application":
		p = &application{}
	default:
		p = &applicationSet{}
	}
	return p, o.spec(p)
}

func (r *run) follow(ctx context.Context, o *object) error {
	const mostRestarts = 3
	res, children, err := r.render(ctx, o)
	// An object may install itself, with changes. Its controller then works from the changed one.
	for restarts := 0; err == nil && restarts < mostRestarts; restarts++ {
		self := slices.IndexFunc(children, func(child *object) bool { return child.identity == o.identity && child.specText != o.specText })
		if self < 0 {
			break
		}
		changed := children[self]
		changed.parent, changed.installer.Parent = o.parent, o.installer.Parent
		o, r.queued[queuedKey{o.identity, changed.specText}] = changed, true
		res, children, err = r.render(ctx, o)
	}
	if err != nil {
		return err
	}
	for _, child := range children {
		if child.installer == nil || res.mayFollow(child) {
			r.add(child)
		}
	}
	res.Incomplete = res.Incomplete || len(res.missingCharts) > 0 || diag.AnyUnreadable(res.gaps)
	r.results = append(r.results, res)
	return nil
}

func (r *run) newResult(o *object) *result {
	return &result{run: r, object: o, Install: load.Install{By: o.installer}, destination: o.cluster, sawSecret: o.hasSecret, seen: map[identity]*object{}}
}

// render fails only if nothing more can be read.
func (r *run) render(ctx context.Context, o *object) (*result, []*object, error) {
	if r.options.Progress != nil {
		r.options.Progress("rendering " + o.String())
	}
	res := r.newResult(o)
	if spec, isMap := o.document.Fields["spec"].(map[string]any); isMap {
		res.Spec = maps.Clone(spec)
		delete(res.Spec, "values")
	}
	if doubt := cmp.Or(o.doubt, o.openVariable()); doubt != "" {
		res.gap(diag.GapUnknownValues, "contains %s", doubt)
	}
	p, err := planOf(o)
	if err == nil {
		err = p.install(ctx, res)
	}
	if err := res.absorb(ctx, err); err != nil {
		return nil, nil, err
	}
	res.files, res.valueFiles = res.realOriginals(res.files), res.realOriginals(res.valueFiles)
	children, err := res.children(ctx)
	return res, children, res.absorb(ctx, err)
}

// absorb turns an error into a gap, unless it ends the reading.
func (res *result) absorb(ctx context.Context, err error) error {
	if ctx.Err() != nil || errors.Is(err, contain.ErrStillRunning) {
		return cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		res.fail(err)
	}
	return nil
}

// mayFollow refuses, with a gap, a child that would never end.
func (res *result) mayFollow(child *object) bool {
	depth, isSelf := 0, true
	for ancestor := res.object; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.identity == child.identity {
			if !isSelf || ancestor.specText != child.specText {
				res.gap(diag.GapInstallCycle, "installs %s, which installs it in turn", child)
			}
			return false
		}
		// An ApplicationSet installs itself through one of its Applications.
		depth, isSelf = depth+1, depth == 0 && ancestor.parent != nil && ancestor.parent.kind == "ApplicationSet"
	}
	if depth >= limit.InstallDepth || len(res.queued) >= limit.Installs {
		res.gap(diag.GapInstallCycle, "installs more GitOps objects, past the limit of %d levels or %d objects", limit.InstallDepth, limit.Installs)
		return false
	}
	return true
}
