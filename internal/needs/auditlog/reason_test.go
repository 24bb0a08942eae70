package auditlog

import (
	"cmp"
	"fmt"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/needs"
)

const (
	eksReason = `EKS Access Policy: allowed by ClusterRoleBinding "arn:aws:iam::111122223333:role/ops+admin" of ClusterRole "admin" to User "AROAEXAMPLE"`
	gkeReason = "access granted by IAM permissions."
	aksReason = "Access allowed by Azure RBAC Role Assignment 59ae of Role 7f6c to user 00dc"
)

func because(reason string, r request) object {
	return with(object{"annotations": object{"authorization.k8s.io/decision": cmp.Or(r.decision, "allow"), "authorization.k8s.io/reason": reason}}, r.event())
}

func TestWhichAuthorizerAllowed(t *testing.T) {
	list := request{verb: "list", resource: "pods"}
	node, refused, as := list, list, list
	node.user, refused.decision, refused.code, as.as = "system:node:a", "forbid", 403, "dana"
	for name, c := range map[string]struct {
		events []object
		want   string
	}{
		"EKS":                  {[]object{because(eksReason, list)}, "[EKS] [EKS]"},
		"GKE":                  {[]object{because(gkeReason, list)}, "[GKE] [GKE]"},
		"AKS":                  {[]object{because(aksReason, list)}, "[AKS] [AKS]"},
		"a webhook":            {[]object{because("policy 7", list)}, "[webhook] [webhook]"},
		"RBAC":                 {[]object{because(`RBAC: allowed by RoleBinding "EKS Access Policy"`, list)}, "[] []"},
		"no reason":            {[]object{because("", list), because(" ", list)}, "[] []"},
		"a kubelet":            {[]object{because("its own pod", node)}, "[] []"},
		"a refusal":            {[]object{because(eksReason, refused)}, "[] []"},
		"some requests":        {[]object{because(eksReason, list), list.event()}, "[EKS] [EKS,built-in]"},
		"not an impersonation": {[]object{because(eksReason, as)}, "[EKS] [ EKS]"},
	} {
		t.Run(name, func(t *testing.T) {
			whole := mustRead(t, lines(c.events))
			saved := func(e object) needs.Profile {
				document := compact(mustRead(t, compact(e)+"\n").Saved())
				return must(needs.Decode("saved", []byte(`{"schemaVersion":1,`+document[1:])))
			}
			for _, p := range []needs.Profile{whole, needs.Merge(lists.Map(c.events, saved)...)} {
				by := lists.Map(append(p.Needs, p.Denied...), func(n needs.Need) string { return string(must(n.Evidence[0].AllowedBy.MarshalText())) })
				expect(t, fmt.Sprint(p.Logs[0].OtherAuthorizers, by), c.want)
			}
		})
	}
}
