package denial

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/test/testenv"
)

const (
	app        = `User "system:serviceaccount:shop:app"`
	listPods   = `pods is forbidden: ` + app + ` cannot list resource "pods" in API group "" in the namespace "shop"`
	notHeld    = ` is forbidden: user "dana" (groups=["devs" "system:authenticated"]) is attempting to grant RBAC permissions not currently held:`
	getSecrets = "\n" + `{APIGroups:[""], Resources:["secrets"], Verbs:["get"]}`
)

// messages have each wording of a server, with what summary says of it.
var messages = [][2]string{
	{listPods, "system:serviceaccount:shop:app: list pods in shop"},
	{`widgets.example.com "w-1" is forbidden: User "dana@example.com" cannot patch resource "widgets/status" in API group "example.com" in the namespace "a"`,
		"dana@example.com: patch widgets.example.com/status named w-1 in a"},
	{`nodes "n1" is forbidden: User "system:node:n2" cannot get resource "nodes" in API group "" at the cluster scope: node 'n2' cannot read 'n1', only its own Node object`,
		"system:node:n2: get nodes named n1 cluster-wide"},
	{`users "eve" is forbidden: User "CORP\\nancy" cannot impersonate resource "users" in API group "" at the cluster scope`,
		`CORP\nancy: impersonate users named eve cluster-wide`},
	{`forbidden: User "system:anonymous" cannot get path "/metrics"`, "system:anonymous: get /metrics"},
	{`User "r&amp;d" cannot list resource "resourcequotas" in API group "" at the cluster scope`, "r&d: list resourcequotas cluster-wide"},
	{listPods + `: RBAC: [clusterrole.rbac.authorization.k8s.io "a" not found, role.rbac.authorization.k8s.io "b" not found]`,
		"system:serviceaccount:shop:app: list pods in shop, no ClusterRole a, no Role b"},
	{`deployments.apps "web" is forbidden: User "dana" cannot update deployments.apps/scale in the namespace "shop": no RBAC policy matched`,
		"dana: update deployments.apps/scale named web in shop"},
	{`User "dana" cannot list resourcequotas at the cluster scope. (get resourcequotas)`, "dana: list resourcequotas cluster-wide"},
	{`User "dana" cannot list all pods in the cluster`, "dana: list pods cluster-wide"},
	{`User "dana" cannot create routes.route.openshift.io in project "shop"`, "dana: create routes.route.openshift.io in shop"},
	{`Forbidden (user=kube-apiserver, verb=create, resource=nodes, subresource=proxy)`, "kube-apiserver: create nodes/proxy cluster-wide"},
	{`Forbidden (user=system:serviceaccount:a:b, verb=get, resource=nodes, subresource(s)=[pods proxy])`,
		"system:serviceaccount:a:b: get nodes/pods cluster-wide or nodes/proxy"},

	{`roles.rbac.authorization.k8s.io "web"` + notHeld + getSecrets + "\n" + `{APIGroups:["apps"], Resources:["deployments"], ResourceNames:["x"], Verbs:["get" "patch"]}`,
		`dana [devs system:authenticated] writes roles /web: [{[""] ["secrets"] [] [] ["get"]} {["apps"] ["deployments"] ["x"] [] ["get" "patch"]}]`},
	{`clusterrolebindings.rbac.authorization.k8s.io "b"` + notHeld + "\n" + `{NonResourceURLs:["*"], Verbs:["*"]}; resolution errors: [x]`,
		`dana [devs system:authenticated] writes clusterrolebindings /b: [{[] [] [] ["*"] ["*"]}]`},
	{`clusterroles.rbac.authorization.k8s.io "c" is forbidden: attempt to grant extra privileges: [PolicyRule{Resources:["pods"], APIGroups:[""], Verbs:["get"]}] ` +
		`user=&{dana  [devs] map[]} ownerrules=[PolicyRule{NonResourceURLs:["/api"], Verbs:["get"]}] ruleResolutionErrors=[]`,
		`dana [devs] writes clusterroles /c: [{[""] ["pods"] [] [] ["get"]}]`},
	{`roles.rbac.authorization.k8s.io "r" is forbidden: attempt to grant extra privileges: [{[get] [] [secrets] [] []} {[*] [batch] [jobs] [] []}] user=&{dana  [devs] map[]} ownerrules=[]`,
		`dana [devs] writes roles /r: [{[""] ["secrets"] [] [] ["get"]} {["batch"] ["jobs"] [] [] ["*"]}]`},

	{`pods "web" is forbidden: violates PodSecurity "restricted:latest": allowPrivilegeEscalation != false`, "pod-security restricted:latest"},
	{`pods "web" is forbidden: exceeded quota: small, requested: pods=1, used: pods=2, limited: pods=2`, "quota small"},
	{`pods "web" is forbidden: [maximum cpu usage per Container is 1, but limit is 2]`, "limit-range "},
	{`nodes "n1" is forbidden: node "n2" is not allowed to modify node "n1"`, "node-restriction "},
	{`admission webhook "validate.example.com" denied the request: no`, "webhook validate.example.com"},
	{`deployments.apps "web" is forbidden: ValidatingAdmissionPolicy 'few' with binding 'all' denied request: no`, "admission-policy few"},
	{`configmaps "c" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>`, "owner-finalizers "},
	{`certificatesigningrequests.certificates.k8s.io "c" is forbidden: user not permitted to approve requests with signerName "example.com/a"`, "signer example.com/a"},
	{`namespaces "default" is forbidden: this namespace may not be deleted`, "other "},
	{listPods + `: GKE Warden authz [denied by managed-namespaces-limitation]: the namespace is managed`, "provider "},
	{`Forbidden (user=prometheus, verb=get, resource=, subresource=)`, "proxy "},
}

