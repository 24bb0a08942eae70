package cloud

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/embedded"
	"leastwise/internal/lists"
	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

//go:embed eks.yaml
var eksYAML []byte

type accessPolicy struct {
	Name     string      `yaml:"name"`
	Includes string      `yaml:"includes"`
	Rules    []rbac.Rule `yaml:"rules"`
}

func accessPolicies() map[string][]rbac.Rule {
	rules := map[string][]rbac.Rule{}
	for _, policy := range embedded.Table[accessPolicy]("eks.yaml", eksYAML) {
		rules[policy.Name] = slices.Concat(rules[policy.Includes], policy.Rules)
	}
	return rules
}

// eks reads the output of describe-cluster, list-access-entries, describe-access-entry and list-associated-access-policies.
type eks struct {
	// names are those of the cluster. places are its region and account, from ARNs.
	names, places []placed
	endpoint      placed
	mode          string

	hasList      bool
	listed       []placed
	entries      []snapshot.Principal
	associations []snapshot.CloudGrant
	// hasPolicies marks the principals whose policies are known.
	hasPolicies map[string]bool
}

func (*eks) authorizer() string { return rbac.ByEKS }

func (e *eks) add(document node) bool {
	if e.hasPolicies == nil {
		e.hasPolicies = map[string]bool{}
	}
	switch {
	case strings.Contains(document.get("cluster", "arn").Text(), ":eks:"):
		cluster := document.get("cluster")
		e.addCluster(cluster, "name", "arn")
		e.endpoint = placed{cluster.text("endpoint"), cluster.at()}
		// A cluster from before access entries has no mode.
		e.mode = cmp.Or(cluster.get("accessConfig").text("authenticationMode"), "CONFIG_MAP")
	case document.has("accessEntries"):
		e.hasList, e.listed = true, append(e.listed, document.words("accessEntries")...)
	case document.has("accessEntry"):
		e.addEntry(document.get("accessEntry"))
	case document.has("associatedAccessPolicies"):
		e.addPolicies(document)
	case document.has("principalArn") && document.has("accessEntryArn"):
		e.addEntry(document)
	default:
		return false
	}
	return true
}

func (e *eks) addCluster(n node, nameKey, arnKey string) {
	if name := n.text(nameKey); name != "" {
		e.names = append(e.names, placed{name, n.get(nameKey).at()})
	}
	if place := placeInARN(n.text(arnKey)); place != "" {
		e.places = append(e.places, placed{place, n.get(arnKey).at()})
	}
}

// placeInARN returns "REGION:ACCOUNT", or "".
func placeInARN(arn string) string {
	if parts := strings.SplitN(arn, ":", 6); len(parts) == 6 && parts[0] == "arn" && parts[2] == "eks" {
		return parts[3] + ":" + parts[4]
	}
	return ""
}

func (e *eks) addEntry(entry node) {
	e.addCluster(entry, "clusterName", "accessEntryArn")
	arn := entry.required("principalArn")
	e.entries = append(e.entries, snapshot.Principal{ARN: arn, Username: entry.text("username"), Groups: entry.texts("kubernetesGroups"), Position: entry.at()})
	// The entries of these nodes cannot have policies.
	if slices.Contains([]string{"EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX", "HYBRID_LINUX"}, strings.ToUpper(entry.text("type"))) {
		e.hasPolicies[arn] = true
	}
}

func (e *eks) addPolicies(document node) {
	e.addCluster(document, "clusterName", "")
	arn := document.required("principalArn")
	e.hasPolicies[arn] = true
	for _, policy := range document.list("associatedAccessPolicies") {
		name, scope := path.Base(policy.required("policyArn")), policy.get("accessScope")
		grant := snapshot.CloudGrant{Name: arn + "+" + name, Role: name, Position: policy.at(),
			Subjects: []snapshot.CloudSubject{{Subject: rbac.Subject{Kind: rbac.KindUser, Name: arn}, Position: policy.at()}}}
		switch kind := scope.text("type"); {
		case scope.Kind() != tree.Map:
			policy.fail("accessScope is missing")
		case kind == "namespace":
			if grant.Namespaces = scope.texts("namespaces"); len(grant.Namespaces) == 0 {
				scope.fail("the scope has the type namespace, but names no namespace")
			}
		case kind != "cluster":
			scope.fail("the type of accessScope must be cluster or namespace")
		}
		e.associations = append(e.associations, grant)
	}
}

