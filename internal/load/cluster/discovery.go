package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// served is what discovery told of a server.
type served struct {
	// versions holds each resource's most preferred version.
	versions map[schema.GroupResource]string
	// broken holds a version of each group that did not answer.
	broken map[string]string
}

// discover adds the server's API resources to objects. A group that does not answer, as when the
// service behind an aggregated API is down, is a gap.
func (r *reader) discover(ctx context.Context, objects *snapshot.Objects) (served, error) {
	var groups []*metav1.APIGroup
	var lists []*metav1.APIResourceList
	var failed map[schema.GroupVersion]error
	err := retry(ctx, func() (err error) {
		groups, lists, err = discovery.ServerGroupsAndResourcesWithContext(ctx, r.client.Discovery())
		if partial, ok := discovery.GroupDiscoveryFailedErrorGroups(err); ok {
			failed, err = partial, nil
		}
		return err
	})
	if isAnswer(err) {
		objects.Gaps = append(objects.Gaps, diag.GapFailedDiscovery.New(diag.Position{},
			"the server's list of APIs could not be read, so custom resources are unknown: %v", err))
		return served{}, nil
	}
	if err != nil {
		return served{}, err
	}
	found := served{versions: map[schema.GroupResource]string{}, broken: map[string]string{}}
	for _, group := range groups {
		for _, version := range append([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, group.Versions...) {
			if i := slices.IndexFunc(lists, func(list *metav1.APIResourceList) bool { return list.GroupVersion == version.GroupVersion }); i >= 0 {
				objects.APIResources = append(objects.APIResources, found.add(group.Name, version.Version, lists[i].APIResources)...)
			}
		}
	}
	slices.SortFunc(objects.APIResources, func(a, b snapshot.APIResource) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name))
	})
	for api := range failed {
		found.broken[api.Group] = max(found.broken[api.Group], api.Version)
		objects.Gaps = append(objects.Gaps, diag.GapBrokenAPI.New(diag.Position{},
			"the API %s does not answer, so its resources are unknown; rules that name these resources are still analysed", api).
			WithRemedy(fmt.Sprintf("see `kubectl get apiservice %s.%s`", api.Version, api.Group)))
	}
	if !found.hasGroup(rbac.APIGroup) {
		objects.Gaps = append(objects.Gaps, diag.GapFailedDiscovery.New(diag.Position{},
			"the server's list of APIs lacks %s, so roles, bindings and other objects might be missing", rbac.APIGroup).
			WithRemedy("check that no proxy hides APIs, and that the server uses RBAC: `kubectl api-resources --api-group "+rbac.APIGroup+"`"))
	}
	return found, nil
}

// add returns the resources that no more preferred version of the group has.
func (s served) add(group, version string, resources []metav1.APIResource) []snapshot.APIResource {
	var added []snapshot.APIResource
	for _, resource := range resources {
		key := schema.GroupResource{Group: group, Resource: resource.Name}
		if s.versions[key] != "" {
			continue
		}
		s.versions[key] = version
		if strings.Contains(resource.Name, "/") {
			resource.SingularName = "" // aggregated discovery repeats the parent's
		}
		added = append(added, snapshot.APIResource{
			Group: group, Name: resource.Name, Singular: resource.SingularName, Kind: resource.Kind, Namespaced: resource.Namespaced,
			ShortNames: resource.ShortNames, Verbs: slices.SortedFunc(slices.Values(resource.Verbs), rbac.CompareVerbs),
		})
	}
	return added
}

func (s served) hasGroup(group string) bool {
	for resource := range s.versions {
		if resource.Group == group {
			return true
		}
	}
	return false
}

// sources returns the lists that this server has, or may have.
func (s served) sources() []source {
	var sources []source
	for _, source := range allSources() {
		version := s.versions[schema.GroupResource{Group: source.group, Resource: source.resource}]
		switch {
		case source.onlyWith != "" && !s.hasGroup(source.onlyWith):
			continue
		case version != "":
			source.version, source.discovered = version, true
		case s.broken[source.group] != "":
			source.version = s.broken[source.group]
		case s.versions != nil && source.group != rbac.APIGroup, source.version == "":
			continue
		}
		sources = append(sources, source)
	}
	return sources
}
