package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	peopleUsers, peopleGroups = 5000, 500
	// peopleEvents make a log of 455 MB.
	peopleEvents = 558_000
)

// teamsOf returns a user's three groups. It works in the namespace of the first.
func teamsOf(user int) [3]int {
	return [3]int{user % peopleGroups, (user + 1 + user/peopleGroups) % peopleGroups, (user + 100 + 7*(user/peopleGroups)) % peopleGroups}
}

func (b *bench) subjects(ctx context.Context) error {
	args := []string{"subjects", "-o", "json"}
	for _, input := range []struct {
		flag, name string
		write      func(*bufio.Writer)
	}{{"-f", "people.yaml", writeTeamBindings}, {"--members", "people.csv", writeMembers}, {"--audit-log", "people.jsonl", writePeopleLog}} {
		path, err := b.input(input.name, toFile(func(w io.Writer) error {
			buffered := bufio.NewWriterSize(w, 1<<16)
			input.write(buffered)
			return buffered.Flush()
		}))
		if err != nil {
			return err
		}
		args = append(args, input.flag, path)
	}
	result, err := b.measure(ctx, b.ours(fmt.Sprintf("subjects, %d users in %d groups, %s", peopleUsers, peopleGroups, size(args[len(args)-1])), args...))
	if err == nil {
		b.atMost("seconds", result.seconds, 5)
		b.atMost("MiB", result.mib, 300)
	}
	return err
}

// writeTeamBindings lets each group edit its namespace and view the next, and makes every tenth user an admin.
func writeTeamBindings(w *bufio.Writer) {
	bind := func(namespace int, role, kind, name string) {
		fmt.Fprintf(w, "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[2]s-%[4]s, namespace: ns-%[1]d},"+
			" roleRef: {kind: ClusterRole, name: %[2]s}, subjects: [{kind: %[3]s, name: %[4]s}]}\n", namespace%peopleGroups, role, kind, name)
	}
	for group := range peopleGroups {
		bind(group, "edit", "Group", fmt.Sprint("team-", group))
		bind(group+1, "view", "Group", fmt.Sprint("team-", group))
		bind(group, "admin", "User", fmt.Sprint("user-", group))
	}
}

func writeMembers(w *bufio.Writer) {
	fmt.Fprintln(w, "user,group")
	for user := range peopleUsers {
		for _, group := range teamsOf(user) {
			fmt.Fprintf(w, "user-%d,team-%d\n", user, group)
		}
	}
}

// personEventFormat takes the ID, verb, user, its three groups, resource, name and time.
const personEventFormat = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"%[1]s","stage":"ResponseComplete",` +
	`"requestURI":"/api/v1/namespaces/ns-%[4]d/%[7]s/%[8]s","verb":"%[2]s","user":{"username":"user-%[3]d",` +
	`"groups":["team-%[4]d","team-%[5]d","team-%[6]d","system:authenticated"]},"sourceIPs":["192.0.2.7"],` +
	`"userAgent":"kubectl/v1.34.0 (linux/amd64) kubernetes/0a1b2","objectRef":{"resource":"%[7]s","name":"%[8]s","namespace":"ns-%[4]d","apiVersion":"v1"},` +
	`"responseStatus":{"metadata":{},"code":200},"requestReceivedTimestamp":"%[9]s","stageTimestamp":"%[9]s",` +
	`"annotations":{"authorization.k8s.io/decision":"allow","authorization.k8s.io/reason":` +
	`"RBAC: allowed by RoleBinding \"edit-team-%[4]d/ns-%[4]d\" of ClusterRole \"edit\" to Group \"team-%[4]d\""}}` + "\n"

// writePeopleLog covers 90 days, in which nine of ten users each make 16 kinds of request.
func writePeopleLog(w *bufio.Writer) {
	d, start := newSeededRandom(), time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	usedVerbs, resources := strings.Fields("get list watch patch"), strings.Fields("pods configmaps services secrets")
	for n := range peopleEvents {
		user, verb, name := d.IntN(peopleUsers*9/10), pick(d, usedVerbs), ""
		if verb == "get" || verb == "patch" {
			name = fmt.Sprint("object-", d.IntN(50))
		}
		teams, when := teamsOf(user), start.Add(90*24*time.Hour/peopleEvents*time.Duration(n))
		fmt.Fprintf(w, personEventFormat, d.uid(), verb, user, teams[0], teams[1], teams[2], pick(d, resources), name, when.Format("2006-01-02T15:04:05.000000Z"))
	}
}