func (e *eks) grants(r *result, target Target) error {
	if err := e.checkCluster(target); err != nil {
		return err
	}
	r.describeRoles = "look the policy up in the Amazon EKS User Guide"
	r.IgnoresAWSAuth = e.mode == "API"
	slices.SortStableFunc(e.entries, func(a, b snapshot.Principal) int { return cmp.Compare(a.ARN, b.ARN) })
	r.Principals = slices.CompactFunc(e.entries, func(a, b snapshot.Principal) bool { return a.ARN == b.ARN })
	policies := accessPolicies()
	for _, grant := range e.associations {
		if rules := policies[grant.Role]; rules != nil {
			r.grant(grant, rules)
		} else {
			r.unknownRole(grant)
		}
	}
	e.noteMissing(r)
	return nil
}

func (e *eks) checkCluster(target Target) error {
	name, err := oneCluster("cluster", e.names)
	if err != nil {
		return err
	}
	place, err := oneCluster("region and account", e.places)
	if err != nil {
		return err
	}
	// aws eks update-kubeconfig names a context by the cluster's ARN.
	if inContext := placeInARN(target.Context); inContext != "" && name.text != "" && (path.Base(target.Context) != name.text || place.text != "" && place.text != inContext) {
		return otherCluster(name.at, "this export is for the cluster %s, but the context is %s", strings.TrimSpace(name.text+" "+place.text), target.Context)
	}
	return target.checkServer(".eks.amazonaws.com", e.endpoint.at, e.endpoint.text)
}

// noteMissing says which of the commands were not run, or not for every entry.
func (e *eks) noteMissing(r *result) {
	if e.mode == "CONFIG_MAP" {
		r.gap(diag.GapCloudMissing.New(e.endpoint.at, "the cluster uses only aws-auth, so the AWS identity that created it is cluster-admin, and no export names that identity").
			WithRemedy("change the authentication mode to API_AND_CONFIG_MAP, which gives that identity an access entry"))
		return
	}
	kind, known := diag.GapCloudPartial, e.listed
	if !e.hasList {
		kind = diag.GapCloudMissing
		r.gap(kind.New(diag.Position{}, "the list of access entries was not given, so the cluster may have more of them").
			WithRemedy("add the output of `aws eks list-access-entries --cluster-name CLUSTER`"))
	}
	for _, entry := range r.Principals {
		known = append(known, placed{entry.ARN, entry.Position})
	}
	for _, grant := range e.associations {
		known = append(known, placed{grant.Subjects[0].Subject.Name, grant.Position})
	}
	byARN := lists.GroupBy(known, func(p placed) string { return p.text })
	note := func(given map[string]bool, what, command string) {
		missing := lists.Filter(byARN.Keys, func(arn string) bool { return !given[arn] })
		if len(missing) == 0 {
			return
		}
		gap := kind.New(diag.Position{}, "the %s of %s were not given", what, words.Count(len(missing), "access entry", "access entries")).
			WithRemedy("add the output of `aws eks " + command + " --cluster-name CLUSTER --principal-arn ARN`")
		gap.Details = lists.Map(missing, func(arn string) diag.Warning { return diag.Warning{Message: arn, Position: byARN.Items[arn][0].at} })
		r.gap(gap)
	}
	note(lists.SetOf(lists.Map(r.Principals, func(p snapshot.Principal) string { return p.ARN })), "user name and groups", "describe-access-entry")
	note(e.hasPolicies, "policies", "list-associated-access-policies")
}
