package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testcluster"
)

// recording holds records in a fixed order: the server lists objects by namespace and name.
type recording struct {
	version, server                        string
	resources, roles, bindings, namespaces []any
}

func record(ctx context.Context, cluster *testcluster.Cluster) (*recording, error) {
	info, err := cluster.Client.Discovery().ServerVersion()
	if err != nil {
		return nil, err
	}
	r := &recording{version: cluster.Version, server: info.GitVersion}
	resources, err := servedBy(cluster)
	for _, resource := range resources {
		r.resources = append(r.resources, resource)
	}
	return r, errors.Join(err, r.addRoles(ctx, cluster.Client), r.addBindings(ctx, cluster.Client), r.addNamespaces(ctx, cluster.Client))
}

// servedBy returns a server's resources and subresources, sorted.
func servedBy(cluster *testcluster.Cluster) ([]snapshot.APIResource, error) {
	client := discovery.NewDiscoveryClientForConfigOrDie(cluster.Admin)
	client.UseLegacyDiscovery = true // asks each group itself, where the aggregated document may still be filling
	_, lists, err := client.ServerGroupsAndResources()
	if err != nil {
		return nil, err
	}
	found := map[[2]string]snapshot.APIResource{}
	for _, list := range slices.Backward(lists) { // a group's preferred version comes first, and wins
		group := ""
		if name, _, grouped := strings.Cut(list.GroupVersion, "/"); grouped {
			group = name
		}
		for _, served := range list.APIResources {
			found[[2]string{group, served.Name}] = snapshot.APIResource{
				Group: group, Name: served.Name, Singular: served.SingularName, Kind: served.Kind, Namespaced: served.Namespaced,
				ShortNames: served.ShortNames, Verbs: slices.SortedFunc(slices.Values(served.Verbs), rbac.CompareVerbs),
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b snapshot.APIResource) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name))
	}), nil
}

func (r *recording) addRoles(ctx context.Context, client kubernetes.Interface) error {
	clusterRoles, err := client.RbacV1().ClusterRoles().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, item := range clusterRoles.Items {
		recorded := snapshot.RecordedRole{Kind: "ClusterRole", Name: item.Name, Labels: item.Labels, Rules: rules(item.Rules)}
		if item.AggregationRule != nil {
			recorded.Aggregation = item.AggregationRule.ClusterRoleSelectors
		}
		r.roles = append(r.roles, recorded)
	}
	roles, err := client.RbacV1().Roles("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, item := range roles.Items {
		r.roles = append(r.roles, snapshot.RecordedRole{Kind: "Role", Namespace: item.Namespace, Name: item.Name, Labels: item.Labels, Rules: rules(item.Rules)})
	}
	return nil
}

func rules(served []rbacv1.PolicyRule) []rbac.Rule {
	var converted []rbac.Rule
	for _, r := range served {
		converted = append(converted, rbac.Rule{
			APIGroups: r.APIGroups, Resources: r.Resources, ResourceNames: r.ResourceNames, NonResourceURLs: r.NonResourceURLs, Verbs: r.Verbs})
	}
	return converted
}

func (r *recording) addBindings(ctx context.Context, client kubernetes.Interface) error {
	clusterBindings, err := client.RbacV1().ClusterRoleBindings().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, item := range clusterBindings.Items {
		r.addBinding("ClusterRoleBinding", item.ObjectMeta, item.RoleRef, item.Subjects)
	}
	bindings, err := client.RbacV1().RoleBindings("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, item := range bindings.Items {
		r.addBinding("RoleBinding", item.ObjectMeta, item.RoleRef, item.Subjects)
	}
	return nil
}

func (r *recording) addBinding(kind string, meta metav1.ObjectMeta, ref rbacv1.RoleRef, subjects []rbacv1.Subject) {
	recorded := snapshot.RecordedBinding{Kind: kind, Namespace: meta.Namespace, Name: meta.Name, Role: snapshot.RoleRef{Kind: ref.Kind, Name: ref.Name}}
	for _, subject := range subjects {
		switch subject.Kind {
		case rbacv1.ServiceAccountKind:
			recorded.Subjects = append(recorded.Subjects, rbac.ServiceAccount(cmp.Or(subject.Namespace, meta.Namespace), subject.Name))
		case rbacv1.GroupKind:
			recorded.Subjects = append(recorded.Subjects, rbac.Group(subject.Name))
		default:
			recorded.Subjects = append(recorded.Subjects, rbac.FromUsername(subject.Name))
		}
	}
	r.bindings = append(r.bindings, recorded)
}

func (r *recording) addNamespaces(ctx context.Context, client kubernetes.Interface) error {
	namespaces, err := client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, item := range namespaces.Items {
		r.namespaces = append(r.namespaces, item.Name)
	}
	return nil
}
