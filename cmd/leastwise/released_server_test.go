package main

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// cannedReply answers the requests whose path matches.
type cannedReply struct {
	path   *regexp.Regexp
	status int
	body   string
}

// serveReplies starts a stand-in for an API server on loopback, and sets KUBECONFIG: serve FILE...
// Each line of a file is a pattern for paths, a status and a body. The first line that matches answers.
func serveReplies(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: serve FILE...")
	}
	var replies []cannedReply
	for _, file := range args {
		replies = append(replies, readReplies(ts, file)...)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(replies, func(reply cannedReply) bool { return reply.path.MatchString(r.URL.Path) })
		if i < 0 {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(replies[i].status)
		_, _ = io.WriteString(w, replies[i].body) // The client reports a reply that was cut short.
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // A command may exit in the middle of a handshake.
	server.StartTLS()
	ts.Defer(server.Close)

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	ts.Check(os.WriteFile(ts.MkAbs("ca.crt"), authority, 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("kubeconfig"), fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": %q, "certificate-authority": "ca.crt"}}],
		"users": [{"name": "test", "user": {"token": "test"}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`, server.URL), 0o600))
	ts.Setenv("KUBECONFIG", ts.MkAbs("kubeconfig"))
}

func readReplies(ts *testscript.TestScript, file string) []cannedReply {
	var replies []cannedReply
	for line := range strings.Lines(ts.ReadFile(file)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(words) != 3 {
			ts.Fatalf("%s: %q is not PATTERN STATUS BODY", file, line)
		}
		path, err := regexp.Compile(words[0])
		ts.Check(err)
		status, err := strconv.Atoi(words[1])
		ts.Check(err)
		replies = append(replies, cannedReply{path, status, words[2]})
	}
	return replies
}
