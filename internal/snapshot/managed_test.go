package snapshot_test

import (
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

func TestAuthorizerGaps(t *testing.T) {
	webhook := []diag.Gap{diag.GapOtherAuthorizer.New(diag.Position{}, "a webhook")}
	eks := &snapshot.Cluster{Version: "v1.34.1-eks-1a2b"}
	aksNode := &snapshot.Node{Meta: snapshot.Meta{Kind: "Node", Name: "n", Labels: map[string]string{"kubernetes.azure.com/cluster": "c"}}}
	for name, c := range map[string]struct {
		objects snapshot.Objects
		// seen is an authorizer that a log shows, and want is in the remedy of the only gap.
		seen, want string
	}{
		"only in a log":         {seen: "GKE", want: "gcloud"},
		"the version":           {snapshot.Objects{Cluster: eks, Gaps: webhook}, "EKS", "aws eks"},
		"a node":                {snapshot.Objects{Nodes: []*snapshot.Node{aksNode}}, "webhook", "az role"},
		"a webhook, seen twice": {snapshot.Objects{Gaps: webhook}, "webhook", "can me"},
		"supplied":              {snapshot.Objects{Cluster: eks, Gaps: webhook, Cloud: &snapshot.Cloud{Authorizer: "EKS"}}, "EKS", ""},
		"another one supplied":  {snapshot.Objects{Cloud: &snapshot.Cloud{Authorizer: "EKS"}}, "AKS", "az role"},
	} {
		s := snapshot.New(&c.objects, snapshot.Options{})
		gaps := diag.SortGaps(s.WithAuthorizers([]string{c.seen}).Gaps)
		if c.want == "" && len(gaps) > 0 || c.want != "" && (len(gaps) != 1 || gaps[0].Unreadable || !strings.Contains(gaps[0].Remedy, c.want)) {
			t.Errorf("%s: got %+v", name, gaps)
		}
	}
}
