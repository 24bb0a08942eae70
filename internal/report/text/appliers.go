package text

import (
	"strings"

	"leastwise/internal/diag/words"
	"leastwise/internal/reach/route"
	"leastwise/internal/report"
)

// appliers adds to the view of an account what the controllers that run as it do for others.
func appliers(page *Page, found []report.Applier, all bool) {
	for _, x := range found {
		page.Heading("Acts for other users: ", applierTitle(x))
		for i, action := range x.Actions {
			page.Line(1, actionSummary(x, action))
			if i == 0 {
				appliedObjects(page, x.Objects, all)
			}
		}
		switch {
		case len(x.Lockdown) == 0:
		case x.Open:
			page.Line(1, Bad("Tenants are not locked down."), " Set these flags:")
		default:
			page.Line(1, "For a full tenant lockdown, also set these flags:")
		}
		for _, setting := range x.Lockdown {
			page.Item(2, Name(setting.Flag), ": ", setting.Effect)
		}
	}
}

// applierTitle leaves out a product that only repeats the name.
func applierTitle(x report.Applier) string {
	if strings.EqualFold(strings.ReplaceAll(x.Product, " ", "-"), x.Name) {
		return x.Name
	}
	return strings.TrimSpace(x.Product + " " + x.Name)
}

// effects complete "The author of each object can ...".
var effects = map[string]string{
	route.SuppliesManifests: "change the manifests that it applies from that source",
	route.CreatesObjects:    "make it create objects with its own permissions",
	route.GrantsRole:        "make it run code under a new ClusterRoleBinding",
	route.ChangesPods:       "make it change new pods",
	route.EntersPods:        "make it run commands in pods",
	route.ReadsSecrets:      "make it send out Secrets",
	route.WritesSecrets:     "make it write Secrets of any type",
	route.RequestsTokens:    "make it send out the tokens of service accounts",
	route.SendsToken:        "make it send out the token that it works with",
}

func actionSummary(x report.Applier, action report.ApplierAction) Text {
	where := Join("any namespace")
	if len(action.Namespaces) > 0 {
		where = Name(strings.Join(action.Namespaces, ", "))
	}
	objects := Join("each ", words.Join(action.Kinds, "and"))
	switch {
	case action.Acts == route.RunsPods:
		return Join("It runs the pods of ", objects, " in ", where, ". The pods can use any service account in the namespace of the object.")
	case action.Acts == route.SyncsProjects:
		return Join("It syncs ", objects, " within the limits of that object's project.")
	case action.Acts != route.Applies:
		summary := Join("The author of ", objects)
		if len(action.Namespaces) > 0 {
			summary = Join(summary, " in ", where)
		}
		if action.Confined {
			return Join(summary, " can ", effects[action.Acts], ", in the namespace of the object.")
		}
		return Join(summary, " can ", effects[action.Acts], ".")
	case x.DefaultAccount != "":
		return Join("It applies ", objects, " in ", where, ". If an object names no service account, the controller uses ",
			Name(x.DefaultAccount), " in the namespace of the object.")
	default:
		return Join("It applies ", objects, " in ", where, ". If an object names no service account, the controller uses its own.")
	}
}

func appliedObjects(page *Page, objects []report.AppliedObject, all bool) {
	shown := 0
	for _, admins := range []bool{true, false} {
		for _, o := range objects {
			if o.ClusterAdmin != admins || shown == rowsListed && !all {
				continue
			}
			shown++
			line := Join(o.Kind, " ", Name(o.Namespace+"/"+o.Name))
			if o.Suspended {
				line = Join(line, ", suspended,")
			}
			if !o.As.IsZero() {
				line = Join(line, " as ", Name(o.As))
			}
			if o.ClusterAdmin {
				line = Join(line, ", ", Bad("cluster-admin"))
			}
			page.Item(1, line, " ", Dim("("+o.Why+")"))
		}
	}
	if shown < len(objects) {
		page.Line(1, Hidden("and "+words.Count(len(objects)-shown, "more object")))
	}
}