func summary(log *Log) string {
	var lines []string
	for _, d := range log.Denials {
		line := d.User + ": " + d.Request.Permission().String()
		if d.Fallback != "" {
			line += " or " + d.Fallback
		}
		lines = append(lines, strings.Join(append([]string{line}, d.MissingRoles...), ", no "))
	}
	for _, e := range log.Escalations {
		lines = append(lines, fmt.Sprintf("%s %s writes %s %s/%s: %q", e.User.Name, e.User.Groups, e.Resource, e.Namespace, e.Name, e.Rules))
	}
	for _, r := range log.Refusals {
		lines = append(lines, r.ID+" "+r.Name)
	}
	for _, gap := range log.Gaps {
		lines = append(lines, string(gap.Kind))
	}
	return strings.Join(lines, "\n")
}

func read(t testing.TB, text string) string {
	log, err := Read(t.Context(), "log", strings.NewReader(text))
	if err != nil {
		return err.Error()
	}
	return summary(log)
}

func inJSON(text string) string {
	encoded, _ := json.Marshal(map[string]string{"level": "error", "msg": "failed: " + text, "token": "hunter2"})
	return string(encoded) + "\n"
}

func inYAML(style yaml.Style) func(string) string {
	return func(text string) string {
		encoded, _ := yaml.Marshal(map[string]*yaml.Node{"message": {Kind: yaml.ScalarNode, Value: text, Style: style}})
		return string(encoded)
	}
}

