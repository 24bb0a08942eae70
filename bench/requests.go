package main

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"
)

// writeReviews asks mostly as accounts, and also as teams' members and as nodes, half of the time
// about the asker's own namespace.
func writeReviews(w io.Writer, count int, scale float64) error {
	d, resources, namespaces := newSeededRandom(), slices.Concat(everyday, powerful), scaled(namespacesPerScale, scale)
	for n := range count {
		home := d.IntN(namespaces)
		user := fmt.Sprintf("system:serviceaccount:ns-%d:sa-%d", home, d.IntN(accountsEach))
		groups := fmt.Sprintf(`"system:serviceaccounts","system:serviceaccounts:ns-%d"`, home)
		switch n % 10 {
		case 0:
			user, groups = fmt.Sprint("system:node:node-", d.IntN(scaled(nodesPerScale, scale))), `"system:nodes"`
		case 1, 2:
			user, groups = fmt.Sprint("developer-", home), fmt.Sprintf(`"team-%d"`, home/namespacesPerTeam)
		}
		target := pick(d, resources)
		name, subresource, _ := strings.Cut(target.name, "/")
		_, err := fmt.Fprintf(w, `{"apiVersion":"authorization.k8s.io/v1","kind":"SubjectAccessReview","spec":{"user":%q,"groups":[%s,"system:authenticated"],`+
			`"resourceAttributes":{"verb":%q,"group":%q,"resource":%q,"subresource":%q,"namespace":"ns-%d","name":"app-%d"}}}`+"\n",
			user, groups, pick(d, verbs), target.group, name, subresource, pick(d, []int{home, d.IntN(namespaces)}), d.IntN(accountsEach))
		if err != nil {
			return err
		}
	}
	return nil
}

// eventFormat takes the ID, URI, verb, namespace, account, its UID, the rest of the objectRef and the time.
const eventFormat = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"%[1]s","stage":"ResponseComplete",` +
	`"requestURI":"%[2]s","verb":"%[3]s","user":{"username":"system:serviceaccount:%[4]s:%[5]s","uid":"%032[6]x",` +
	`"groups":["system:serviceaccounts","system:serviceaccounts:%[4]s","system:authenticated"]},"sourceIPs":["192.0.2.7"],` +
	`"userAgent":"controller/v1.2.0 (linux/amd64) kubernetes/0a1b2","objectRef":{%[7]s,"namespace":"%[4]s","apiVersion":"v1"},` +
	`"responseStatus":{"metadata":{},"code":200},"requestReceivedTimestamp":"%[8]s","stageTimestamp":"%[8]s",` +
	`"annotations":{"authorization.k8s.io/decision":"allow","authorization.k8s.io/reason":` +
	`"RBAC: allowed by RoleBinding \"app/%[4]s\" of Role \"app\" to ServiceAccount \"%[5]s/%[4]s\""}}` + "\n"

// writeAuditLog writes an event a second, from 200 accounts that each use 5,000 names.
func writeAuditLog(w io.Writer, count int) error {
	const accounts, names = 200, 5000
	var (
		d         = newSeededRandom()
		buffered  = bufio.NewWriterSize(w, 1<<16)
		start     = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
		usedVerbs = []string{"get", "get", "list", "patch", "update", "watch"}
		resources = []resource{{"", "configmaps"}, {"", "pods"}, {"", "secrets"}, {"", "services"}, {"apps", "deployments"}, {"coordination.k8s.io", "leases"}}
	)
	for n := range count {
		who, verb, target := d.IntN(accounts), pick(d, usedVerbs), pick(d, resources)
		namespace := fmt.Sprint("ns-", who/accountsEach)
		prefix, name, reference := "/api", "", `"resource":"`+target.name+`"`
		if target.group != "" {
			prefix, reference = "/apis/"+target.group, reference+`,"apiGroup":"`+target.group+`"`
		}
		if verb != "list" && verb != "watch" {
			name = fmt.Sprint("object-", d.IntN(names))
			reference += `,"name":"` + name + `"`
		}
		_, err := fmt.Fprintf(buffered, eventFormat, d.uid(), path.Join(prefix, "v1/namespaces", namespace, target.name, name), verb,
			namespace, fmt.Sprint("sa-", who%accountsEach), who, reference, start.Add(time.Duration(n)*time.Second).Format("2006-01-02T15:04:05.000000Z"))
		if err != nil {
			return err
		}
	}
	return buffered.Flush()
}
