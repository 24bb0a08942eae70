package testpod

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"
)

// auditPolicy logs the answers to service accounts, and nothing else.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, userGroups: ["system:serviceaccounts"]}]
`

// Event is a line of the audit log.
type Event struct {
	Verb, RequestURI string
	User             struct{ Username string }
	ObjectRef        struct{ APIGroup, Resource, Subresource, Namespace string }
	ResponseStatus   struct {
		Code    int
		Message string
	}
}

func (e Event) String() string {
	return fmt.Sprintf("%s %s: %d %s", e.Verb, e.RequestURI, e.ResponseStatus.Code, e.ResponseStatus.Message)
}

// AuditLog follows the server's log as it grows.
type AuditLog struct {
	mutex   sync.Mutex
	file    io.Reader
	partial []byte
	byUser  map[string][]Event
}

// EventsOf returns a user's events so far.
func (a *AuditLog) EventsOf(user string) ([]Event, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	err := a.catchUp()
	return a.byUser[user], err
}

// Forget drops a user's events so far.
func (a *AuditLog) Forget(user string) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	err := a.catchUp()
	delete(a.byUser, user)
	return err
}

func (a *AuditLog) catchUp() error {
	fresh, err := io.ReadAll(a.file)
	if err != nil {
		return err
	}
	a.partial = append(a.partial, fresh...)
	for {
		line, rest, complete := bytes.Cut(a.partial, []byte("\n"))
		if !complete {
			return nil
		}
		var e Event
		if err := json.Unmarshal(line, &e); err != nil {
			return fmt.Errorf("reading the audit log: %w", err)
		}
		a.byUser[e.User.Username], a.partial = append(a.byUser[e.User.Username], e), rest
	}
}
