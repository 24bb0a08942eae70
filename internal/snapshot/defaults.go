package snapshot

import (
	"embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/rbac"
)

//go:embed defaults/*.json unserved.json
var embedded embed.FS

// Recording is what a fresh API server of one version holds. The program in ./record writes them.
type Recording struct {
	Version    string            `json:"version"`
	Server     string            `json:"server"`
	Resources  []APIResource     `json:"resources"`
	Roles      []RecordedRole    `json:"roles"`
	Bindings   []RecordedBinding `json:"bindings"`
	Namespaces []string          `json:"namespaces"`
}

// RecordedRole is a default role, before aggregation.
type RecordedRole struct {
	Kind        string                 `json:"kind"`
	Namespace   string                 `json:"namespace,omitempty"`
	Name        string                 `json:"name"`
	Labels      map[string]string      `json:"labels,omitempty"`
	Aggregation []metav1.LabelSelector `json:"aggregation,omitempty"`
	Rules       []rbac.Rule            `json:"rules,omitempty"`
}

// RecordedBinding is a default binding.
type RecordedBinding struct {
	Kind      string         `json:"kind"`
	Namespace string         `json:"namespace,omitempty"`
	Name      string         `json:"name"`
	Role      RoleRef        `json:"role"`
	Subjects  []rbac.Subject `json:"subjects,omitempty"`
}

// defaults is a Recording, indexed.
type defaults struct {
	Recording
	grants   map[Ref]rbac.Set
	bindings map[Ref]*RecordedBinding
}

// recordedVersions reads the names of the files, so that a new recording needs no code.
func recordedVersions() []Version {
	files, _ := embedded.ReadDir("defaults")
	var versions []Version
	for _, file := range files {
		if minor, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(file.Name(), "1."), ".json")); err == nil {
			versions = append(versions, Version(minor))
		}
	}
	return versions
}

var defaultsByVersion = func() map[Version]func() *defaults {
	byVersion := map[Version]func() *defaults{}
	for version := OldestVersion; version <= NewestVersion; version++ {
		byVersion[version] = sync.OnceValue(func() *defaults { return readDefaults(version) })
	}
	return byVersion
}()

func defaultsFor(version Version) *defaults { return defaultsByVersion[version.recorded()]() }

func readDefaults(version Version) *defaults {
	d := &defaults{grants: map[Ref]rbac.Set{}, bindings: map[Ref]*RecordedBinding{}}
	readEmbedded("defaults/"+version.String()+".json", &d.Recording)
	var unserved []APIResource
	readEmbedded("unserved.json", &unserved)
	for i := range unserved {
		unserved[i].Unserved = true
	}
	d.Resources = append(unserved, d.Resources...)
	for _, role := range d.Roles {
		var permissions []rbac.Permission
		for _, rule := range role.Rules {
			permissions = append(permissions, rule.Permissions(rbac.ClusterWide)...)
		}
		d.grants[Ref{role.Namespace, role.Name}] = rbac.NewSet(permissions...)
	}
	for i, binding := range d.Bindings {
		d.bindings[Ref{binding.Namespace, binding.Name}] = &d.Bindings[i]
	}
	return d
}

// readEmbedded panics, since the files are part of the program and a test reads each of them.
func readEmbedded(name string, into any) {
	data, err := embedded.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		panic(fmt.Sprintf("embedded %s: %v", name, err))
	}
}

// DefaultCatalog returns the Catalog of a fresh cluster. The zero Version is the newest.
func DefaultCatalog(version Version) *Catalog {
	if version == 0 {
		version = NewestVersion
	}
	return newCatalog(defaultsFor(version).Resources, nil)
}

// RecordedRelease returns the release that a version was recorded from, such as "1.37.2".
func RecordedRelease(version Version) (release string, recorded bool) {
	return strings.TrimPrefix(defaultsFor(version).Server, "v"), version.recorded() == version
}

func builtInMeta(kind, namespace, name string) Meta {
	return Meta{Kind: kind, Namespace: namespace, Name: name, Implied: true, BuiltIn: true}
}

func (r *RecordedRole) role() *Role {
	role := &Role{Meta: builtInMeta(r.Kind, r.Namespace, r.Name), Aggregation: r.Aggregation}
	role.Labels = r.Labels
	for _, rule := range r.Rules {
		role.Rules = append(role.Rules, Rule{Rule: rule})
	}
	return role
}

func (r *RecordedBinding) binding() *Binding {
	binding := &Binding{Meta: builtInMeta(r.Kind, r.Namespace, r.Name), RoleRef: r.Role}
	for _, subject := range r.Subjects {
		binding.Subjects = append(binding.Subjects, BoundSubject{Subject: subject})
	}
	return binding
}
