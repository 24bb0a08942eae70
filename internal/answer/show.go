package answer

import (
	"cmp"
	"context"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

// ShowQuestion asks what a subject has.
type ShowQuestion struct {
	Subject string
	Groups  []string
	// Namespace, if set, leaves out what applies only in other namespaces.
	Namespace string
}

// Show lists a subject's permissions.
func Show(ctx context.Context, in *Input, q ShowQuestion) (*report.Show, error) {
	var asked question
	subject, user, err := asked.user(in, q.Subject, q.Groups)
	if err != nil {
		return nil, err
	}
	show := newShow(in.Authorizer, subject, user, q.Namespace)
	if q.Subject == Me {
		if show, err = in.showMe(ctx, subject, user, q.Namespace); err != nil {
			return nil, err
		}
	}
	in.finishShow(show, q, user, reach.FindAppliers(in.Authorizer, in.Operators))
	show.Warnings = append(show.Warnings, asked.warnings...)
	return show, nil
}

func (in *Input) finishShow(show *report.Show, q ShowQuestion, user rbac.User, appliers []reach.Applier) {
	addAppliers(show, in.Snapshot, appliers)
	if q.Subject != Me {
		in.citeMembers(&show.Header, show.Subject)
	}
	show.Notes = append(show.Notes, in.unknownGroups(show.Subject, q.Subject, q.Groups)...)
	show.Outcome.Incomplete = access.Dependencies{AnyNamespace: true, Nodes: user.InGroup(rbac.GroupNodes)}.HiddenBy(show.Gaps)
}

// newShow lists what a subject has. A namespace leaves out what applies only in others.
func newShow(a *access.Authorizer, subject rbac.Subject, user rbac.User, namespace string) *report.Show {
	show := &report.Show{
		Header: headerAbout(a, user), Model: newModel(a), Subject: subject, Groups: user.Groups, Namespace: namespace,
		Workloads: newWorkloads(a.Snapshot, a.Snapshot.TopWorkloadsAs(subject)), MissingRoles: []report.Grant{},
	}
	node, isNode := user.NodeName()
	if isNode {
		show.Workloads = newWorkloads(a.Snapshot, a.Snapshot.PodsOn(node))
	}
	show.Permissions = grantedRows(a, user, func(scope rbac.Scope) bool {
		return namespace == "" || cmp.Or(scope.Namespace(), namespace) == namespace
	})
	for _, attachment := range a.Attachments(user) {
		if attachment.Role == nil {
			show.MissingRoles = append(show.MissingRoles, newGrant(attachment.Grant(nil)))
		}
	}
	return show
}

func grantedRows(a *access.Authorizer, user rbac.User, isShown func(rbac.Scope) bool) report.Rows[report.GrantedPermission] {
	_, isNode := user.NodeName()
	convert := func(holding access.Holding) report.GrantedPermission {
		granted := report.GrantedPermission{PermissionFields: holding.Permission.Fields(), Grants: newGrants(holding.Grants)}
		if isNode {
			granted.NodeEffect = nodeEffect(a, user, holding)
			granted.Limits = lists.Filter(newLimits(a.Limits(user, holding.Permission)), func(l report.AdmissionLimit) bool { return l.Admission == access.NodeRestriction })
		}
		return granted
	}
	// Areas know only RBAC.
	if user.InGroup(rbac.GroupNodes) || user.InGroup(rbac.GroupMasters) {
		return report.RowsOf(lists.Map(lists.Filter(a.Holdings(user), func(h access.Holding) bool { return isShown(h.Permission.Scope) }), convert))
	}
	var counts lists.Memo[lists.Key, int]
	return lists.Map(lists.Filter(a.Areas(user), func(area access.Area) bool { return isShown(area.Scope) }), func(area access.Area) report.Batch[report.GrantedPermission] {
		return report.Batch[report.GrantedPermission]{Area: area.Scope, Like: area.Like, Count: counts.Get(area.Like, func() int { return len(a.HoldingsIn(area)) }),
			Read: func() []report.GrantedPermission { return lists.Map(a.HoldingsIn(area), convert) }}
	})
}

func nodeEffect(a *access.Authorizer, user rbac.User, holding access.Holding) string {
	from := func(authorizer string) func(access.Grant) bool {
		return func(g access.Grant) bool { return g.Authorizer == authorizer }
	}
	switch {
	case slices.ContainsFunc(holding.Grants, from(rbac.ByRBAC)) && a.CancelledForNodes(holding.Permission):
		return report.CancelledByAdmission
	case slices.ContainsFunc(a.Authorize(user, holding.Permission.Request()).Grants, from(rbac.ByNode)):
		return report.FromNodeAuthorizer
	default:
		return report.AddedByRBAC
	}
}

// addAppliers adds the controllers that run as the subject shown.
func addAppliers(show *report.Show, s *snapshot.Snapshot, appliers []reach.Applier) {
	for _, x := range appliers {
		if x.Subject != show.Subject || len(x.Actions) == 0 {
			continue
		}
		actions := applierActions(x)
		show.Appliers = append(show.Appliers, report.Applier{
			Name: x.Operator.Name, Product: x.Operator.Product, Acts: actions[0].Acts, Kinds: actions[0].Kinds, Actions: actions,
			Workload: newWorkload(s, x.Workload), Namespace: x.Namespace, DefaultAccount: x.DefaultAccount, Open: x.Open,
			Lockdown: lists.Map(x.Lockdown, func(setting reach.Setting) report.FlagSetting { return report.FlagSetting(setting) }),
			Objects: lists.Map(x.Objects, func(o reach.Applied) report.AppliedObject {
				return report.AppliedObject{Kind: o.Object.Kind, Namespace: o.Object.Namespace, Name: o.Object.Name, Position: o.Object.Position, As: o.As, Why: o.Why, ClusterAdmin: o.ClusterAdmin, Suspended: o.Suspended}
			}),
		})
	}
}

// applierActions merges the actions that differ only in their kinds and conditions.
func applierActions(x reach.Applier) []report.ApplierAction {
	var merged []report.ApplierAction
	for _, action := range x.Actions {
		i := slices.IndexFunc(merged, func(m report.ApplierAction) bool {
			return m.Acts == action.Acts && m.Confined == action.Confined && slices.Equal(m.Namespaces, action.Namespaces())
		})
		if i < 0 {
			i, merged = len(merged), append(merged, report.ApplierAction{Acts: action.Acts, Namespaces: action.Namespaces(), Confined: action.Confined})
		}
		for _, kind := range action.Objects {
			for _, title := range kind.Titles() {
				if !slices.Contains(merged[i].Kinds, title) {
					merged[i].Kinds = append(merged[i].Kinds, title)
				}
			}
		}
	}
	return merged
}
