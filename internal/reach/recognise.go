package reach

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"leastwise/internal/diag/words"
	"leastwise/internal/snapshot"
)

// container returns the workload's container that is the operator, if any.
func (r *Recognition) container(w *snapshot.Workload) *snapshot.Container {
	var first *snapshot.Container
	for i := range w.Pod.Containers {
		c := &w.Pod.Containers[i]
		inImage := func(part string) bool { return imageHas(c.Image, part) }
		if slices.ContainsFunc(r.NotImages, inImage) || slices.Contains(r.NotNames, c.Name) {
			continue
		}
		if slices.ContainsFunc(r.Images, inImage) || slices.Contains(r.Names, c.Name) || slices.Contains(r.Names, program(c)) {
			return c
		}
		if i == 0 {
			first = c
		}
	}
	labelled := len(r.Labels) > 0
	for key, value := range r.Labels {
		labelled = labelled && w.Labels[key] == value
	}
	if labelled || slices.Contains(r.Names, w.Name) {
		return first
	}
	return nil
}

// signs are what any of the operators is recognised by. They rule out most workloads at one look.
type signs struct {
	names  map[string]bool
	labels [][2]string
	images []string
	// plainImage is the latest image that had no sign, as the next replica's will be.
	plainImage string
}

func indexSigns(operators []Operator) *signs {
	s := &signs{names: map[string]bool{}}
	for i := range operators {
		r := &operators[i].Recognise
		for _, name := range r.Names {
			s.names[name] = true
		}
		for key, value := range r.Labels {
			s.labels = append(s.labels, [2]string{key, value})
		}
		for _, part := range r.Images {
			s.images = append(s.images, strings.TrimSuffix(part, ":"))
		}
	}
	return s
}

// mayRecognise is true for every workload in which Recognition.container finds an operator.
func (s *signs) mayRecognise(w *snapshot.Workload) bool {
	for i := range w.Pod.Containers {
		c := &w.Pod.Containers[i]
		isNewImage := c.Image == "" || c.Image != s.plainImage
		if s.names[c.Name] || s.names[program(c)] || isNewImage && slices.ContainsFunc(s.images, func(part string) bool { return strings.Contains(c.Image, part) }) {
			return true
		}
		s.plainImage = c.Image
	}
	for _, label := range s.labels {
		if w.Labels[label[0]] == label[1] {
			return true
		}
	}
	return s.names[w.Name]
}

// imageHas lets a part that ends in ":" match the end of the name, with or without a tag or digest.
func imageHas(image, part string) bool {
	ending, isEnding := strings.CutSuffix(part, ":")
	name, _, _ := strings.Cut(image, "@")
	return strings.Contains(image, part) || isEnding && strings.HasSuffix(name, ending)
}

func program(c *snapshot.Container) string {
	for _, line := range [...][]string{c.Command, c.Args} {
		if len(line) > 0 {
			return path.Base(line[0])
		}
	}
	return ""
}

// inServer reports whether the cluster's server may run the operator itself, and on what assumption.
// A cluster shows that by its version and its APIs. In files, a role for the API is the only sign.
func (o *Operator) inServer(s *snapshot.Snapshot, hasWorkload bool) (assumption string, possible bool) {
	if len(o.Recognise.BuiltInto) == 0 || len(o.allActions()) == 0 {
		return "", false
	}
	group := o.allActions()[0].Objects[0].group()
	served := s.Catalog.HasGroup(group)
	if s.Cluster != nil && slices.ContainsFunc(o.Recognise.BuiltInto, func(name string) bool {
		return strings.Contains(s.Cluster.Version, "+"+strings.ToLower(name))
	}) {
		return "", served
	}
	named := s.Cluster == nil && slices.ContainsFunc(s.Roles, func(role *snapshot.Role) bool {
		return slices.ContainsFunc(role.Rules, func(rule snapshot.Rule) bool { return slices.Contains(rule.APIGroups, group) })
	})
	return "the cluster is " + words.Join(o.Recognise.BuiltInto, "or") + ", whose server runs that controller", !hasWorkload && (served || named)
}

// releaseTag finds a version with its mark of a prerelease. Any other suffix, such as -ubi, is a build of the release.
var releaseTag = regexp.MustCompile(`:v?(\d+\.\d+\.\d+)(?i:(-(?:rc|alpha|beta|pre|dev|snapshot|nightly)))?[^:/@]*(@.*)?$`)

// hasFix reports whether an image is known to have a fix, and whether its tag tells at all.
func hasFix(image string, fixedIn []string) (fixed, known bool) {
	tag := releaseTag.FindStringSubmatch(image)
	if tag == nil || tag[1] == "0.0.0" {
		return false, false
	}
	version, newest := "v"+tag[1]+tag[2], slices.MaxFunc(fixedIn, semver.Compare)
	return slices.ContainsFunc(fixedIn, func(fix string) bool {
		return semver.Compare(version, fix) >= 0 && (fix == newest || semver.MajorMinor(fix) == semver.MajorMinor(version))
	}), true
}