// wrapped breaks lines as a terminal does.
func wrapped(text string, width int, lineBreak string) string {
	var lines []string
	for line := range strings.Lines(text) {
		for part := range slices.Chunk([]rune(strings.TrimSuffix(line, "\n")), width) {
			lines = append(lines, string(part))
		}
	}
	return strings.Join(lines, lineBreak)
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

// carriers are the ways in which a message arrives.
var carriers = map[string]func(string) string{
	"plain":   func(text string) string { return text },
	"kubectl": func(text string) string { return "password=hunter2\nError from server (Forbidden): " + text + "\r\n$ " },
	"klog": func(text string) string {
		return `E1225 1 reflector.go:200] "Failed" err=` + strconv.Quote(text) + ` token="hunter2"`
	},
	"klog's lines": func(text string) string {
		return "E1225 \"Failed\" err=<\n\t" + strings.ReplaceAll(text, "\n", "\n\t") + "\n >"
	},
	"JSON":      inJSON,
	"five deep": func(text string) string { return inJSON(inJSON(inJSON(inJSON(strconv.Quote(text))))) },
	"Python": func(text string) string {
		return "HTTP response body: b'" + replacing(`\`, `\\`, `'`, `\'`, "\n", `\n`)(inJSON(text)) + "'"
	},
	".NET":          func(text string) string { return replacing(`\\`, `\\`, `\"`, `\u0022`)(inJSON(text)) },
	"CSV":           func(text string) string { return `1,"` + strings.ReplaceAll(text, `"`, `""`) + `",hunter2` },
	"JSON in CSV":   func(text string) string { return `1,"` + strings.ReplaceAll(inJSON(text), `"`, `""`) + `"` },
	"HTML":          html.EscapeString,
	"YAML":          inYAML(yaml.SingleQuotedStyle),
	"YAML's double": inYAML(yaml.DoubleQuotedStyle),
	"PyYAML": func(text string) string {
		return strings.ReplaceAll(strconv.Quote(text), " cannot", "\\\n    \\ cannot")
	},
	"timestamps": replacing("\n", "\n[pod/web/main] 2026-03-02T10:48:12.123456789Z "),
	"Docker's lines": func(text string) string {
		var log strings.Builder
		for line := range strings.Lines(text) {
			log.WriteString(inJSON(line))
		}
		return log.String()
	},
	"grep's colours": replacing("forbidden", "\x1b[01;31m\x1b[Kforbidden\x1b[m\x1b[K", "cannot", "\x1b[31mcannot\x1b[0m"),
	"chat":           replacing(` ""`, " “”", ` "`, " “", `["`, "[“", `"`, "”", " cannot", "\u00a0cannot"),
	"Terraform":      replacing(" is ", "\n│ is ", " cannot ", " cannot\n│ ", " in ", "\n│ in ", " resource ", " resource\n│ ", "forbidden: ", "forbidden:\n│ "),
	"mail":           replacing(" cannot ", "\n> cannot ", " in the ", " in\r\n> the ", " pods ", "\n> pods "),
}

func TestEveryWordingInEveryCarrier(t *testing.T) {
	for _, message := range messages {
		for name, carry := range carriers {
			if got := read(t, carry(message[0])); got != message[1] {
				t.Errorf("%s: got\n%s\nwant\n%s\nfrom\n%s", name, got, message[1], carry(message[0]))
			}
		}
	}
}

func TestLinesMayBreakAnywhere(t *testing.T) {
	for _, message := range messages {
		for width := 20; width < 130; width++ {
			for _, text := range []string{
				wrapped(message[0], width, "\n"), wrapped(inJSON(strconv.Quote(message[0])), width, "\r\n"),
			} {
				if got := read(t, text); got != message[1] {
					t.Fatalf("got\n%s\nwant\n%s\nfrom\n%s", got, message[1], text)
				}
			}
		}
	}
}

func TestOtherTexts(t *testing.T) {
	const (
		none   = `log: has no "Forbidden" message from Kubernetes`
		cut    = `log:1: this "Forbidden" message is cut off or changed, and there is no other`
		asDana = `dana [devs system:authenticated] writes `
		rule   = `: [{[""] ["secrets"] [] [] ["get"]}]`
		role   = `roles.rbac.authorization.k8s.io "web"` + notHeld + getSecrets
	)
	cutShort := strings.TrimSuffix(listPods, `op"`)
	for text, want := range map[string]string{
		"": none,
		"403 Forbidden\nuser bob cannot delete files in the cluster":                 none,
		`access is forbidden: try later; address "::1" is forbidden: no`:             none,
		`The Pod "a" is invalid: spec: Forbidden: pod updates may not change fields`: none,
		`Warning: would violate PodSecurity "restricted:latest"`:                     none,
		`failed calling admission webhook "a.example.com": timeout`:                  none,

		listPods[:40]:                                 cut,
		listPods[:80]:                                 cut,
		cutShort + "\n" + `password=hunter2 "x"`:      cut,
		cutShort + ` [cut] password=hunter2 user="x"`: cut,
		inJSON(cutShort):                              cut,
		`roles.rbac.authorization.k8s.io "web"` + notHeld + "...": cut,
		listPods[:80] + "\n" + listPods:                           "system:serviceaccount:shop:app: list pods in shop\ndenial-cut-short",
		role + "\n" + `{APIGroups:[""], Resour...`:                asDana + "roles /web" + rule + "\ndenial-cut-short",

		strings.ReplaceAll(listPods, `"`, ""): "system:serviceaccount:shop:app: list pods in shop",
		`pods web is forbidden: User dana cannot get resource pods/log in API group in the namespace shop.`: "dana: get pods/log named web in shop",
		"User \"Dana\n  Lee\" cannot get path \"/\"":                                                        "Dana Lee: get /",
		"│ User \"system:serviceacc   │\n│ ount:a:b\" cannot get path \"/\" │":                              "system:serviceaccount:a:b: get /",
		"User \"system:serviceacc    \nount:a:b\" cannot get path \"/\"":                                    "system:serviceaccount:a:b: get /",
		"secret \"hunter2\"\n" + listPods:                                                                   "system:serviceaccount:shop:app: list pods in shop",

		"Role/shop/web dry-run failed (Forbidden): " + role:                                   asDana + "roles shop/web" + rule,
		"Role/shop/other dry-run failed (Forbidden): " + role:                                 asDana + "roles /web" + rule,
		"Name: \"web\", Namespace: \"shop\"\nfor: \"a.yaml\": " + role:                        asDana + "roles shop/web" + rule,
		"POST at: /apis/rbac.authorization.k8s.io/v1/namespaces/shop/roles. Message: " + role: asDana + "roles shop/web" + rule,
		role + "\ncluster" + role:                                                             asDana + "roles /web" + rule + "\n" + asDana + "clusterroles /web" + rule,
	} {
		if got := read(t, text); got != want {
			t.Errorf("got\n%s\nwant\n%s\nfrom\n%s", got, want, text)
		}
	}
}

func TestNamesAreReadExactly(t *testing.T) {
	for _, name := range append(testenv.HostileNames(), "é😀", `a" cannot get path "/`, `\`) {
		message := fmt.Sprintf(`secrets %q is forbidden: %s`, name, replacing("&", "&amp;", "<", "&lt;", ">", "&gt;")(
			fmt.Sprintf(`User %q cannot get resource "secrets" in API group "" at the cluster scope`, name)))
		for _, carrier := range []string{"plain", "klog", "five deep", "Python", "JSON in CSV"} {
			if got, want := read(t, carriers[carrier](message)), name+": get secrets named "+name+" cluster-wide"; got != want {
				t.Errorf("%s: got %q, want %q", carrier, got, want)
			}
		}
	}
}

// The lines are of a length that puts the ends of the window at every part of a message.
func TestALongLogIsCountedWithItsLines(t *testing.T) {
	const repeats = 20000
	line := inJSON(messages[1][0]) + "a line of the program's own\n"
	log, err := Read(t.Context(), "log", strings.NewReader(strings.Repeat(line, repeats)+strings.Repeat("x", 3*longestMessage)+listPods))
	if err != nil {
		t.Fatal(err)
	}
	want := []Seen{{diag.Position{File: "log", Line: 1}, repeats}, {diag.Position{File: "log", Line: 2*repeats + 1}, 1}}
	if len(log.Denials) != 2 || log.Denials[0].Seen != want[0] || log.Denials[1].Seen != want[1] {
		t.Errorf("got %s, first %+v", summary(log), log.Denials[0])
	}
}

func TestManyNamesLeaveRoomForOtherRequests(t *testing.T) {
	var text strings.Builder
	for i := range mostNames + 5 {
		text.WriteString(strings.Replace(messages[1][0], "w-1", strconv.Itoa(i), 1) + "\n")
	}
	if got := read(t, text.String()+listPods); strings.Count(got, "\n") != mostNames+1 || !strings.HasSuffix(got, "list pods in shop\ndenial-limit") {
		t.Errorf("got %s", got)
	}
}

func TestAFailedReadIsAnError(t *testing.T) {
	broken := errors.New("broken")
	if _, err := Read(t.Context(), "log", io.MultiReader(strings.NewReader(listPods), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

// FuzzRead requires complete messages, and that a message after any text is still found.
func FuzzRead(f *testing.F) {
	for _, message := range messages {
		f.Add(message[0])
		f.Add(inJSON(message[0]))
		f.Add(wrapped(carriers["CSV"](message[0]), 30, " │\n│ "))
	}
	f.Fuzz(func(t *testing.T, text string) {
		const last = `User "last" cannot get path "/last"`
		log, err := Read(t.Context(), "log", strings.NewReader(text+strings.Repeat(".", 2*longestName)+"\n"+last))
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(summary(log), "last: get /last") {
			t.Errorf("the last message is lost: %s", summary(log))
		}
		for _, d := range log.Denials {
			if d.Request.Permission().Fields().Validate() != nil || d.Count < 1 || d.Line < 1 {
				t.Errorf("got %+v", d)
			}
		}
		for _, e := range log.Escalations {
			if len(e.Rules) == 0 {
				t.Errorf("got %+v", e)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, line := range map[string]string{
		"no denial":   inJSON("the user of a useful feature was not found after a full search"),
		"all denials": inJSON(listPods), "open quotes": `User “`, "backslashes": `user \\\\\\\\\\\\\\\\`, "spaces": "forbidden:" + strings.Repeat(" ", 500),
	} {
		text := strings.Repeat(line, (1<<20)/len(line)) + "\n" + listPods
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				read(b, text)
			}
		})
	}
}
