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
		page.Heading("Acts for other users: ", strings.TrimSpace(x.Product+" "+x.Name))
		page.Line(1, applierSummary(x))
		appliedObjects(page, x.Objects, all)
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

func applierSummary(x report.Applier) Text {
	where := Join("any namespace")
	if x.Namespace != "" {
		where = Name(x.Namespace)
	}
	objects := Join("each ", strings.Join(x.Kinds, " and "))
	switch {
	case x.Acts == route.RunsPods:
		return Join("It runs the pods of ", objects, " in ", where, ". The pods can use any service account in the namespace of the object.")
	case x.Acts == route.SyncsProjects:
		return Join("It syncs ", objects, " within the limits of that object's project.")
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
		page.Line(1, Dim("and "+words.Count(len(objects)-shown, "more object")+"; --all lists them"))
	}
}
