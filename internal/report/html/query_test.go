package html_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"leastwise/internal/rbac"
)

// TestTheFilterMatchesAsRBACDoes asks the page and package rbac about every pair of a grant and a request.
func TestTheFilterMatchesAsRBACDoes(t *testing.T) {
	urls := rbac.Rule{Verbs: []string{"get", "post", "*"}, NonResourceURLs: []string{"*", "/healthz", "/healthz/*", "/api*", "/logs**"}}
	granted := urls.Permissions(rbac.ClusterWide)
	for _, scope := range []rbac.Scope{rbac.ClusterWide, rbac.InNamespace("shop"), rbac.InNamespace("logging")} {
		for _, names := range [][]string{nil, {"tls", ""}} {
			rule := rbac.Rule{Verbs: []string{"get", "delete", "deletecollection", "bind", "*"}, APIGroups: []string{"", "apps", "example.com", "*"}, ResourceNames: names,
				Resources: []string{"*", "*/*", "*/scale", "*/", "pods", "pods/*", "pods/log", "pods/logs", "secrets", "sealedsecrets", "deployments", "deployments/scale", "widgets", "nodes"}}
			granted = append(granted, rule.Permissions(scope)...)
		}
	}

	requests := map[string]rbac.Permission{}
	for _, verb := range []string{"get", "delete", "bind", "*"} {
		for _, url := range []string{"/healthz", "/healthz/", "/healthz/etcd", "/healthzz", "/apis/apps", "/logs", "/"} {
			requests[verb+" "+url] = rbac.Permission{Verb: verb, URL: url}
		}
		for written, target := range map[string]string{
			"secrets": "secrets", "Secret": "secrets", "po": "pods", "pods.": "pods", "pods/log": "pods/log", "pods/exec": "pods/exec", "pods/*": "pods/*",
			"deploy": "deployments.apps", "deployments.v1.apps/scale": "deployments.apps/scale", "rc/scale": "replicationcontrollers/scale",
			"widgets.example.com": "widgets.example.com", "*.apps": "*.apps", "*.apps/scale": "*.apps/scale", "*.*": "*.*",
		} {
			group, resource := rbac.ParseTarget(target)
			for _, name := range []string{"tls", "other"} {
				requests[fmt.Sprintf("%s %s named %s in shop", verb, written, name)] = rbac.Permission{Verb: verb, Group: group, Resource: resource, Name: name, Scope: rbac.InNamespace("shop")}
			}
		}
		// A node has no namespace, so no grant in a namespace reaches it.
		requests[verb+" nodes tls"] = rbac.Permission{Verb: verb, Resource: "nodes", Name: "tls"}
	}

	input, err := json.Marshal([]any{granted, requests})
	if err != nil {
		t.Fatal(err)
	}
	p := open(t, "-f", shop(t))
	answers, err := chromedp.Run(p.ctx, chromedp.Evaluate[map[string]string](fmt.Sprintf(`readData().then((data) => {
		const {vocabulary} = indexOf(data), [granted, requests] = %s;
		return Object.fromEntries(Object.keys(requests).map((text) => {
			const query = readQuery(vocabulary, text);
			return [text, granted.map((permission) => permits(permission, query) ? "y" : "n").join("")];
		}));
	})`, input), chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatal(err)
	}
	for text, request := range requests {
		for i, permission := range granted {
			if shown := answers[text][i] == 'y'; shown != permission.Covers(request) {
				t.Errorf("the filter %q shows %s: %t", text, permission, shown)
				break
			}
		}
	}
}
