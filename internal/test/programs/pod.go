package programs

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"leastwise/internal/test/testpod"
)

// patience is how long a program may take on a busy machine. Most take a fraction of a second.
const patience = time.Minute

// kubeconfig is for the loaders that try it before the in-cluster files. It says the same as those.
const kubeconfig = `apiVersion: v1
kind: Config
current-context: pod
clusters: [{name: pod, cluster: {server: %q, certificate-authority: .` + accountDir + `/ca.crt}}]
users: [{name: pod, user: {tokenFile: .` + accountDir + `/token}}]
contexts: [{name: pod, context: {cluster: pod, user: pod, namespace: %q}}]
`

// podCommand writes the pod's files into dir, and returns the command that runs there.
func (s *server) podCommand(ctx context.Context, binary, dir string, p *Program) (*exec.Cmd, error) {
	mounted := files{"kubeconfig": fmt.Appendf(nil, kubeconfig, s.Admin.Host, p.Namespace)}
	for name, content := range p.files {
		mounted[configDir+"/"+name] = []byte(content)
	}
	pod := testpod.Pod{Namespace: p.Namespace, Name: p.podName(), Account: p.Name, Container: p.container, Settings: p.settings, Files: mounted}
	args, env, err := s.Prepare(ctx, pod, dir)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, binary, args...)
	command.Dir = dir
	command.Env = append(env, //nolint:gocritic // env has no other use
		"GENERATED_PROGRAM="+p.Name, "HOME="+dir, "KUBECONFIG="+filepath.Join(dir, "kubeconfig"),
		// Informers then list as well as watch, as they do on any server without streaming lists.
		"KUBE_FEATURE_WatchListClient=false", "GOGC=400")
	return command, nil
}

// outcome is how one run went.
type outcome struct {
	// refused describes a request that the server refused.
	refused string
	// failed describes anything else that went wrong.
	failed string
}

func (o outcome) ok() bool { return o == outcome{} }

func (o outcome) String() string { return o.refused + o.failed }

// run runs a program until it has sent all that it should, is refused, or exits.
func (s *server) run(ctx context.Context, binary, dir string, p *Program) (outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command, err := s.podCommand(ctx, binary, dir, p)
	if err != nil {
		return outcome{}, err
	}
	var output transcript
	command.Stdout, command.Stderr = &output, &output
	if err := s.Audit.Forget(p.user()); err != nil {
		return outcome{}, err
	}
	if err := command.Start(); err != nil {
		return outcome{}, err
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // it never exits by itself unless it fails, and the output says why
		close(exited)
	}()
	defer func() {
		cancel()
		<-exited
	}()

	for deadline, gone := time.Now().Add(patience), false; ; {
		select {
		case <-exited:
			gone = true
		case <-time.After(20 * time.Millisecond):
		}
		// The output is read first, so that the log has every request made before it.
		said := output.String()
		events, err := s.Audit.EventsOf(p.user())
		if err != nil {
			return outcome{}, err
		}
		missing := p.unsent(events)
		switch i := slices.IndexFunc(events, isRefusal); {
		case i >= 0:
			return outcome{refused: events[i].String()}, nil
		case gone && strings.Contains(strings.ToLower(said), "forbidden"):
			return outcome{refused: lastLines(said, 1)}, nil
		case gone:
			return outcome{failed: "it exited:\n" + lastLines(said, 20)}, nil
		case len(missing) == 0 && len(events) > 0 && slices.Contains(strings.Split(said, "\n"), startedLine):
			return outcome{}, nil
		case time.Now().After(deadline):
			return outcome{failed: fmt.Sprintf("it sent %d requests, did not finish, and has not sent %q:\n%s", len(events), missing, lastLines(said, 20))}, nil
		}
	}
}

// unsent returns the requests that the generator promised and the events lack. It keeps the
// recorded truth honest, and tells when background work is done.
func (p *Program) unsent(events []testpod.Event) []Request {
	var missing []Request
	for _, task := range p.Tasks {
		for _, want := range slices.Concat(task.Requests, task.later) {
			if !slices.ContainsFunc(events, want.isLoggedAs) {
				missing = append(missing, want)
			}
		}
	}
	return missing
}

// isRefusal includes 422, which is how some admission checks say that a permission is missing.
func isRefusal(e testpod.Event) bool {
	return e.ResponseStatus.Code == http.StatusForbidden || e.ResponseStatus.Code == http.StatusUnprocessableEntity
}

func (r Request) isLoggedAs(e testpod.Event) bool {
	return e.Verb == r.Verb && path.Join(e.ObjectRef.Resource, e.ObjectRef.Subresource) == r.Resource &&
		(r.Namespace == "" || r.Namespace == e.ObjectRef.Namespace)
}

func lastLines(text string, count int) string {
	all := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(all[max(0, len(all)-count):], "\n")
}

// transcript is a process's output, which may be read while it runs.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}
