// Writing a role takes all that it grants.
package main

import (
	"context"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	ctx, meta := context.Background(), metav1.ObjectMeta{Namespace: "shop", Name: "peers"}
	c, _ := client.New(ctrl.GetConfigOrDie(), client.Options{})
	role := &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"endpoints"}, Verbs: []string{"get"}},
		{APIGroups: []string{"apps"}, Resources: []string{"statefulsets"}, Verbs: []string{"list", "watch"}},
	}}
	c.Create(ctx, role)                                                                                        // needs: create roles.rbac.authorization.k8s.io in shop; get endpoints in shop; list,watch statefulsets.apps in shop // gap: escalate roles.rbac.authorization.k8s.io in shop
	c.Create(ctx, &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "peers"}}) // needs: create rolebindings.rbac.authorization.k8s.io in shop // gap: bind roles.rbac.authorization.k8s.io named peers in shop
	c.Create(ctx, &rbacv1.ClusterRoleBinding{RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"}})      // needs: create clusterrolebindings.rbac.authorization.k8s.io // gap: * *.*; * *; bind clusterroles.rbac.authorization.k8s.io named view
}
