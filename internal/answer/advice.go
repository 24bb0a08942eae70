package answer

import (
	"context"
	"slices"

	"leastwise/internal/advice"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/risk"
)

// isAboutAll reports whether every finding is reported, and is open.
func (q AuditQuestion) isAboutAll() bool {
	return q.BaselineName == "" && len(q.Options.Acceptances)+len(q.Only)+len(q.Evidence.Subjects) == 0
}

// advise asks for the findings that are reported only if those are not all. The advice is then for the subjects of the open ones.
func (q AuditQuestion) advise(ctx context.Context, in *Input, graph *reach.Graph, findings func() []*risk.Finding) ([]report.Advice, error) {
	input := advice.Input{
		Authorizer: in.Authorizer, Graph: graph, NewGraph: in.graph, Origins: origin.New(in.Snapshot, q.Options.Installs),
		Evidence: q.Options.Evidence, FilesOverCluster: in.Files != nil && in.Cluster != nil, Commands: q.Commands,
	}
	if !q.isAboutAll() {
		wanted := map[rbac.Subject]bool{}
		for _, f := range findings() {
			if f.Status == diag.Open && (f.Rule.ID == risk.ClusterAdmin || f.Rule.ID == risk.PathToClusterAdmin) {
				wanted[f.Subject] = true
			}
		}
		input.IsWanted = func(subject rbac.Subject) bool { return wanted[subject] }
	}
	plan, err := advice.Plan(ctx, input)
	return lists.Map(plan, newAdvice), err
}

func newAdvice(a *advice.Advice) report.Advice {
	converted := report.Advice{Text: a.Text(), Closes: a.Closes, Together: a.Together, Disruption: a.Disruption()}
	for _, change := range a.Changes {
		advised := report.AdvisedChange{Kind: change.Kind, Text: words.Sentence(change.Text), MightBreak: change.MightBreak, Commands: lists.NonNil(change.Commands)}
		if i := slices.IndexFunc(change.Edits, func(edit advice.Edit) bool { return edit.Action != advice.Create }); i >= 0 {
			first := change.Edits[i].Object
			advised.Position, advised.InstalledBy = first.Place(), newInstaller(first.Installer)
		}
		converted.Changes = append(converted.Changes, advised)
		for _, edit := range change.Edits {
			converted.Objects = append(converted.Objects, report.AdvisedObject{
				Object: newObject(edit.Object), Action: edit.Action, Position: edit.Object.Place(), Labels: edit.Labels, To: edit.To,
				Patch: lists.Map(edit.Patch, func(operation advice.Operation) report.PatchOperation { return report.PatchOperation(operation) }),
			})
		}
	}
	return converted
}
