package programs

import "fmt"

// For these operations the server checks a further permission, and writes no audit event for it.

const (
	getOwner  = "owner, err := c.AppsV1().Deployments(ns).Get(ctx, name+\"-owner\", metav1.GetOptions{})\n$CHECK\n"
	readOwner = "owner := &appsv1.Deployment{}\nif err := c.Get(ctx, client.ObjectKey{Namespace: ns, Name: name + \"-owner\"}, owner); err != nil {\nreturn err\n}\n"
	control   = "if err := controllerutil.SetControllerReference(owner, obj, c.Scheme()); err != nil {\nreturn err\n}\n"
	byHand    = `obj.OwnerReferences = append(obj.OwnerReferences, metav1.OwnerReference{
			APIVersion: "apps/v1", Kind: "Deployment", Name: name + "-owner", UID: "1234", BlockOwnerDeletion: ptr.To(true),
		})
		`
	createTyped = "_, failure := $API.Create(ctx, obj, metav1.CreateOptions{})\nreturn failure"
	newRole     = `obj := &rbacv1.Role{$META, Rules: []rbacv1.PolicyRule{{APIGroups: []string{"batch"}, Resources: []string{"jobs"}, Verbs: []string{"get", "create"}}}}` + "\n"
	forceApply  = `metav1.ApplyOptions{FieldManager: "operator", Force: true}`
)

var children = list("ConfigMap", "Secret", "Service")

func addOwner(t *task, ns string) {
	t.present = append(t.present, kindNamed("Deployment").object(ns, t.object+"-owner"))
}

// newBinding binds an account that no program runs as.
func newBinding(roleKind, roleName string) string {
	return `obj := &rbacv1.RoleBinding{
		$META,
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "` + roleKind + `", Name: ` + roleName + `},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: ns, Name: "worker"}},
	}
	`
}

var checkedOperations = []operation{
	{row: row{"apply that creates", 4}, sends: list("patch"), creates: true, kinds: withoutSpec, code: code{
		typed:   result("$API.Apply(ctx, $APPLY, " + forceApply + ")"),
		dynamic: "$UNSTRUCTURED\n" + result("$API.Apply(ctx, name, obj, "+forceApply+")"),
		writer:  `return c.Apply(ctx, $APPLY, client.FieldOwner("operator"))`,
	}},
	{row: row{"apply patch that creates", 3}, sends: list("patch"), creates: true, code: code{
		typed | dynamic: result(`$API.Patch(ctx, name, types.ApplyPatchType, $JSON, metav1.PatchOptions{FieldManager: "operator"})`),
		handBuilt:       request("Patch(types.ApplyPatchType)", `.Name(name).Param("fieldManager", "operator").Body($JSON)`),
		writer:          "$UNSTRUCTURED\n" + `return c.Patch(ctx, obj, client.Apply, client.FieldOwner("operator"))`,
	}},
	{row: row{"apply through its own patch type", 1}, sends: list("patch"), creates: true,
		code: code{writer: `return c.Patch(ctx, $NAMED, applyPatch{$JSON}, client.FieldOwner("operator"))`},
		declare: `type applyPatch struct{ body []byte }

		func (applyPatch) Type() types.PatchType { return types.ApplyPatchType }

		func (p applyPatch) Data(client.Object) ([]byte, error) { return p.body, nil }`},
	{row: row{"update that creates", 2}, sends: list("update"), creates: true, kinds: list("Endpoints", "Lease", "Service"), code: code{
		typed:     result("$API.Update(ctx, $NEW, metav1.UpdateOptions{})"),
		handBuilt: request("Put()", ".Name(name)"+asJSON+".Body($JSON)"),
		writer:    "return c.Update(ctx, $NEW)",
	}},
	{row: row{"create with a controller reference", 4}, sends: list("create"), later: list("get deployments"), creates: true,
		kinds: children, names: list("deployments"), prepare: addOwner, code: code{
			clientset: getOwner + `obj := $NEW
				obj.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind("Deployment"))}
				` + createTyped,
			writer: readOwner + "obj := $NEW\n" + control + "return c.Create(ctx, obj)",
		}},
	{row: row{"create with a literal owner reference", 2}, sends: list("create"), creates: true, kinds: children, names: list("deployments"), code: code{
		typed:  "obj := $NEW\n" + byHand + createTyped,
		writer: "obj := $NEW\n" + byHand + "return c.Create(ctx, obj)",
	}},
	{row: row{"create with an owner whose kind is read", 1}, sends: list("create"), later: list("get deployments"), creates: true,
		kinds: children, names: list("deployments"), prepare: addOwner, code: code{
			dynamicRoot: `owner, err := c.Resource(appsv1.SchemeGroupVersion.WithResource("deployments")).Namespace(ns).Get(ctx, name+"-owner", metav1.GetOptions{})
				$CHECK
				$UNSTRUCTURED
				obj.SetOwnerReferences([]metav1.OwnerReference{{
					APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID(), BlockOwnerDeletion: ptr.To(true),
				}})
				` + createTyped,
		}},
	{row: row{"adopt", 2}, sends: list("get", "update"), kinds: children, names: list("deployments"), code: code{
		typed:  fetch + byHand + result("$API.Update(ctx, obj, metav1.UpdateOptions{})"),
		writer: read + byHand + "return c.Update(ctx, obj)",
	}},
	{row: row{"adopt with a JSON patch", 1}, sends: list("patch"), kinds: children, names: list("deployments"), code: code{
		typed | dynamic | metadata: "patch := []byte(`" +
			`{"metadata":{"ownerReferences":[{"apiVersion":"apps/v1","kind":"Deployment","name":"web","uid":"1234","blockOwnerDeletion":true}]}}` +
			"`)\n" + result("$API.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})"),
	}},
	{row: row{"create a Role", 2}, sends: list("create"), creates: true, kinds: list("Role"), names: list("jobs"), code: code{
		typed:  newRole + createTyped,
		writer: newRole + "return c.Create(ctx, obj)",
	}},
	{row: row{"create a Role and bind it", 1}, sends: list("create", "create roles"), creates: true, kinds: list("RoleBinding"), names: list("roles", "jobs"),
		prepare: func(t *task, ns string) { t.created = append(t.created, kindNamed("Role").object(ns, t.object)) },
		code: code{
			clientset: "{\n" + newRole + "_, err := c.RbacV1().Roles(ns).Create(ctx, obj, metav1.CreateOptions{})\n$CHECK\n}\n" + newBinding("Role", "name") + createTyped,
		}},
	{row: row{"bind a ClusterRole of the install", 2}, sends: list("create"), creates: true, kinds: list("RoleBinding"), names: list("ingresses"),
		prepare: func(t *task, ns string) {
			if ns != t.namespaces[0] {
				return
			}
			role := t.expand(t.Name + "-reader#")
			t.pieces["ROLE"] = quote(role)
			t.otherRoles = append(t.otherRoles, fmt.Sprintf(`{"apiVersion":"%s/v1","kind":"ClusterRole","metadata":{"name":%q},`+
				`"rules":[{"apiGroups":["networking.k8s.io"],"resources":["ingresses"],"verbs":["get","list"]}]}`, rbacGroup, role))
		},
		code: code{
			typed:  newBinding("ClusterRole", "$ROLE") + createTyped,
			writer: newBinding("ClusterRole", "$ROLE") + "return c.Create(ctx, obj)",
		}},
	{row: row{"approve a certificate", 1}, sends: list("get", "update /approval"), kinds: list("CertificateSigningRequest"), code: code{
		typed: fetch + `obj.Status.Conditions = append(obj.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
				Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue,
			})
			` + result("$API.UpdateApproval(ctx, name, obj, metav1.UpdateOptions{})"),
	}},
	{row: row{"ask for permission, and stop without it", 1}, kinds: list("Secret", "Pod"), code: code{
		clientset: `review, err := c.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
				Spec: authorizationv1.SelfSubjectAccessReviewSpec{
					ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: ns, Verb: "delete", Resource: "$RESOURCE"},
				},
			}, metav1.CreateOptions{})
			if err == nil && !review.Status.Allowed {
				return errors.New("delete $RESOURCE is forbidden")
			}
			return err`,
	}},
}
